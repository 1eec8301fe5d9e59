"""Take the data's values out of the ledger: a check's evidence, and errors, which can quote one.

Counts stay. Each statement can be made again, and what the others are found by goes last, so an
erasure that was interrupted is finished by the next.
"""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from seamgate.graph import Manifest
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import HoldRow, ObjectRow, VerdictRow
from seamgate.ledger.sql import Read
from seamgate.ledger.state import UNDONE
from seamgate.relation import Relation
from seamgate.slices import batched
from seamgate.verdict.gist import gist

ERASED = "(erased)"
_AT_ONCE = 40
_QUOTING = (("changes", "horizon"), ("verdicts", "warnings"), ("holds", "message"))
"""The columns that repeat an error, each after a colon. All but the last are JSON."""


class Value(NamedTuple):
    """A row of the ledger that holds some."""

    table: str
    subject: str
    """A node's id, or a check's."""
    run_id: str
    text: str


def checks_had(ledger: Ledger, node_ids: Collection[str]) -> set[str]:
    """The ids of all the checks that ever held these nodes, or measured them."""
    sql = ledger.sql
    ours = f"{sql.matching(unique_id=node_ids)} and {sql.roughly_ours(by_relation=True)}"
    had = (
        f"select distinct check_id from {sql.table(t)} where {ours}"
        for t in ("holds", "measurements")
    )
    return {key for (key,) in sql.query(" union all ".join(had)) if key}


def stored_failures(
    ledger: Ledger, manifest: Manifest, node_ids: Collection[str]
) -> dict[Relation, str]:
    """Each table in the ledger's database in which a test of these nodes has stored rows, and
    that test. Another tenant's node has another relation."""
    found, now = {}, {key: node.relation.key for key, node in manifest.nodes.items()}
    for check_id, text in ledger.sql.query(
        f"select distinct unique_id, details from {ledger.sql.table('node_results')} "
        """where unique_id like 'test.%' and details like '%"stored":%'"""
    ):
        details = json.loads(text)
        stored = Relation(*details.get("stored", ("", "", "")))
        table, reads = ledger.at(stored.schema, stored.name), details.get("reads", {}).items()
        is_ours = any(key in node_ids and now.get(key, read) == read for key, read in reads)
        if is_ours and stored.name and table.key == stored.key:
            found[table] = check_id
    return found


def values_of(ledger: Ledger, node_ids: Collection[str], check_ids: Collection[str]) -> list[Value]:
    sql, ours = ledger.sql, ledger.sql.roughly_ours(by_relation=True)
    read = _values(
        ledger,
        f"{sql.matching(check_id=check_ids)} and {ours}",
        f"{sql.matching(unique_id=node_ids)} and {ours}",
        sql.matching(unique_id={*node_ids, *check_ids}),
    )
    return sql.get(read)


class Ageing(NamedTuple):
    """The values that are past their age, or that were quarantined. Format 1's stay."""

    values: Sequence[Value]
    is_old: str
    """The condition on a row."""


def ageing_values(ledger: Ledger, now: datetime, age: timedelta) -> Ageing:
    sql = ledger.sql
    before = now - min(age, now - datetime(1970, 1, 1))
    old = f"recorded_at < {ledger.engine.dialect.literal(before)}"
    ours = sql.matching(project=[ledger.scope.project])

    def was_kept(key: str) -> str:
        """Not correlated, which Snowflake refuses under an `or`."""
        pair = f"invocation_id || ' ' || {key}"
        kept = f"event = 'created' and kind = 'evidence' and {ours}"
        return f"{pair} in (select {pair} from {sql.table('objects')} where {kept})"

    format_1 = f"select max(recorded_at) from {sql.table('changes')} where project is null"
    old_runs = (
        f"select invocation_id from {sql.table('runs')} "
        f"where {old} and coalesce(recorded_at > ({format_1}), true)"
    )
    read = _values(
        ledger,
        f"{ours} and ({old} or {was_kept('check_id')})",
        f"{ours} and {old}",
        f"(invocation_id in ({old_runs}) or {was_kept('unique_id')})",
    )
    return Ageing(sql.get(read, *ledger.state), old)


