"""The line of dbt's error that says what went wrong."""

import re
from itertools import chain

_HEADING = re.compile(r"\w+ Error( in .*)?|.*SQL compilation error:( error line .*)?")
_JAVA_CAUSE = re.compile(r"Caused by: [\w.$]+: (.+)")


def gist(message: str | None) -> str:
    """dbt and Snowflake begin with headings, and Spark with what became of the error."""
    lines = [line.strip() for line in (message or "").splitlines() if line.strip()]
    causes = (found[1] for line in lines if (found := _JAVA_CAUSE.fullmatch(line)))
    said = (line for line in lines if not _HEADING.fullmatch(line))
    return next(chain(causes, said, lines), "")[:300]
