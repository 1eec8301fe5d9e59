"""The ledger's changes, of all models or of one."""

from typing import TypeVar

from seamgate.ledger.reader import Ledger
from seamgate.ledger.renames import names_had
from seamgate.ledger.rows import (
    DeclarationRow,
    HoldRow,
    MeasurementRow,
    ObjectRow,
    OverrideRow,
    ReleaseRow,
)
from seamgate.results import HistoryResult, PastRelease

R = TypeVar("R")


def history(ledger: Ledger, unique_id: str | None, limit: int) -> HistoryResult:
    """The last `limit` changes that have anything to tell."""
    names = None if unique_id is None else names_had(unique_id, ledger.verdicts())
    changes, rows = ledger.recent_changes(names, limit)

    def of(kind: type[R]) -> tuple[R, ...]:
        return tuple(row for row in rows if isinstance(row, kind))

    kept = {row.object_name for row in ledger.objects() if row.kind == "release"}
    return HistoryResult(
        tuple(changes),
        tuple(
            PastRelease(**vars(row), is_kept=row.table_name in kept, rows=row.row_count)
            for row in sorted(of(ReleaseRow), key=lambda row: (row.change_id, row.release))
        ),
        of(HoldRow),
        of(OverrideRow),
        of(DeclarationRow),
        tuple(row for row in of(ObjectRow) if row.kind == "reset"),
        tuple(sorted(of(MeasurementRow), key=lambda row: row.measured_at)),
        tuple(row for row in of(ObjectRow) if row.event == "purged"),
    )
