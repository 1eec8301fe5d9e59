"""Drop the copies, erase the values, and say where the rows can still be."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from seamgate.checks.guard import record_tables
from seamgate.commands.narrowing import current_manifest, of_tenant
from seamgate.commands.purge.covering import covered, left_project, through_renames
from seamgate.commands.purge.leftovers import leftovers
from seamgate.commands.signature import Signature
from seamgate.commit.change import Change
from seamgate.commit.intents import abandoned
from seamgate.commit.session import Session, drop_objects, locked, open_ledger
from seamgate.errors import WarehouseError
from seamgate.graph import Check, Manifest
from seamgate.ledger.erasing import checks_had, erase, erased_tables, values_of
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ChangeRow, ObjectRow
from seamgate.ledger.scope import Scope, address
from seamgate.plan.retention import in_use
from seamgate.project.settings import Settings, cli_vars
from seamgate.results import PurgeResult


def purge(
    settings: Settings, typed: Sequence[str], signature: Signature, *, dry_run: bool = False
) -> PurgeResult:
    with open_ledger(settings) as everyones:
        everyones.require()
        ledger = of_tenant(settings, everyones, or_last_run=False)
        manifest = ledger.scope.manifest or current_manifest(settings, ledger)
        with locked(ledger) as session:
            names = covered(ledger, manifest, typed)
            checks = {check.id: check for key in names for check in manifest.guarding.get(key, ())}
            ids, ledgers = through_renames(ledger, manifest, names)
            found = (row for one in ledgers for row in _copies(one, ids, checks))
            copies = list({row.object_name: row for row in found}.values())
            kept = in_use(ledger, manifest.nodes, copies)
            dropped = [row for row in copies if row.object_name not in kept]
            had = {key for one in ledgers for key in checks_had(one, ids)}
            dropped += leftovers(ledger, manifest, ids, had)
            dropped += (
                ObjectRow(kind="abandoned", object_schema=table.schema, object_name=table.name)
                for table in abandoned(ledger)
            )
            values = list(
                dict.fromkeys(v for one in ledgers for v in values_of(one, ids, {*checks, *had}))
            )
            faults = []
            if not dry_run:
                change = _record(session, Scope.of(manifest, cli_vars(settings)), names, signature)
                failed = drop_objects(ledger, change, dropped)
                dropped = [row for row in dropped if row not in [row for row, _ in failed]]
                faults = [f"{row.address} could not be dropped: {error}" for row, error in failed]
                erase(ledger, values)
                faults += _forget_history(ledger)
            remaining = [
                *faults,
                *_still_read(ledger, [row for row in copies if row.object_name in kept]),
                *_not_ours(ledger, manifest, names, checks.values()),
            ]
    cleared = dict(sorted(Counter(value.table for value in values).items()))
    code = WarehouseError.exit_code if faults else 0
    models, tables = tuple(sorted(names.values())), tuple(row.address for row in dropped)
    return PurgeResult(models, tables, cleared, tuple(remaining), dry_run, exit_code=code)


def _copies(ledger: Ledger, nodes: Collection[str], checks: Collection[str]) -> list[ObjectRow]:
    """With all that their published names have served, under whatever model."""
    served = [row for key, row in ledger.served().items() if key in nodes]
    tables = {row.table_name for rows in ledger.past(served).values() for row in rows}
    own = {o.object_name for o in ledger.objects() if o.unique_id in nodes or o.check_id in checks}
    return [
        row
        for row in ledger.objects(everyones=True)
        if row.kind != "view" and row.object_name in own | tables
    ]


def _record(
    session: Session, scope: Scope, nodes: Collection[str], signature: Signature
) -> ChangeRow:
    """First, so that nothing is dropped off the record."""
    ledger = session.ledger
    change = Change(ledger.new_change("purge", ledger.now(), **signature._asdict()))
    for key in sorted(nodes):
        row = ObjectRow(
            event="purged", kind="node", object_schema="", object_name="", unique_id=key
        )
        change.rows.append(scope.signed(row))
    session.make(change)
    return change.header


def _forget_history(ledger: Ledger) -> Iterator[str]:
    for table in erased_tables(ledger):
        try:
            ledger.engine.forget_history(table)
        except WarehouseError as error:
            yield f"The earlier snapshots of {table} could not be expired: {error}"


def _still_read(ledger: Ledger, tables: Sequence[ObjectRow]) -> Iterator[str]:
    views = {row.table_name: ledger.view_of(row) for row in ledger.behind_views()}
    for row in tables:
        if view := views.get(row.object_name):
            remedy = "publish without them, or drop a view that is out of use, and purge again"
            yield f"{view} serves {row.address}. If that has the rows, {remedy}."
        else:
            yield f"dbt's candidate is a view over {row.address}. Build it, and purge again."


def _not_ours(
    ledger: Ledger, manifest: Manifest, names: Collection[str], checks: Collection[Check]
) -> Iterator[str]:
    nodes = [node for key, node in manifest.nodes.items() if key in names]
    built = [node.relation for node in nodes if not node.is_source]
    stored = [check.stored_in for check in checks if check.stored_in]
    for node in (node for node in nodes if not node.is_source):
        stored += record_tables(node.relation, len(manifest.guarding[node.id]))
    built += [relation._replace(name=f"{relation.name}__dbt_backup") for relation in built]
    kinds = ledger.engine.kinds([*built, *stored])
    if tables := sorted(str(table) for table in built if kinds.get(table) == "table"):
        yield f"dbt's own tables keep their rows until it builds them anew: {', '.join(tables)}."
    if tables := sorted(str(table) for table in stored if table in kinds):
        yield (
            f"dbt's next build replaces its stored failures and the guard's records: "
            f"{', '.join(tables)}."
        )
    here = {address(node) for node in manifest.nodes.values()}
    judged = (*ledger.verdicts().values(), *left_project(ledger))
    gone = {row.relation for row in judged if row.unique_id in names} - here
    left = ledger.engine.kinds(ledger.at_address(name) for name in gone if name)
    if tables := sorted(str(table) for table, kind in left.items() if kind == "table"):
        yield f"No model here builds these. If none does, drop them yourself: {', '.join(tables)}."
    above = {manifest.nodes[key].name for n in nodes for key in n.parents if key not in names}
    if above:
        yield f"These ancestors are published, and were not purged: {', '.join(sorted(above))}."
