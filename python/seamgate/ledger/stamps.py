"""Read the stamps that the hooks journaled."""

import json
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from seamgate.ledger.reader import Ledger
from seamgate.verdict.facts import Stamp, Writes

_OPEN_TO_OTHERS = ("table", "maintained", "opaque")


class RunStamps(NamedTuple):
    opening: dict[str, Stamp]
    closing: dict[str, Stamp]
    writes: dict[str, Writes]


def read_stamps(ledger: Ledger, run_ids: Collection[str]) -> Mapping[str, RunStamps]:
    found: dict[str, RunStamps] = defaultdict(lambda: RunStamps({}, {}, {}))
    for run_id, event, key, kind, value, era, rows, reads, query, *writes, mark in ledger.sql.query(
        "select invocation_id, event, relation, kind, stamp, era, row_count, reads, query, "
        "first_changed_at, changed_at, writers, written_rows, mark "
        f"from {ledger.sql.table('stamps')} where {ledger.sql.matching(invocation_id=run_ids)}"
    ):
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


def _keys(text: str | None) -> tuple[str, ...]:
    return tuple(json.loads(text)) if text else ()
