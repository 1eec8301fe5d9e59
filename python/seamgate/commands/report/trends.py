"""Each of seamgate's checks across its last runs, and where its terms changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import pairwise

from seamgate.checks import check_type
from seamgate.checks.finding import Finding
from seamgate.checks.interface import CheckType
from seamgate.checks.plots import Plot
from seamgate.commands.describe import describe
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import DeclarationRow, MeasurementRow
from seamgate.ledger.series import current_series
from seamgate.results import ChartedChange

FORGOTTEN_AFTER = timedelta(days=45)
"""The ledger is not told when a model is disabled. Its checks just stop running."""
_URGENCY = {"error": 0, "fail": 0, "warn": 1}


@dataclass(frozen=True)
class Trend:
    runs: Sequence[MeasurementRow]
    """Oldest first."""
    marks: Sequence[ChartedChange]

    @property
    def last(self) -> MeasurementRow:
        return self.runs[-1]

    @property
    def finding(self) -> Finding:
        return describe(self.last)

    @property
    def kind(self) -> CheckType:
        return check_type(self.last.check_type)

    @property
    def plots(self) -> list[Plot]:
        """None for a check that has stored no totals."""
        totals = [row.totals for row in self.runs]
        return self.kind.plots(totals) if any(totals) else []


def trends(ledger: Ledger, declarations: Sequence[DeclarationRow], runs: int) -> list[Trend]:
    """Those that fail or warn now come first, then those that did."""
    declared: dict[tuple[str, str], list[DeclarationRow]] = defaultdict(list)
    for declaration in declarations:
        declared[declaration.unique_id, declaration.subject].append(declaration)
    rows = ledger.recent_measurements(runs)
    found = []
    for series in current_series(rows, declarations):
        own = declared[series[-1].unique_id, series[-1].check_identity]
        is_removed = own and own[-1].fingerprint is None
        if not is_removed and rows[-1].measured_at - series[-1].measured_at <= FORGOTTEN_AFTER:
            found.append(Trend(series[-runs:], list(_marks(series[-runs:], own))))
    return sorted(found, key=_place)


def _marks(
    rows: Sequence[MeasurementRow], declared: Sequence[DeclarationRow]
) -> Iterator[ChartedChange]:
    for run, (before, row) in enumerate(pairwise(rows), 1):
        changes = []
        if before.declaration != row.declaration:
            between = (d for d in declared if before.change_id < d.change_id <= row.change_id)
            changes = [d.summary for d in between if d.summary] or ["its declaration changed"]
        old, new = (each.totals.get("rule_version") for each in (before, row))
        if None not in (old, new) and old != new:
            changes.append(f"the rules changed: version {old} to {new}")
        if changes:
            yield ChartedChange(run, "; ".join(changes))


def _place(trend: Trend) -> tuple[int, bool, str, str]:
    last, is_calm = trend.last, all(row.status == "pass" for row in trend.runs)
    return _URGENCY.get(last.status, 2), is_calm, last.model, last.check_identity
