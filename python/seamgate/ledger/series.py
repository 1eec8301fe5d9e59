"""Follow a check across its measurements.

An edit gives a check a new id, so it goes by its identity. But unnamed checks can share one, and
then each goes by its id.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from seamgate.ledger.rows import DeclarationRow, MeasurementRow

Series = list[MeasurementRow]
"""Oldest first."""


def every_series(rows: Iterable[MeasurementRow]) -> dict[tuple[str, str], list[Series]]:
    """By node and identity. The one that was measured last comes last."""
    alike: dict[tuple[str, str], Series] = defaultdict(list)
    for row in sorted(rows, key=lambda row: row.measured_at):
        alike[row.unique_id, row.check_identity].append(row)
    return {key: _told_apart(own) for key, own in alike.items()}


def current_series(
    rows: Iterable[MeasurementRow], declared: Iterable[DeclarationRow]
) -> list[Series]:
    """Without those of the checks that an edit has replaced. A run may have had only some."""
    counts = {(row.unique_id, row.subject): len(row.declaration) for row in declared}
    found = []
    for key, own in every_series(rows).items():
        in_last_run = sum(one[-1].invocation_id == own[-1][-1].invocation_id for one in own)
        found += sorted(own[-max(counts.get(key, 0), in_last_run) :], key=lambda s: s[-1].check_id)
    return found


def _told_apart(rows: Series) -> list[Series]:
    if max(Counter(run for run, _ in {(r.invocation_id, r.check_id) for r in rows}).values()) == 1:
        return [rows]
    ids = dict.fromkeys(row.check_id for row in reversed(rows))
    return [[row for row in rows if row.check_id == check_id] for check_id in reversed(ids)]
