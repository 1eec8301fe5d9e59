"""Plan a release: a table for each model that passed, and its stable view."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from seamgate.assess.assessment import Assessment
from seamgate.assess.candidates import view_for
from seamgate.commit.change import Change
from seamgate.commit.steps import Adopt, Copy, CreateSchema, Serve
from seamgate.engines.standing import Kind
from seamgate.errors import ConfigError
from seamgate.graph import Node
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ObjectRow, ReleaseCheckRow, ReleaseRow
from seamgate.plan.names import table_name
from seamgate.plan.replacing import Replacement
from seamgate.relation import Relation
from seamgate.verdict.builds import PREDATING
from seamgate.verdict.timeline import Version


def plan_release(
    change: Change,
    assessment: Assessment,
    objects: Sequence[ObjectRow],
    replaced: Mapping[str, Replacement],
    *,
    adopt: bool,
    is_retry: bool,
) -> list[ReleaseRow]:
    """Add the published models to the change, and return what will be served of them.

    The schema of the last release is taken to be there, until a copy into it has failed.
    """
    ledger, key = assessment.ledger, assessment.ledger.engine.dialect.key
    kinds = {relation: found.kind for relation, found in assessment.standing.items()}
    versions = assessment.judgement.published
    ours = {key(ledger.object_of(row)) for row in objects if row.kind == "view"}
    views = {version: view_for(ledger, version.node) for version in versions}
    foreign = [
        v for v in views.values() if v in kinds and (kinds[v] != "view" or key(v) not in ours)
    ]
    if foreign and not adopt:
        raise ConfigError(
            f"{', '.join(map(str, foreign))}: seamgate did not create this, and will not replace "
            "it. `seamgate promote --adopt` takes it over, and keeps it as the release to roll "
            "back to."
        )
    last = [ledger.table_of(row) for row in ledger.behind_views()[-1:]]
    if versions and not (ledger.engine.kinds(last) if is_retry else last):
        change.stage.append(CreateSchema("Releasing", ledger.database, ledger.releases_schema))
    rows, unchanged = [], _unchanged(assessment)
    for version in versions:
        node, view = version.node, views[version]
        row = _release_row(change, assessment, version, replaced[node.id])
        if view in foreign:
            _keep_history(node, view, replaced[node.id])
            _plan_adoption(change, ledger, row, kinds[view], replaced[node.id].served_rows)
        if same := unchanged.get(node.id):
            row = replace(row, origin=same.origin, table_name=same.table_name)
        else:
            change.stage.append(Copy(f"Freezing {node.name}", node.relation, ledger.table_of(row)))
            change.rows.append(_made(ledger.table_of(row), "release", row))
        change.switch.append(serving(ledger, row))
        change.rows += [row, *_checks_behind(assessment, version, row)]
        if key(view) not in ours:
            change.rows.append(_made(view, "view", row))
        rows.append(row)
    return rows


def _unchanged(assessment: Assessment) -> dict[str, ReleaseRow]:
    """The served releases that hold just what their candidates do, and so can be served again."""
    ledger, served = assessment.ledger, assessment.served
    tables = {key: ledger.table_of(served[key]) for key in sorted(assessment.same_as_served)}
    standing = ledger.engine.kinds(tables.values())
    return {key: served[key] for key, table in tables.items() if table in standing}


def serving(ledger: Ledger, row: ReleaseRow) -> Serve:
    """The view keeps its grants."""
    return Serve(f"Serving {row.model}", ledger.view_of(row), ledger.table_of(row))


def _release_row(
    change: Change, assessment: Assessment, version: Version, new: Replacement
) -> ReleaseRow:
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
        stamp=assessment.stamps.get(node.id),
        row_count=new.rows,
        column_types=dict(new.columns),
    )


def _keep_history(node: Node, view: Relation, new: Replacement) -> None:
    if node.materialized == "snapshot" and (new.rows or 0) < (new.served_rows or 0):
        raise ConfigError(
            f"The snapshot {node.name} has {new.rows or 0:,} of the {new.served_rows:,} rows that "
            f"{view} has, so readers would lose its history. Copy that table to {node.relation}, "
            "and build again. To give the history up, rename that table."
        )


def _plan_adoption(
    change: Change, ledger: Ledger, row: ReleaseRow, kind: Kind, rows: int | None
) -> None:
    view = ledger.view_of(row)
    adopted = replace(
        row,
        release=0,
        kind="adopt",
        origin=0,
        table_name=table_name("r0", row.model, change.header, row.unique_id),
        invocation_id=None,
        built_at=row.recorded_at,
        has_rows=rows != 0,
        row_count=rows,
        column_types=None,
    )
    change.switch.append(Adopt(f"Adopting {view}", view, kind, ledger.table_of(adopted)))
    change.rows += [adopted, _made(ledger.table_of(adopted), "release", adopted)]


def _made(relation: Relation, kind: str, release: ReleaseRow) -> ObjectRow:
    return ObjectRow(
        kind=kind,
        object_schema=relation.schema,
        object_name=relation.name,
        unique_id=release.unique_id,
        invocation_id=release.invocation_id,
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
