"""What a check stored, and the same in words. Every renderer shows a check through a Finding."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

Cell = str | int | float | bool | None
Row = Mapping[str, Cell]
OFFENDING_ROWS = "offending_rows"
"""The one total of a test whose type has a `rows_column`."""


@dataclass(frozen=True)
class Measurement:
    """One result of one check, as the ledger keeps it.

    Dates, times and decimals are text. The evidence is a sample in no promised order.
    """

    arguments: Mapping[str, Any]
    """As the user declared them: a relation is the text `ref('orders')`."""
    totals: Row
    """The columns before `problem`."""
    evidence: Sequence[Row]
    """The rows that have a `problem`, from that column on."""


@dataclass(frozen=True)
class Finding:
    """Plain text, no markup. Only `rows` may hold the data's own values."""

    declared: str
    measured: Sequence[str]
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    """Worst first."""
    advice: str = ""
    """Where to look, if the data is wrong."""
    fitting_arguments: Mapping[str, Any] | None = None
    """All the arguments under which this data would pass, and much worse data would not."""
    fitting_config: Mapping[str, Any] = field(default_factory=dict)
    """The dbt config that must change as well, or instead, such as `error_if`."""


@dataclass(frozen=True)
class Equation:
    """Identifiers that came in, against those in each state."""

    identifiers: int
    states: Mapping[str, int]

    @property
    def is_balanced(self) -> bool:
        return self.identifiers == sum(self.states.values())


def thresholds(failures: int, *or_else: str) -> dict[str, str]:
    """The config under which so many failures pass, unless one of these conditions holds."""
    return dict.fromkeys(("warn_if", "error_if"), " or ".join((f"> {failures}", *or_else)))


def is_within(threshold: str, failures: int | None, totals: Row) -> bool:
    """Whether a result would pass. Not if the threshold has more SQL than `thresholds` writes."""
    for condition in threshold.lower().split(" or "):
        found = re.fullmatch(r"\s*(?:max\((\w+)\))?\s*>\s*(\d+)\s*", condition)
        figure = totals.get(found[1]) if found and found[1] else failures
        if not (found and isinstance(figure, int) and figure <= int(found[2])):
            return False
    return True


def count(row: Row, name: str) -> int:
    return int(row.get(name) or 0)
