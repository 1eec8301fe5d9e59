"""The stamps that the hooks journaled, and those of resets."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ChangeRow, ObjectRow
from seamgate.ledger.sql import Read, Values
from seamgate.relation import Relation
from seamgate.verdict.facts import MISSING, Stamp, Writes

_OPEN_TO_OTHERS = ("table", "maintained", "opaque")
_RESET = "reset {}"
"""In place of a run's id, with the id of the change."""


class RunStamps(NamedTuple):
    opening: dict[str, Stamp]
    closing: dict[str, Stamp]
    writes: dict[str, Writes]


def stamps_read(ledger: Ledger, run_ids: Collection[str]) -> Read[Values]:
    return ledger.sql.columns(
        "stamps",
        "invocation_id event relation kind stamp era row_count reads query "
        "first_changed_at changed_at writers written_rows mark",
        ledger.sql.matching(invocation_id=run_ids),
    )


def read_stamps(ledger: Ledger, run_ids: Collection[str]) -> Mapping[str, RunStamps]:
    found: dict[str, RunStamps] = defaultdict(lambda: RunStamps({}, {}, {}))
    stored = ledger.sql.get(stamps_read(ledger, run_ids))
    for run_id, event, key, kind, value, era, rows, reads, query, *writes, mark in stored:
        stamp = Stamp(value, era if rows is not None else "", rows or 0, _keys(reads), query or "")
        if event == "began":
            found[run_id].opening[key] = stamp
        else:
            first_at, last_at, writers, written = writes
            newest, are_dbts = int(mark) if writers else None, kind not in _OPEN_TO_OTHERS
            found[run_id].closing[key] = stamp
            found[run_id].writes[key] = Writes(
                first_at, last_at, writers, written, newest, are_dbts, kind == "maintained"
            )
    return found


def runs_without(ledger: Ledger, table: Relation) -> set[str]:
    """The ids of those that began when it did not exist."""
    missing = ledger.sql.matching(relation=[table.key], event=["began"], stamp=[MISSING.value])
    rows = ledger.sql.query(
        f"select invocation_id from {ledger.sql.table('stamps')} where {missing}"
    )
    return {run_id for (run_id,) in rows}


def stamp_reset(ledger: Ledger, reset: ChangeRow, candidate: Relation) -> None:
    """Journal what a reset left, so that a write before the next run shows."""
    queries = ledger.sql.query(
        f"select query from {ledger.sql.table('stamps')} "
        f"where {ledger.sql.matching(relation=[candidate.key])} and query <> '' "
        "order by recorded_at desc limit 1"
    )
    for query, value in ledger.engine.stamps(query for (query,) in queries).items():
        if isinstance(value, str):
            columns = ["invocation_id", "event", "relation", "stamp", "query", "recorded_at"]
            row = [_RESET.format(reset.change_id), "ended", candidate.key, value, query]
            ledger.engine.insert(
                ledger.sql.relation("stamps"), columns, [[*row, reset.recorded_at]]
            )


def with_stamps(
    ledger: Ledger, resets: Sequence[ObjectRow]
) -> Iterator[tuple[ObjectRow, Stamp | None]]:
    names = [_RESET.format(row.change_id) for row in resets]
    found = read_stamps(ledger, names) if names else {}
    for name, row in zip(names, resets, strict=True):
        yield row, next(iter(found[name].closing.values()), None)


def _keys(text: str | None) -> tuple[str, ...]:
    return tuple(json.loads(text)) if text else ()
