"""Who made a change by hand, and why."""

import getpass
from typing import NamedTuple

from seamgate.errors import ConfigError

LONGEST = 2000


class Signature(NamedTuple):
    author: str
    reason: str | None


def signature(author: str | None, reason: str | None) -> Signature:
    if author is None:
        try:
            author = getpass.getuser()
        except (KeyError, OSError):
            raise ConfigError("This process has no user name. Say who you are with --by.") from None
    for flag, text in (("--by", author), ("--reason", reason)):
        if text is not None and not (text.strip() and len(text) <= LONGEST and _is_text(text)):
            raise ConfigError(
                f"{flag} goes on the record: give 1 to {LONGEST:,} characters of text."
            )
    return Signature(author, reason)


def _is_text(text: str) -> bool:
    """Bytes on the command line that are not UTF-8 reach Python as lone surrogates."""
    return not any("\ud800" <= character <= "\udfff" for character in text)
