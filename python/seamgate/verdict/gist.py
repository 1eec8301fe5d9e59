"""The line of dbt's error that says what went wrong."""

import re

_PREAMBLE = re.compile(
    r"^Database Error$|^org\.apache\.hive\..*Exception: "  # Spark's
    r"|^.*SQL compilation error:( error line.*)?$"  # Snowflake's
)


def gist(message: str | None) -> str:
    lines = [line.strip() for line in (message or "").splitlines() if line.strip()]
    if len(lines) > 1 and " Error" in lines[0]:  # That one only names the node.
        lines = [*filter(None, (_PREAMBLE.sub("", line) for line in lines[1:])), lines[1]]
    return "".join(lines[:1])[:300]
