"""How much of the journal later verdicts need, so that they don't slow down as it grows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from seamgate.verdict.builds import may_be_running, rival
from seamgate.verdict.facts import BuildKey, Taint
from seamgate.verdict.judge import Judgement


@dataclass(frozen=True)
class Horizon:
    seen_until: datetime
    runs: frozenset[str]
    """Of the runs before `seen_until`, those that can still decide anything."""
    carried: Mapping[BuildKey, Sequence[Taint]]
    """The held rows that builds have kept, if any, so that those before them are not needed."""


def horizon(judgement: Judgement) -> Horizon | None:
    """None while a run may be going: what it has read is not known yet."""
    assessor = judgement.assessor
    timeline = assessor.timeline
    history, manifest = timeline.history, timeline.manifest
    if any(may_be_running(run, history.now) for run in history.runs):
        return None
    for node in manifest.nodes.values():
        if not node.is_source:
            standing = timeline.standing(node)
            assessor.holds(timeline.latest(node))
            if assessor.holds(standing) and standing.keeps_rows:
                timeline.previous(standing)  # The next build will ask what this one wrote.
            elif standing.build.status == "ephemeral":  # Its table may come into use again.
                idle = timeline.previous(standing)
                if idle and idle.keeps_rows:
                    assessor.holds(idle)
            assessor.carried.taints(standing)
    builds = timeline.consulted | {attempts[-1] for attempts in timeline.attempts.values()}
    runs = {build.run.id for build in builds} | assessor.results.consulted
    for build in builds:
        # The build that ended a version, and any that overlapped with that one.
        later = build.next
        while later and (later is build.next or later.result.started_at == build.until):
            runs.add(later.run.id)
            later = later.next
        runs.update(skipped.run.id for skipped in build.skipped.values())
        runs.update([other.run.id] if (other := rival(build)) else ())
    for check in manifest.checks.values():
        # Its last result tells a test that has gone stale from one that never ran.
        runs.update(result.run_id for result in assessor.results.last(check))
        if check.valid_for:
            runs.update(r.run_id for r in timeline.results(check.id, history.now - check.valid_for))
    for node in manifest.nodes.values():
        timeline.sightings.last(node.relation.key)
    runs |= timeline.sightings.consulted
    needed = frozenset(runs & timeline.runs.keys())
    return Horizon(history.now, needed, assessor.carried.findings())
