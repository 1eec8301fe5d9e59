"""How much of the journal later verdicts need, so that they don't slow down as it grows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from seamgate.verdict.facts import BuildKey, Run, Taint
from seamgate.verdict.judge import Judgement

LONGEST_RUN = timedelta(hours=24)
"""An unfinished run that began longer ago is taken to be dead."""


@dataclass(frozen=True)
class Horizon:
    seen_until: datetime
    runs: frozenset[str]
    """Of the runs before `seen_until`, those that can still decide anything."""
    carried: Mapping[BuildKey, Sequence[Taint]]
    """The held rows that builds have kept, if any, so that those before them are not needed."""


def may_be_running(run: Run, now: datetime) -> bool:
    return run.ended_at is None and now - run.began_at < LONGEST_RUN


def horizon(judgement: Judgement) -> Horizon | None:
    """None while a run may be going: what it has read is not known yet."""
    assessor = judgement.assessor
    timeline = assessor.timeline
    history, manifest = timeline.history, timeline.manifest
    if any(may_be_running(run, history.now) for run in history.runs):
        return None
    for node in manifest.nodes.values():
        if not node.is_source:
            assessor.holds(timeline.standing(node))
            assessor.holds(timeline.latest(node))
            assessor.carried.taints(timeline.standing(node))
    builds = timeline.consulted | {attempts[-1] for attempts in timeline.attempts.values()}
    runs = {build.run.id for build in builds} | assessor.results.consulted
    for build in builds:
        # The build that ended a version, and any that overlapped with that one.
        later = build.next
        while later and (later is build.next or later.result.started_at == build.until):
            runs.add(later.run.id)
            later = later.next
    for check in manifest.checks.values():
        if check.valid_for:
            runs.update(r.run_id for r in timeline.results(check.id, history.now - check.valid_for))
    needed = frozenset(runs & timeline.runs.keys())
    return Horizon(history.now, needed, assessor.carried.findings())
