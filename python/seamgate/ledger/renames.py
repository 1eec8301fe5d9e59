"""Follow a model or its table through a new name."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from seamgate.graph import Node
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import PASSED, RETIRED, VerdictRow
from seamgate.ledger.scope import address, name_of
from seamgate.verdict.facts import BEFORE_JOURNAL, BuildKey, Run, Taint


def places(model: VerdictRow | Node) -> set[object]:
    """Its table and its stable view. Whatever has either is the same model."""
    if isinstance(model, Node):
        unique_id, table = model.id, address(model)
        schema, view = model.policy.schema, model.relation.name
    else:
        unique_id, table = model.unique_id, model.relation or ""
        schema, view = model.view_schema, model.view_name or model.model
    found = (table, schema and view and name_of(schema, view))
    return set() if unique_id.startswith("source.") else set(filter(None, found))


def sharing(rows: Iterable[VerdictRow], models: Iterable[VerdictRow | Node]) -> list[VerdictRow]:
    """The verdicts on these models, under whatever name."""
    wanted = {place for model in models for place in places(model)}
    return [row for row in rows if places(row) & wanted]


def unversioned(unique_id: str) -> str:
    """The id that a model had before it was given versions."""
    return ".".join(unique_id.split(".")[:3]) if unique_id.startswith("model.") else unique_id


def heir(row: VerdictRow, verdicts: Collection[VerdictRow]) -> VerdictRow:
    """The model that it is now."""
    alive = (other for other in sharing(verdicts, [row]) if other.outcome != RETIRED)
    return max([*alive, row], key=lambda other: other.change_id)


def names_had(unique_id: str, verdicts: Mapping[str, VerdictRow]) -> set[str]:
    """Its own unique id, and those that it has had."""
    rows = sharing(verdicts.values(), filter(None, [verdicts.get(unique_id)]))
    former = (row for row in rows if heir(row, rows).unique_id == unique_id)
    return {unique_id, *(row.unique_id for row in former)}


def open_checks(ledger: Ledger, verdicts: Mapping[str, VerdictRow]) -> dict[str, dict[str, int]]:
    """A new name is no way round a check that held. A check's identity has its model's name."""
    nodes, found = ledger.scope.nodes, {}
    gone = (row for row in ledger.everyones_verdicts() if row.unique_id not in nodes)
    for row in ledger.scope.inherited(gone):
        old, new = rf"(?<= on ){re.escape(row.model)}\b", nodes[row.unique_id].name
        found[row.unique_id] = {re.sub(old, new, s): n for s, n in row.open_checks.items()}
    return found | {node_id: dict(row.open_checks) for node_id, row in verdicts.items()}


def moved_while_held(ledger: Ledger, runs: Sequence[Run]) -> dict[BuildKey, list[Taint]]:
    """What the tables that dbt found standing may have, if they are held ones under new names."""
    keeping = [node for node in ledger.scope.nodes.values() if node.keeps_rows]
    here = {address(node) for node in ledger.scope.nodes.values()}
    left = [
        row
        for row in ledger.everyones_verdicts()
        if row.outcome in ("held", RETIRED) and row.relation and row.relation not in here
    ]
    heirs = [(row.relation, node) for row in left for node in _found_in(ledger, row, keeping, runs)]
    gone = _gone_while_held(ledger, {str(relation) for relation, _ in heirs})
    return {
        (node.id, BEFORE_JOURNAL): [Taint(f"it may be {relation}, which was held")]
        for relation, node in heirs
        if relation in gone
    }


def _found_in(
    ledger: Ledger, row: VerdictRow, nodes: Sequence[Node], runs: Sequence[Run]
) -> list[Node]:
    """Its own model, and those that have had one of its table's stamps."""
    later = (r for r in runs if r.id == row.invocation_id or r.began_at > row.recorded_at)
    stamps = {
        stamp
        for run in later
        for key, stamp in run.closing.items()
        if key.endswith(f".{row.relation}") and stamp.rows
    }
    return [
        node
        for node in nodes
        if (stamps and any(run.opening.get(node.relation.key) in stamps for run in runs))
        or (node.id == row.unique_id and ledger.scope.had(row))
    ]


def _gone_while_held(ledger: Ledger, relations: Collection[str]) -> set[str]:
    """Those that have not passed since a build of theirs was held. A skipped one writes nothing."""
    if not relations:
        return set()
    sql, among = ledger.sql, ledger.sql.matching(relation=relations)
    passes = (
        f"select relation as passed, max(change_id) as last_pass from {sql.table('verdicts')} "
        f"where {among} and outcome in ('published', '{PASSED}') group by relation"
    )
    held = sql.query(
        f"select distinct relation from {sql.table('holds')} "
        f"left join ({passes}) as passes on passed = relation "
        f"where {among} and is_latest and override_id is null and build_status <> 'skipped' "
        "and change_id > coalesce(last_pass, 0)"
    )
    tables = {ledger.at_address(relation): relation for (relation,) in held}
    return {tables[table] for table in tables.keys() - ledger.engine.kinds(tables).keys()}
