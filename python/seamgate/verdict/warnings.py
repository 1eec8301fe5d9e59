"""What people should know about a model, though it does not hold it."""

from collections.abc import Iterator, Mapping, Sequence

from seamgate.graph import Manifest, Node
from seamgate.verdict.builds import RESET
from seamgate.verdict.facts import Candidate
from seamgate.verdict.freshness import freshness_warning
from seamgate.verdict.holds import Reason
from seamgate.verdict.judge import Judgement, Outcome, Verdict
from seamgate.verdict.results import outcome_in_words
from seamgate.verdict.timeline import Version
from seamgate.verdict.walk import needs_first


def warnings(
    judgement: Judgement, changes: Mapping[str, Sequence[str]], candidates: Mapping[str, Candidate]
) -> dict[str, list[str]]:
    """For each published model. Those of unpublished ancestors count as its own.

    `changes` has each node's changed declarations, in words.
    """
    behind: dict[Version, dict[str, None]] = {}

    def gathered(version: Version) -> dict[str, None]:
        for needed in needs_first(version, _unpublished_inputs, behind):
            found = dict.fromkeys([*_own(judgement, needed), *changes.get(needed.node.id, ())])
            for read in _unpublished_inputs(needed):
                found |= behind[read]
            behind[needed] = found
        return behind[version]

    outcomes = {verdict.node.id: verdict.outcome for verdict in judgement.verdicts}
    found = {}
    for verdict in judgement.verdicts:
        is_judged = verdict.outcome in (Outcome.PUBLISHED, Outcome.HELD)
        is_served = verdict.version.build.key not in judgement.assessor.timeline.history.withdrawn
        is_tested = verdict.is_touched and verdict.outcome == Outcome.UNCHANGED
        is_news = is_judged or (is_tested and is_served)
        found[verdict.node.id] = [
            *(gathered(verdict.version) if is_news else changes.get(verdict.node.id, ())),
            *_of_outcome(judgement, verdict, outcomes, candidates.get(verdict.node.id)),
        ]
    return found


def _unpublished_inputs(version: Version) -> list[Version]:
    return [read for read in version.inputs if not read.node.is_published]


def _own(judgement: Judgement, version: Version) -> Iterator[str]:
    assessor = judgement.assessor
    for check in assessor.timeline.manifest.guarding[version.node.id]:
        if check.missing_refs and not check.is_required:
            yield f"{check.label} was disabled by dbt, over {' and '.join(check.missing_refs)}"
        result = assessor.results.counting(check, version)
        if result and result.status == "warn":
            yield f"{check.label} {outcome_in_words(result)}"
        totals = result and assessor.timeline.totals(result)
        if caveat := totals and check.kind.caveat(totals):
            yield f"{check.label} {caveat}"
    if late := freshness_warning(assessor.timeline.history, version):
        yield late
    is_built_on = version.node.keeps_rows and version.build.status != RESET
    earlier = assessor.timeline.previous(version) if is_built_on else None
    if version.is_rewritten or (earlier and earlier.is_rewritten):
        yield f"something other than this target's dbt builds has written to {version.node.name}"
    for hold in assessor.holds(version):
        for override in () if hold.is_open else assessor.timeline.history.overrides:
            if override.id == hold.override_id:
                yield (
                    f"{version.node.name}: {hold.message}; "
                    f"overridden by {override.author}: {override.reason}"
                )


def _of_outcome(
    judgement: Judgement,
    verdict: Verdict,
    outcomes: Mapping[str, Outcome],
    candidate: Candidate | None,
) -> Iterator[str]:
    assessor, version = judgement.assessor, verdict.version
    if verdict.outcome == Outcome.UNCHANGED and assessor.settled_at(version):
        for hold in assessor.open(version):
            if hold.reason == Reason.ROLLED_BACK:
                yield "its newest build was rolled back, and is not published again"
            elif version.build.key not in assessor.timeline.history.withdrawn:
                yield f"since this build was published: {hold.message}"
    is_served = verdict.node.id in assessor.timeline.history.serves_rows
    if version.meant_for and (verdict.is_touched or not is_served):
        yield f"its newest build was made for {version.meant_for}, so build it again"
    if verdict.outcome == Outcome.PUBLISHED:
        members = verdict.group.members
        if old := [node.name for node in members if outcomes[node.id] == Outcome.UNCHANGED]:
            yield f"{', '.join(old)}, of its group, was not rebuilt with it"
        yield from _of_held_parents(assessor.timeline.manifest, verdict.node, outcomes)
        served_rows = assessor.timeline.history.serves_rows.get(verdict.node.id)
        if (
            candidate
            and served_rows
            and not (candidate.has_rows or verdict.node.policy.allow_empty)
        ):
            yield "it is empty now"


def _of_held_parents(
    manifest: Manifest, node: Node, outcomes: Mapping[str, Outcome]
) -> Iterator[str]:
    """A lookup has read its parent's candidate, and readers join what is served of it."""
    lookups = (check for check in manifest.guarding[node.id] if check.kind.is_lookup)
    for key in dict.fromkeys(key for check in lookups for key in check.reads):
        if outcomes.get(key) == Outcome.HELD:
            yield (
                f"its rows refer to {manifest.nodes[key].name}, which is held, so readers may find "
                "no match for the new ones; one seamgate_group would publish the two together"
            )
