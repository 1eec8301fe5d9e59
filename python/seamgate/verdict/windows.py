"""Whether a check that looks at a window of time has seen the rows of an earlier build."""

from seamgate.graph import Check
from seamgate.verdict.builds import DAWN, PASSING
from seamgate.verdict.facts import Result, Taint
from seamgate.verdict.removed import former_failures
from seamgate.verdict.results import Results
from seamgate.verdict.timeline import Timeline, Version


def last_tested(timeline: Timeline, results: Results, check_id: str, version: Version) -> str:
    """Where the last window before this version ended. A later one has to reach back to there,
    and to what the check failed on before its arguments were changed."""
    check = timeline.manifest.checks.get(check_id)
    failed = list(former_failures(timeline, check, version)) if check else []
    ids = [*(result.node_id for result in failed), check_id]
    earlier = [result for key in ids for result in timeline.results(key, DAWN, version.since)]
    passed = [result for result in earlier if result.status in PASSING][-1:]
    results.consulted.update(result.run_id for result in (*failed, *passed))
    times: list[object] = [version.since, *(result.started_at for result in passed)]
    if check and passed:
        times.append(check.kind.window_end(check.arguments, timeline.totals(passed[0]), 0.5))
    times += (oldest_offending(timeline, result) for result in failed)
    return min(str(time) for time in times if time is not None)


def oldest_offending(timeline: Timeline, result: Result | None) -> str | None:
    """Empty if it was not measured, so that no window reaches it."""
    totals = timeline.totals(result) if result else {}
    oldest = totals.get("oldest_offending") if totals else ""
    return None if oldest is None else str(oldest)


def takes_in(timeline: Timeline, check: Check, result: Result, taint: Taint) -> bool:
    totals, oldest = timeline.totals(result), taint.oldest_offending
    start, end = totals.get("compared_from"), check.kind.window_end(check.arguments, totals, -0.5)
    is_earlier = end and oldest and end < oldest and not taint.is_untested
    return bool(start) and _reaches(str(start), oldest) and not is_earlier


def is_seen_with(taint: Taint, older: Taint) -> bool:
    """Whether each window that takes in the older one does this one too. It may end too soon."""
    if taint.is_untested or not (taint.oldest_offending and older.oldest_offending):
        return _reaches(older.oldest_offending, taint.oldest_offending)
    return older.oldest_offending == taint.oldest_offending


def _reaches(start: str | None, oldest: str | None) -> bool:
    return oldest is None or (start is not None and start <= oldest)
