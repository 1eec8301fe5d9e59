"""What a hold on one build leaves in the table, for later builds to clear."""

from seamgate.checks.finding import is_within
from seamgate.checks.interface import Coverage
from seamgate.graph import Check
from seamgate.verdict.builds import DAWN, PREDATING
from seamgate.verdict.facts import Result, Taint
from seamgate.verdict.holds import Cause, Hold, Reason
from seamgate.verdict.removed import former_failures, kin
from seamgate.verdict.results import Results
from seamgate.verdict.timeline import Timeline, Version
from seamgate.verdict.windows import last_tested, offending


def checks_of(timeline: Timeline, of: Taint | Hold, version: Version) -> list[Check]:
    """The model's check that it is about, or those that may have taken its place."""
    checks = kin(timeline.manifest.guarding[version.node.id], of.subject)
    return [check for check in checks if check.id == of.check_id] or checks


def taint_of(timeline: Timeline, results: Results, version: Version, hold: Hold) -> Taint | None:
    """None if the check looks only at a build's inputs, and has nothing against this one's."""
    if not hold.cause:
        return Taint(hold.message)
    began = f"{version.build.run.began_at:%Y-%m-%d %H:%M} UTC"
    when = "before the journal" if version.build.status == PREDATING else began
    is_untested = Cause.BAD_ROWS not in hold.cause
    build = "an untested build" if is_untested else "a held build"
    message = f"it still has the rows of {build} ({when}): {hold.message}"
    if hold.check_id is None:
        return Taint(message, is_untested=is_untested)
    check = timeline.manifest.checks.get(hold.check_id)
    # Once somebody has written to the table, the hold has no result, but its failure stays.
    ran = timeline.results(hold.check_id, version.build.run.began_at, version.until)
    failed = next((r for r in (hold.result, *ran[::-1]) if r and r.status == "fail"), None)
    oldest, newest = offending(timeline, failed)
    if is_untested:
        oldest, newest = last_tested(timeline, results, hold.check_id, version)

    checks, failures = checks_of(timeline, hold, version), [failed] if failed else []
    is_explained = failed is not None and failed is hold.result
    if check and hold.reason == Reason.NOT_TESTED:
        failures += former_failures(timeline, check, version)
        results.consulted.update(result.run_id for result in failures)
        is_explained = _is_newer(timeline, results, check, version)
    spoils = any(_spoils(timeline, one, result) for one in checks for result in failures)
    is_of_inputs = {one.coverage(version.node.id) for one in checks} == {Coverage.INPUTS}
    if is_of_inputs and is_explained and not spoils:
        return None

    fingerprint = hold.result.fingerprint if hold.result else check.fingerprint if check else None
    about = (hold.subject, hold.check_id, fingerprint)
    question = failed.details.question if failed and check and check.may_be_window else None
    return Taint(message, *about, oldest, is_untested, None, question, spoils, newest)


def _is_newer(timeline: Timeline, results: Results, check: Check, version: Version) -> bool:
    """The version was tested, and the check had never run as it is declared now."""
    key, earlier = version.node.id, timeline.results(check.id, DAWN, version.until)
    own = [result for result in earlier if (result.fingerprint or "") == check.fingerprint][-1:]
    ids = [*(other.id for other in timeline.manifest.guarding[key]), *timeline.lost.get(key, ())]
    tests = [r for other in ids for r in timeline.results(other, version.since, version.until)[:1]]
    results.consulted.update(result.run_id for result in (*own, *tests))
    return not (own or check.missing_refs) and (bool(tests) or version.build.run.command == "build")


def _spoils(timeline: Timeline, check: Check, result: Result) -> bool:
    """By what was measured then, and what is declared now. An edit that goes with mended SQL
    does nothing for the rows that the old SQL wrote."""
    totals, limit = timeline.totals(result), str(check.config.get("error_if"))
    if is_within(limit, result.failures, totals):
        return False
    return check.kind.spoils_rows(check.arguments, totals)
