"""The ledger's changes, of all models or of one."""

from collections.abc import Sequence
from dataclasses import dataclass

from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import (
    ChangeRow,
    DeclarationRow,
    HoldRow,
    MeasurementRow,
    ObjectRow,
    OverrideRow,
    ReleaseRow,
)

_TOLD = {
    "releases": "true",
    "holds": "is_latest",
    "overrides": "true",
    "declarations": "(summary is not null or kind = 'contract')",
    "objects": "kind = 'reset'",
    "measurements": "true",
}


@dataclass(frozen=True)
class History:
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


def history(ledger: Ledger, unique_id: str | None, limit: int) -> History:
    """The last `limit` changes that have anything to tell."""
    whose = ledger.where("unique_id", [unique_id]) if unique_id else "true"
    telling = " union ".join(
        f"select change_id from {ledger.table(table)} where {whose} and {told}"
        for table, told in _TOLD.items()
    )
    newest = f"select distinct change_id from ({telling}) as telling order by 1 desc limit {limit}"
    recent = ledger.where("change_id", (key for (key,) in ledger.engine.driver.query(newest).rows))
    where = {table: f"{recent} and {whose} and {told}" for table, told in _TOLD.items()}
    return History(
        ledger.select(ChangeRow, recent),
        sorted(
            ledger.select(ReleaseRow, where["releases"]), key=lambda r: (r.change_id, r.release)
        ),
        ledger.select(HoldRow, where["holds"]),
        ledger.select(OverrideRow, where["overrides"]),
        ledger.select(DeclarationRow, where["declarations"]),
        ledger.select(ObjectRow, where["objects"]),
        sorted(ledger.select(MeasurementRow, where["measurements"]), key=lambda r: r.measured_at),
        frozenset(row.object_name for row in ledger.objects() if row.kind == "release"),
    )
