"""Whether a check that looks at a window of time has seen the rows of an earlier build."""

from seamgate.graph import Check
from seamgate.verdict.builds import DAWN, PASSING
from seamgate.verdict.facts import Result, Taint
from seamgate.verdict.removed import failed_forms
from seamgate.verdict.results import Results
from seamgate.verdict.timeline import Timeline, Version


def last_tested(timeline: Timeline, results: Results, check_id: str, version: Version) -> str:
    """Where the last window before this version ended. A later one has to reach back to there."""
    check = timeline.manifest.checks.get(check_id)
    ids = [*(failed_forms(timeline, check, version) if check else ()), check_id]
    earlier = [result for key in ids for result in timeline.results(key, DAWN, version.since)]
    last = next((result for result in reversed(earlier) if result.status in PASSING), None)
    if last is None:
        return str(version.since)
    results.consulted.add(last.run_id)
    end = check and check.kind.window_end(check.arguments, timeline.totals(last), 0.5)
    return min(end, str(last.started_at)) if end else str(last.started_at)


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