def expire_values(
    ledger: Ledger,
    ageing: Ageing,
    objects: Iterable[ObjectRow],
    holds: Iterable[HoldRow],
    held: Iterable[VerdictRow],
) -> None:
    """Values stay as long as their quarantine does, or their build is held."""
    spared: set[tuple[str | None, str | None]] = set()
    for row in (row for row in objects if row.kind == "evidence"):
        spared |= {(row.check_id, row.invocation_id), (row.unique_id, row.invocation_id)}
    for hold in holds:
        spared |= {(hold.check_id, hold.result_invocation_id), (hold.unique_id, hold.invocation_id)}
    spared |= {(row.unique_id, row.invocation_id) for row in held}
    if expired := [v for v in ageing.values if (v.subject, v.run_id) not in spared]:
        erase(ledger, expired, ageing.is_old)


def erase(ledger: Ledger, values: Sequence[Value], when: str = "true") -> None:
    """Needs the lock. An error is erased wherever it is quoted in a row of which `when` holds."""
    sql, literal = ledger.sql, ledger.engine.dialect.literal
    # A finished change's plan repeats its rows. What closes an undone one has only names.
    updates = [("intents", "plan", "''", f"plan <> '' and phase <> '{UNDONE}'")]
    said = {gist(v.text) if v.table == "node_results" else _quoted(v.text) for v in values}
    for table, column in _QUOTING:
        texts = said - {"", ERASED}
        if table != "holds":  # Only words cannot be taken for the JSON around them.
            texts = {json.dumps(text)[1:-1] for text in texts if re.search(r"(?i)[a-z] \S", text)}
        for batch in batched(sorted(texts, key=len, reverse=True), _AT_ONCE):
            new = column
            for text in batch:
                new = f"replace({new}, {literal(f': {text}')}, ': {ERASED}')"
            updates.append((table, column, new, f"{when} and {new} <> {column}"))
    for table, key, column, blank in (
        ("measurements", "check_id", "evidence", "[]"),
        ("node_results", "unique_id", "message", ERASED),
    ):
        by_run = defaultdict(list)
        for value in (value for value in values if value.table == table):
            by_run[value.run_id].append(value.subject)
        each = [sql.matching(invocation_id=[run], **{key: ids}) for run, ids in by_run.items()]
        updates += [
            (table, column, literal(blank), f"({') or ('.join(batch)})")
            for batch in batched(each, _AT_ONCE)
        ]
    sql.forget()
    for table, *update in updates:
        ledger.engine.update(sql.relation(table), *update)


def replace_errors(ledger: Ledger, texts: Mapping[tuple[str, str], str]) -> None:
    """In the journal, by a node's id and its run's."""
    sql, alike = ledger.sql, defaultdict(list)
    for (node_id, run_id), text in texts.items():
        alike[run_id, ledger.engine.dialect.literal(text)].append(node_id)
    for (run_id, text), ids in alike.items():
        where = f"{sql.matching(invocation_id=[run_id], unique_id=ids)} and message is not null"
        ledger.engine.update(sql.relation("node_results"), "message", text, where)


def erased_tables(ledger: Ledger) -> list[Relation]:
    """All others are only appended to."""
    names = ("intents", "changes", "verdicts", "holds", "measurements", "node_results")
    return [ledger.sql.relation(name) for name in names]


def _values(ledger: Ledger, measurements: str, holds: str, results: str) -> Read[Value]:
    parts = {
        "measurements": ("check_id", "''", f"evidence <> '[]' and {measurements}"),
        "holds": (
            "unique_id",
            "message",
            "(reason = 'build_failed' or (reason = 'check_failed' and failures is null)) "
            f"and message like '%: %' and message not like '%{ERASED}' and {holds}",
        ),
        "node_results": (
            "unique_id",
            "message",
            "status in ('error', 'runtime error', 'partial success') "
            f"and message <> '{ERASED}' and {results}",
        ),
    }
    query = " union all ".join(
        f"select '{table}' as kept_in, {subject} as subject, invocation_id, {text} as said "
        f"from {ledger.sql.table(table)} where {where}"
        for table, (subject, text, where) in parts.items()
    )
    terms = tuple((name, "text") for name in ("kept_in", "subject", "invocation_id", "said"))
    return Read(terms, f"from ({query}) as found", lambda rows: [Value(*row) for row in rows])


def _quoted(message: str) -> str:
    return message.partition(": ")[2]
