"""Keep the data's own values out of text that leaves the warehouse."""

import re

LEFT_OUT = "(details left out)"
_LEAD_IN = re.compile(r"(?:[^\s:]+|since this build was published): ")


def without_quotation(text: str) -> str:
    """A hold's message or a warning, up to where it may begin to quote.

    A database's error can repeat a row's values. Whatever is quoted follows a colon, so all that
    follows one is dropped, except after a lead-in that is known to be seamgate's own.
    """
    lead_in = _LEAD_IN.match(text)
    end = text.find(": ", lead_in.end() if lead_in else 0)
    return text if end < 0 else f"{text[:end]} {LEFT_OUT}"
