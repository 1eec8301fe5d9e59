"""Look at the builds that wait to be published, as they stand in the warehouse."""

from collections.abc import Mapping

from seamgate.engines.base import Kind
from seamgate.errors import StatementError
from seamgate.graph import Node
from seamgate.ledger.reader import Ledger
from seamgate.relation import Relation
from seamgate.verdict.builds import UNFINISHED
from seamgate.verdict.facts import Candidate
from seamgate.verdict.horizon import may_be_running
from seamgate.verdict.judge import awaiting
from seamgate.verdict.timeline import Timeline, Version


def view_for(ledger: Ledger, node: Node) -> Relation:
    return ledger.at(str(node.policy.schema), node.relation.name)


def inspect_candidates(
    ledger: Ledger, timeline: Timeline, unreadable: Mapping[Relation, str]
) -> tuple[dict[str, Candidate], dict[Relation, Kind]]:
    """Each one's state; and what stands at its address and at its view's."""
    versions = awaiting(timeline)
    nodes = [version.node for version in versions]
    kinds = ledger.engine.kinds(
        [*(n.relation for n in nodes), *(view_for(ledger, n) for n in nodes)]
    )
    candidates = {}
    for version in versions:
        relation = version.node.relation
        if relation not in kinds:
            candidate = Candidate(problem=f"{relation} is not in the warehouse")
        elif relation in unreadable:
            candidate = Candidate(problem=f"{relation} cannot be read: {unreadable[relation]}")
        else:
            candidate = _inspect(ledger, timeline, version, kinds)
        candidates[version.node.id] = candidate
    return candidates, kinds


def _inspect(
    ledger: Ledger, timeline: Timeline, version: Version, kinds: Mapping[Relation, Kind]
) -> Candidate:
    engine, node = ledger.engine, version.node
    try:
        has_rows = bool(engine.count(engine.dialect.name(node.relation), at_most=1))
    except StatementError as error:
        if kinds[node.relation] == "table":
            raise
        engine.now()  # If it is the connection that failed, the view is not to blame.
        return Candidate(problem=f"{node.relation} cannot be read: {error}")
    view = view_for(ledger, node)
    for table in (node.relation, view):
        if kinds.get(table) == "table" and (why := engine.why_unservable(table)):
            return Candidate(problem=f"{table} {why}")
    dependents = engine.dependents_broken_by(view, node.relation) if view in kinds else ()
    rewritten = is_rewritten(ledger, timeline, version)
    return Candidate(has_rows, dependents=dependents, is_rewritten=rewritten)


def is_rewritten(ledger: Ledger, timeline: Timeline, version: Version) -> bool:
    live = [timeline.manifest.nodes[key] for key in sorted(version.live_nodes())]
    engine, runs = ledger.engine, ledger.at(ledger.schema, "runs")
    return any(
        engine.is_rewritten(read.relation, timeline.standing(read).build.result.completed_at, runs)
        for read in live
        if read.materialized not in ("source", "ephemeral") and _has_rival(timeline, read)
    )


def _has_rival(timeline: Timeline, node: Node) -> bool:
    """Whether a run that may still be going has selected it, and so may write to it any time."""
    return any(
        build.status == UNFINISHED and may_be_running(build.run, timeline.history.now)
        for build in timeline.attempts[node.id]
    )
