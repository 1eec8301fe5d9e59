"""Keep held candidates and their checks' evidence, which the next dbt run overwrites."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace

from seamgate.assess.assessment import Assessment
from seamgate.assess.hold_rows import held_versions
from seamgate.commit.change import Change
from seamgate.commit.steps import CreateSchema, Step, Store
from seamgate.errors import StatementError
from seamgate.ledger.rows import ObjectRow
from seamgate.plan.names import table_name
from seamgate.verdict.holds import Reason
from seamgate.verdict.judge import Outcome

_LEFT_NOTHING_NEW = ("skipped", "error", "began", "source", "deferred", "ephemeral")


def plan_quarantine(
    change: Change,
    assessment: Assessment,
    objects: Sequence[ObjectRow],
    cap: int,
    failed: Container[str],
) -> list[ObjectRow]:
    """Add what is not kept yet to the change, and return it. `failed` subjects are left out."""
    ledger, engine = assessment.ledger, assessment.ledger.engine
    kept = {_subject(row) for row in objects}
    wanted = {_subject(row): (row, source) for row, source in _wanted(assessment)}
    wanted = {key: found for key, found in wanted.items() if key not in kept and key not in failed}
    counts = engine.counts((source for _, source in wanted.values()), at_most=cap + 1)
    steps: list[Step] = []
    rows = []
    for subject, (row, source) in wanted.items():
        count = counts[source]
        if isinstance(count, StatementError):
            continue  # It is gone or unreadable, and the hold stands without it.
        name = table_name(f"{row.kind[0]}{change.id}", row.object_name, change.header, subject)
        doing = f"Quarantining the {row.kind} of {row.object_name}"
        query = f"select * from {source} as held limit {cap}"
        steps.append(Store(doing, ledger.at(row.object_schema, name), query, subject))
        rows.append(replace(row, object_name=name, row_count=min(count, cap), is_cut=count > cap))
    if steps:
        change.stage += [CreateSchema("Quarantining", ledger.database, ledger.quarantine_schema)]
    change.stage += steps
    change.rows += rows
    return rows


def _subject(row: ObjectRow) -> str:
    return f"{row.kind} {row.check_id or row.unique_id} {row.invocation_id}"


def _wanted(assessment: Assessment) -> Iterator[tuple[ObjectRow, str]]:
    """Each object, named after its model for now, with the SQL that gives its rows."""
    ledger, judgement = assessment.ledger, assessment.judgement
    held = {verdict.version for verdict in judgement.having(Outcome.HELD)}
    for version, holds in held_versions(judgement):
        node = version.node
        if node.id not in assessment.manifest.gated:
            continue
        row = ObjectRow(
            kind="candidate",
            object_schema=ledger.quarantine_schema,
            object_name=node.name,
            unique_id=node.id,
            invocation_id=version.build.run.id,
        )
        failures = [hold for hold in holds if hold.reason == Reason.CHECK_FAILED]
        is_cause = any(hold.is_open for hold in failures) and not node.is_published
        stands = judgement.latest.get(node.id) is version and node.materialized != "ephemeral"
        if (
            (version in held or is_cause)
            and stands
            and version.build.status not in _LEFT_NOTHING_NEW
        ):
            yield row, ledger.engine.dialect.name(node.relation)
        for result in (hold.result for hold in failures if hold.result):
            measured = assessment.measured.get((result.node_id, result.run_id))
            if measured and measured.source:
                about = replace(row, check_id=result.node_id, invocation_id=result.run_id)
                yield replace(about, kind="evidence"), measured.source
