"""Look at the builds that wait to be published, as they stand in the warehouse."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from seamgate.assess.stamps import moved, stamp_queries, watched
from seamgate.engines.base import Engine
from seamgate.engines.standing import Found, Standing
from seamgate.errors import StatementError
from seamgate.graph import Node
from seamgate.ledger.reader import Ledger
from seamgate.ledger.views import ledger_views
from seamgate.relation import Relation
from seamgate.verdict.facts import Candidate, Stamp
from seamgate.verdict.judge import awaiting
from seamgate.verdict.timeline import Timeline, Version


def view_for(ledger: Ledger, node: Node) -> Relation:
    return ledger.at(str(node.policy.schema), node.relation.name)


class Sight(NamedTuple):
    candidates: dict[str, Candidate]
    standing: dict[Relation, Standing]
    """What is at each one's address, and at those that a promotion writes to."""
    moved: dict[str, Stamp]
    """By key. The rest goes by the journal's stamps, so look again if there are any."""


def inspect_candidates(
    ledger: Ledger, timeline: Timeline, unreadable: Mapping[Relation, str]
) -> Sight:
    """One statement has their counts and, unless the timeline has those already, their stamps."""
    engine, versions = ledger.engine, awaiting(timeline)
    standing, known = _standing(ledger, timeline, versions)
    problems = {v: _problem(ledger, v.node, standing, unreadable) for v in versions}
    fit = [version for version in versions if not problems[version]]
    counts = {v: query for v in fit if (query := _counting(engine, v, standing[v.node.relation]))}
    stamped = [] if timeline.history.standing else fit
    queries = stamp_queries(timeline, stamped)
    read = engine.stamps([*counts.values(), *queries.values()], known)
    candidates = {v.node.id: Candidate(problem=why) for v, why in problems.items() if why}
    for version in fit:
        relation = version.node.relation
        found, served = standing[relation], standing.get(view_for(ledger, version.node))
        candidate = Candidate(breakage=served.broken_by(found) if served else None)
        if version not in counts:
            candidate = replace(candidate, has_rows=found.has_rows is not False)
        elif isinstance(count := read[counts[version]], str):
            rows = int(count) if found.kind == "view" else None
            candidate = replace(candidate, has_rows=count != "0", rows=rows)
        elif isinstance(count, StatementError) and found.kind == "table":
            raise count
        else:
            candidate = Candidate(problem=f"{relation} cannot be read: {count}")
        candidates[version.node.id] = candidate
    readable = [version for version in stamped if not candidates[version.node.id].problem]
    return Sight(candidates, standing, moved(timeline, readable, queries, read))


def _standing(
    ledger: Ledger, timeline: Timeline, versions: Sequence[Version]
) -> tuple[dict[Relation, Standing], Found]:
    """As `Sight` has it; and all that is known, beneath the views too, but not screened."""
    built = [version.node.relation for version in versions]
    names = [view_for(ledger, version.node) for version in versions]
    ours = [
        *names,
        *ledger_views(ledger, (str(n.policy.schema) for n in timeline.manifest.published)),
    ]
    beneath = [part for version in versions for part in version.parts()]
    views = [p.node.relation for p in beneath if p.materialized == "view" and not p.node.is_source]
    # Only a table's stamp has an era, and these stamps are about to be read again.
    counted = {key for v in versions for key, stamp in watched(timeline, v).items() if stamp.era}
    tables = {p.node.relation for p in beneath if p.node.relation.key in counted}
    known = dict.fromkeys(tables.difference(built, ours), Standing("table", ()))
    known |= ledger.engine.inspect([*built, *ours, *views])

    def among(relations: Sequence[Relation]) -> dict[Relation, Standing]:
        return {relation: known[relation] for relation in relations if relation in known}

    return among(ours) | ledger.engine.screened(among(built), known, among(names)), known


def _problem(
    ledger: Ledger, node: Node, standing: Found, unreadable: Mapping[Relation, str]
) -> str | None:
    relation, view = node.relation, view_for(ledger, node)
    if relation not in standing:
        return f"{relation} is not in the warehouse"
    if relation in unreadable:
        verb = "read" if standing[relation].kind == "view" else "copied"
        return f"{relation} cannot be {verb}: {unreadable[relation]}"
    if why := unfit(ledger.engine, node, standing[relation]):
        return f"{relation} {why}"
    there = standing.get(view)
    # A table that is to be adopted was most likely built with the policy that the release keeps.
    if not there or (there.kind == "table" and standing[relation].is_restriction_kept):
        return None
    return there.restriction and f"{view} {there.restriction}"


def _counting(engine: Engine, version: Version, found: Standing) -> str | None:
    """A view is counted whole. A table is asked for one row, if nothing says that it has any."""
    is_counted = engine.capabilities.stamps_count_exactly and version.stamped_rows
    if is_counted or found.has_rows is not None:
        return None
    name = engine.dialect.name(version.node.relation)
    return engine.counting(name, at_most=None if found.kind == "view" else 1)


def unfit(engine: Engine, node: Node, found: Standing) -> str | None:
    """Why no release may be made of this candidate."""
    wanted = engine.pairs(node.grants)
    narrowed = {p.grantee for p in found.privileges if p.column and (p.action, p.grantee) in wanted}
    if roles := sorted(narrowed & found.withheld):
        return f"shows {', '.join(roles)} only some columns, and its `grants` would show them all"
    return (None if found.is_restriction_kept else found.restriction) or found.tie
