"""Plan a release: a table for each model that passed, and its stable view."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from seamgate.assess.assessment import Assessment
from seamgate.assess.candidates import view_for
from seamgate.commit.change import Change
from seamgate.commit.steps import (
    Adopt,
    Copy,
    CreateSchema,
    Grant,
    Move,
    Serve,
    Step,
    Store,
)
from seamgate.engines.base import Kind
from seamgate.errors import ConfigError
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ObjectRow, ReleaseCheckRow, ReleaseRow
from seamgate.ledger.views import VIEWS
from seamgate.plan.names import table_name
from seamgate.relation import Relation
from seamgate.verdict.builds import PREDATING
from seamgate.verdict.judge import Outcome
from seamgate.verdict.timeline import Version


def plan_release(
    change: Change, assessment: Assessment, objects: Sequence[ObjectRow], *, adopt: bool
) -> list[ReleaseRow]:
    """Add the published models to the change, and return what will be served of them."""
    ledger, kinds = assessment.ledger, assessment.kinds
    versions = [verdict.version for verdict in assessment.judgement.having(Outcome.PUBLISHED)]
    ours = {_key(ledger, row) for row in objects if row.kind == "view"}
    views = {version: view_for(ledger, version.node) for version in versions}
    foreign = [v for v in views.values() if v in kinds and not _is_ours(ledger, v, kinds[v], ours)]
    if foreign and not adopt:
        raise ConfigError(
            f"{', '.join(map(str, foreign))}: seamgate did not create this, and will not replace "
            "it. `seamgate promote --adopt` takes it over, and keeps it as the release to roll "
            "back to."
        )
    if versions:
        change.stage.append(CreateSchema("Releasing", ledger.database, ledger.releases_schema))
    rows = []
    # Views are frozen first, while the tables that they read are still in place.
    for version in sorted(versions, key=lambda version: version.materialized != "view"):
        node, view = version.node, views[version]
        row = _release_row(change, assessment, version)
        table = ledger.table_of(row)
        if view in foreign:
            _plan_adoption(change, ledger, row, kinds[view])
        change.stage.append(_staging(assessment, version, table))
        before = assessment.served.get(node.id)
        change.switch += serving(ledger, row, before)
        change.rows += [
            row,
            _made(table, "release", row),
            *_checks_behind(assessment, version, row),
        ]
        if ledger.engine.dialect.key(view) not in ours:
            change.rows.append(_made(view, "view", row))
        rows.append(row)
    return rows


def serving(ledger: Ledger, row: ReleaseRow, before: ReleaseRow | None) -> list[Step]:
    view = ledger.view_of(row)
    previous = before.grants if before and ledger.view_of(before) == view else {}
    steps: list[Step] = [Serve(f"Serving {row.model}", view, ledger.table_of(row))]
    if row.grants or previous:
        steps.append(Grant(f"Granting on {row.model}", view, row.grants, previous))
    return steps


def plan_schemas(
    change: Change, assessment: Assessment, objects: Sequence[ObjectRow], new: Sequence[ReleaseRow]
) -> None:
    """Each published schema, with its views over the ledger, open to its models' readers."""
    ledger = assessment.ledger
    schemas = sorted({str(node.policy.schema) for node in assessment.manifest.published})
    views = [ledger.at(schema, name) for schema in schemas for name in VIEWS]
    kinds = ledger.engine.kinds(views)
    before = _readers(ledger.behind_views())
    after = _readers({ledger.view_of(row): row for row in (*ledger.behind_views(), *new)}.values())
    for view in views:
        previous = before[view.schema] if view in kinds else []
        if after[view.schema] != previous:
            grants = ({"select": after[view.schema]}, {"select": previous})
            change.switch.append(Grant(f"Granting on {view}", view, *grants))


def _readers(served: Iterable[ReleaseRow]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = defaultdict(list)
    for row in served:
        named = (
            who for what, whom in row.grants.items() if what.lower() == "select" for who in whom
        )
        found[row.view_schema] = sorted({*found[row.view_schema], *named})
    return found


def _key(ledger: Ledger, row: ObjectRow) -> Relation:
    return ledger.engine.dialect.key(ledger.at(row.object_schema, row.object_name))


def _is_ours(ledger: Ledger, view: Relation, kind: Kind, ours: set[Relation]) -> bool:
    return kind == "view" and ledger.engine.dialect.key(view) in ours


def _release_row(change: Change, assessment: Assessment, version: Version) -> ReleaseRow:
    node, release = version.node, change.header.release or 0
    is_dated = version.build.status != PREDATING
    return ReleaseRow(
        change_id=change.id,
        recorded_at=assessment.now,
        release=release,
        kind="publish",
        origin=release,
        unique_id=node.id,
        model=node.name,
        view_schema=str(node.policy.schema),
        view_name=node.relation.name,
        table_name=table_name(f"r{release}", node.name, change.header, node.id),
        invocation_id=version.build.run.id,
        built_at=min(version.since, assessment.now) if is_dated else assessment.now,
        has_rows=assessment.candidates[node.id].has_rows,
        grants=node.grants,
    )


def _staging(assessment: Assessment, version: Version, table: Relation) -> Step:
    engine, node = assessment.ledger.engine, version.node
    if assessment.kinds[node.relation] == "view":
        return Store(
            f"Freezing {node.name}", table, f"select * from {engine.dialect.name(node.relation)}"
        )
    is_near = node.relation.database.lower() == table.database.lower()
    # dbt needs an incremental model, a snapshot or a seed to stay a table.
    is_table = version.materialized == node.materialized == "table"
    if is_near and is_table and node.builds_over_views and engine.can_move(node.relation):
        return Move(f"Moving {node.name}", node.relation, table)
    return Copy(f"Copying {node.name}", node.relation, table)


def _plan_adoption(change: Change, ledger: Ledger, row: ReleaseRow, kind: Kind) -> None:
    view = ledger.view_of(row)
    adopted = replace(
        row,
        release=0,
        kind="adopt",
        origin=0,
        table_name=table_name("r0", row.model, change.header, row.unique_id),
        invocation_id=None,
        built_at=row.recorded_at,
        has_rows=bool(ledger.engine.count(ledger.engine.dialect.name(view), at_most=1)),
    )
    change.switch.append(Adopt(f"Adopting {view}", view, kind, ledger.table_of(adopted)))
    change.rows += [adopted, _made(ledger.table_of(adopted), "release", adopted)]


def _made(relation: Relation, kind: str, release: ReleaseRow | None) -> ObjectRow:
    return ObjectRow(
        kind=kind,
        object_schema=relation.schema,
        object_name=relation.name,
        unique_id=release.unique_id if release else None,
        invocation_id=release.invocation_id if release else None,
    )


def _checks_behind(
    assessment: Assessment, version: Version, row: ReleaseRow
) -> Iterator[ReleaseCheckRow]:
    """The model's own, and those of its ancestors as far as the next published one."""
    results = assessment.judgement.assessor.results
    keys = {
        (check.id, result.run_id)
        for read in version.lineage(past_published=False)
        for check in assessment.manifest.guarding[read.node.id]
        if check.is_seamgate and (result := results.counting(check, read))
    }
    for check_id, run_id in sorted(keys):
        yield ReleaseCheckRow(table_name=row.table_name, check_id=check_id, invocation_id=run_id)
