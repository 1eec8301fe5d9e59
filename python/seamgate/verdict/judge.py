"""Decide, for each published model, whether it is published, held, unchanged or superseded."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from seamgate.graph import Node
from seamgate.verdict.assessor import Assessor
from seamgate.verdict.build_holds import broken_build, candidate_hold
from seamgate.verdict.builds import PREDATING, RESET, UNFINISHED, Build, may_be_running, rival
from seamgate.verdict.facts import Candidate, Run
from seamgate.verdict.groups import Group, groups
from seamgate.verdict.holds import Cause, Hold, Reason, Retest
from seamgate.verdict.timeline import Timeline, Version


class Outcome(StrEnum):
    PUBLISHED = auto()
    HELD = auto()
    UNCHANGED = auto()
    SUPERSEDED = auto()
    WAITING = auto()
    """It passed, but a reader kept its view, or that of a model that it goes with."""


@dataclass(frozen=True, slots=True)
class Verdict:
    version: Version
    outcome: Outcome
    holds: list[Hold]
    """The open ones. Empty unless it is held."""
    group: Group
    is_touched: bool
    """Whether the judged run built, skipped or tested it."""

    @property
    def node(self) -> Node:
        return self.version.node


@dataclass(frozen=True)
class Judgement:
    verdicts: list[Verdict]
    """Of the published models, parents first."""
    latest: Mapping[str, Version]
    """Every model's newest attempt, unless a later run has begun on it."""
    assessor: Assessor

    def having(self, outcome: Outcome) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.outcome == outcome]

    @property
    def published(self) -> list[Version]:
        return [verdict.version for verdict in self.having(Outcome.PUBLISHED)]

    def retests(self) -> list[Retest]:
        """The tests to run again before this judgement is acted on."""
        manifest = self.assessor.timeline.manifest
        verdicts = self.having(Outcome.HELD) + self.having(Outcome.PUBLISHED)
        judged = [verdict.version for verdict in verdicts]
        # A member of a group can hold the others without having a new build itself.
        holds = (hold for verdict in verdicts for hold in verdict.holds)
        judged += [h.upstream for h in holds if h.reason == Reason.GROUP_HELD and h.upstream]
        return self.assessor.retests(v for v in judged if not broken_build(manifest, v))


def awaiting(timeline: Timeline) -> list[Version]:
    """The whole builds that are not published yet. `judge` needs their candidates."""
    latest = (timeline.latest(node) for node in timeline.manifest.published)
    return [v for v in latest if _is_new(timeline, v) and not broken_build(timeline.manifest, v)]


def judge(
    timeline: Timeline, run_ids: Collection[str], candidates: Mapping[str, Candidate]
) -> Judgement:
    """Judge the newest of `run_ids`. The others are earlier steps of the same job."""
    manifest = timeline.manifest
    runs = [timeline.runs[run_id] for run_id in run_ids]
    latest = {key: timeline.latest(n) for key, n in manifest.nodes.items() if not n.is_source}
    newest = max(runs, key=lambda run: run.began_at)
    overtaken = {key for key in latest if _is_overtaken(timeline, key, newest)}
    overtaken |= {key for key in latest if _is_being_rewritten(timeline, latest[key])}

    group_of = groups(manifest)
    superseded: set[str] = set()
    due: dict[Group, list[Version]] = {}
    for group in dict.fromkeys(group_of.values()):
        versions = [latest[node.id] for node in group.members]
        new = [version for version in versions if _is_new(timeline, version)]
        parts = (part for v in versions for part in (v.parts() if v in new else [v]))
        if overtaken and any(part.node.id in overtaken for part in parts):
            superseded.update(node.id for node in group.members)
        elif any(_was_attempted(timeline, version) for version in new):
            due[group] = new

    assessor = Assessor(timeline, _candidate_holds(timeline, due, candidates))
    _hold_groups(assessor, latest, due)

    passed = [v for versions in due.values() for v in versions if not assessor.open(v)]
    waiting = _waiting(passed, group_of, candidates)

    verdicts = []
    for node in manifest.published:
        version, group = latest[node.id], group_of[node.id]
        holds = assessor.open(version) if version in due.get(group, ()) else None
        if holds is None:
            outcome = Outcome.SUPERSEDED if node.id in superseded else Outcome.UNCHANGED
        elif version in waiting:
            outcome = Outcome.WAITING
        else:
            outcome = Outcome.HELD if holds else Outcome.PUBLISHED
        ids = [node.id, *(check.id for check in manifest.guarding[node.id])]
        is_touched = any(key in run.results for run in runs for key in ids)
        verdicts.append(Verdict(version, outcome, holds or [], group, is_touched))
    left = overtaken | superseded
    return Judgement(verdicts, {k: v for k, v in latest.items() if k not in left}, assessor)


