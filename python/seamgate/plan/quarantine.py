"""Keep held candidates and their checks' evidence, which the next dbt run overwrites."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from seamgate.assess.assessment import Assessment
from seamgate.assess.hold_rows import held_versions
from seamgate.assess.measuring import Measured
from seamgate.commit.change import Change
from seamgate.commit.steps import CreateSchema, Step, Store
from seamgate.engines.base import Engine
from seamgate.errors import StatementError
from seamgate.ledger.rows import ObjectRow
from seamgate.plan.names import table_name
from seamgate.plan.offenders import offenders_first
from seamgate.relation import Relation
from seamgate.verdict.holds import Reason
from seamgate.verdict.judge import Outcome

_LEFT_NOTHING_NEW = ("skipped", "error", "began", "source", "deferred", "ephemeral")


class _Wanted(NamedTuple):
    row: ObjectRow
    """Named after its model for now."""
    source: str
    """The SQL that gives its rows."""
    candidate: Relation | None = None
    failures: Sequence[Measured] = ()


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
    every = {_subject(item.row): item for item in _wanted(assessment)}
    wanted = {key: item for key, item in every.items() if key not in kept and key not in failed}
    candidates = {item.candidate for item in wanted.values() if item.candidate}
    # No stamp has shown that what is beneath an unreadable view is what it was screened as.
    nodes = assessment.manifest.nodes
    sound = {nodes[key].relation for key, c in assessment.candidates.items() if not c.problem}
    found = {relation: assessment.standing[relation] for relation in candidates & sound}
    found |= engine.screened(engine.inspect(candidates - found.keys()))
    restricted = {relation for relation, standing in found.items() if standing.restriction}
    wanted = {key: item for key, item in wanted.items() if item.candidate not in restricted}
    counts = engine.counts((item.source for item in wanted.values()), at_most=cap + 1)
    steps: list[Step] = []
    rows = []
    for subject, (row, source, candidate, failures) in wanted.items():
        count = counts[source]
        if isinstance(count, StatementError):
            continue  # It is gone or unreadable, and the hold stands without it.
        query = f"select * from {source} as held limit {cap}"
        if count > cap and candidate in found:
            ordered = offenders_first(engine.dialect, source, found[candidate], failures, cap)
            query = ordered if ordered and _is_valid(engine, ordered) else query
        name = table_name(f"{row.kind[0]}{change.id}", row.object_name, change.header, subject)
        doing = f"Quarantining the {row.kind} of {row.object_name}"
        steps.append(Store(doing, ledger.at(row.object_schema, name), query, subject))
        rows.append(replace(row, object_name=name, row_count=min(count, cap), is_cut=count > cap))
    if steps:
        change.stage += [CreateSchema("Quarantining", ledger.database, ledger.quarantine_schema)]
    change.stage += steps
    change.rows += rows
    return rows


def _is_valid(engine: Engine, query: str) -> bool:
    """A check's keys are its inputs', which the candidate may not have."""
    [tried] = engine.driver.try_all([f"select * from ({query}) as tried limit 0"])
    return not isinstance(tried, StatementError)


def _subject(row: ObjectRow) -> str:
    return f"{row.kind} {row.check_id or row.unique_id} {row.invocation_id}"


def _wanted(assessment: Assessment) -> Iterator[_Wanted]:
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
        keys = ((hold.result.node_id, hold.result.run_id) for hold in failures if hold.result)
        measured = [assessment.measured[key] for key in keys if key in assessment.measured]
        if (
            (version in held or is_cause)
            and stands
            and version.build.status not in _LEFT_NOTHING_NEW
        ):
            yield _Wanted(row, ledger.engine.dialect.name(node.relation), node.relation, measured)
        for new in measured:
            if new.source:
                about = replace(row, check_id=new.row.check_id, invocation_id=new.row.invocation_id)
                yield _Wanted(replace(about, kind="evidence"), new.source)
