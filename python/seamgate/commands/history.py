"""The ledger's changes, of all models or of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from seamgate.ledger.reader import Ledger
from seamgate.ledger.renames import names_had
from seamgate.ledger.rows import (
    ChangeRow,
    DeclarationRow,
    HoldRow,
    MeasurementRow,
    ObjectRow,
    OverrideRow,
    ReleaseRow,
)

R = TypeVar("R")


@dataclass(frozen=True)
class Chronicle:
    changes: Sequence[ChangeRow]
    """Oldest first, like the rest."""
    releases: Sequence[ReleaseRow]
    holds: Sequence[HoldRow]
    overrides: Sequence[OverrideRow]
    declarations: Sequence[DeclarationRow]
    resets: Sequence[ObjectRow]
    measurements: Sequence[MeasurementRow]
    kept_tables: frozenset[str]
    """The names of the release tables that have not expired."""
    purged: Sequence[ObjectRow]


def history(ledger: Ledger, unique_id: str | None, limit: int) -> Chronicle:
    """The last `limit` changes that have anything to tell."""
    names = None if unique_id is None else names_had(unique_id, ledger.verdicts())
    changes, rows = ledger.recent_changes(names, limit)

    def of(kind: type[R]) -> list[R]:
        return [row for row in rows if isinstance(row, kind)]

    return Chronicle(
        changes,
        sorted(of(ReleaseRow), key=lambda row: (row.change_id, row.release)),
        of(HoldRow),
        of(OverrideRow),
        of(DeclarationRow),
        [row for row in of(ObjectRow) if row.kind == "reset"],
        sorted(of(MeasurementRow), key=lambda row: row.measured_at),
        frozenset(row.object_name for row in ledger.objects() if row.kind == "release"),
        [row for row in of(ObjectRow) if row.event == "purged"],
    )