def _is_new(timeline: Timeline, version: Version) -> bool:
    is_ours = version.build.status != RESET and not version.meant_for
    return is_ours and version.build.key not in timeline.history.published


def _was_attempted(timeline: Timeline, version: Version) -> bool:
    """A build from before the journal is judged once it has been tested."""
    checks = timeline.manifest.guarding[version.node.id]
    return version.build.status != PREDATING or any(timeline.results(c.id) for c in checks)


def _is_overtaken(timeline: Timeline, node_id: str, run: Run) -> bool:
    """Whether a later run made the newest attempt, or may yet replace it."""
    attempts = timeline.attempts[node_id]
    for build in reversed(attempts):
        if build.result.completed_at < run.began_at:
            break
        is_later = build.run.began_at > run.began_at and build.status != RESET
        if is_later and (build is attempts[-1] or build.status == UNFINISHED):
            return True
    return False


def _is_being_rewritten(timeline: Timeline, version: Version) -> bool:
    """Whether an earlier run, which may still be going, has written over the newest build."""
    other = rival(version.build) if version.is_rewritten else None
    return other is not None and may_be_running(other.run, timeline.history.now)


def _waiting(
    passed: Sequence[Version], group_of: Mapping[str, Group], candidates: Mapping[str, Candidate]
) -> set[Version]:
    """Those whose views are busy, with their groups and all that was built from them."""
    waiting = {v for v in passed if candidates.get(v.node.id, Candidate()).is_busy}
    count = 0
    while len(waiting) > count:
        count, groups = len(waiting), {group_of[version.node.id] for version in waiting}
        waiting |= {
            version
            for version in passed
            if group_of[version.node.id] in groups or not waiting.isdisjoint(version.lineage())
        }
    return waiting


def _candidate_holds(
    timeline: Timeline, due: Mapping[Group, list[Version]], candidates: Mapping[str, Candidate]
) -> dict[Build, list[Hold]]:
    serves_rows = timeline.history.serves_rows
    found: dict[Build, list[Hold]] = {}
    for group, versions in due.items():
        seen = {v: candidates[v.node.id] for v in versions if v.node.id in candidates}
        has_rows = {node.id: serves_rows.get(node.id, False) for node in group.members}
        has_rows |= {version.node.id: candidate.has_rows for version, candidate in seen.items()}
        for version, candidate in seen.items():
            node = version.node
            found[version.build] = list(filter(None, [candidate_hold(candidate)]))
            would_empty = serves_rows.get(node.id) and not node.policy.allow_empty
            if not candidate.problem and would_empty and not any(has_rows.values()):
                what = "it is" if len(group.members) == 1 else "its whole group is"
                message = f"{what} empty, and what is served is not"
                found[version.build].append(Hold(Reason.EMPTY_OUTPUT, message, "", Cause.BAD_ROWS))
    return found


def _hold_groups(
    assessor: Assessor, latest: Mapping[str, Version], due: Mapping[Group, list[Version]]
) -> None:
    """Holding a group holds what was built from it, which may hold another group."""
    while True:
        added: dict[Version, Hold] = {}
        for group, versions in due.items():
            if hold := _group_hold(assessor, latest, group, versions):
                added |= {version: hold for version in versions if not assessor.open(version)}
        if not added:
            return
        assessor.hold_for_groups(added)


def _group_hold(
    assessor: Assessor, latest: Mapping[str, Version], group: Group, due: list[Version]
) -> Hold | None:
    members = [latest[node.id] for node in group.members]
    if first := next(_culprits(assessor, latest, members, due), None):
        culprit, how = first
        message = f"{culprit.node.name}, {how}of its group {group.name}, is held"
        return Hold(Reason.GROUP_HELD, message, culprit.node.id, upstream=culprit, is_final=True)
    if behind := next((m.node for m in members if m.build.status == RESET), None):
        message = f"{behind.name}, of its group {group.name}, was reset and not rebuilt"
        return Hold(Reason.GROUP_HELD, message, behind.id, is_final=True)
    return None


def _culprits(
    assessor: Assessor, latest: Mapping[str, Version], members: list[Version], due: list[Version]
) -> Iterator[tuple[Version, str]]:
    for member in members:
        if (member in due or assessor.settled_at(member)) and assessor.open(member):
            yield member, ""
    # An orchestrator does not start what dbt would skip, so the journal has no attempt at it.
    timeline = assessor.timeline
    for member in (member for member in members if member not in due):
        since = member.build.result.completed_at
        for key in sorted(timeline.manifest.ancestors(*member.node.parents)):
            node = timeline.manifest.nodes[key]
            for above in timeline.as_tested(node, since) if node.is_source else [latest[key]]:
                failures = (hold for hold in assessor.open(above) if Cause.FAILURE in hold.cause)
                if any(max(h.found_at, above.build.result.completed_at) > since for h in failures):
                    yield above, f"which feeds {member.node.name} "
