"""Whether a check that looks at a window of time has seen the rows of an earlier build."""

from seamgate.graph import Check
from seamgate.verdict.builds import DAWN, PASSING
from seamgate.verdict.facts import Result, Taint
from seamgate.verdict.removed import former_failures
from seamgate.verdict.results import Results
from seamgate.verdict.timeline import Timeline, Version

Reach = tuple[str | None, str | None]
"""How far back and how far forward, as in `Taint`."""


def last_tested(timeline: Timeline, results: Results, check_id: str, version: Version) -> Reach:
    """Where the last window before this version ended. A later one has to reach there, and to
    what the check failed on before its arguments were changed."""
    check = timeline.manifest.checks.get(check_id)
    failed = list(former_failures(timeline, check, version)) if check else []
    ids = [*(result.node_id for result in failed), check_id]
    earlier = [result for key in ids for result in timeline.results(key, DAWN, version.since)]
    passed = [result for result in earlier if result.status in PASSING][-1:]
    results.consulted.update(result.run_id for result in (*failed, *passed))
    end = (
        _time(timeline, passed[0], "compared_until")
        if check and passed and check.is_seamgate
        else None
    )
    reaches = [(end, end), *(offending(timeline, result) for result in failed)]
    times = [version.since, *(result.started_at for result in passed), *(r[0] for r in reaches)]
    newest = max((time for _, time in reaches if time), default=None)
    return min(str(time) for time in times if time is not None), newest


def offending(timeline: Timeline, result: Result | None) -> Reach:
    """The oldest is empty if it was not measured, so that no window reaches it."""
    if result is None or not timeline.totals(result):
        return "", None
    oldest = _time(timeline, result, "oldest_offending")
    return oldest, _time(timeline, result, "newest_offending") or oldest


def begins_in_time(timeline: Timeline, result: Result, taint: Taint) -> bool:
    start = _time(timeline, result, "compared_from")
    return bool(start) and _reaches(start, taint.oldest_offending)


def ends_too_soon(timeline: Timeline, check: Check, result: Result, taint: Taint) -> bool:
    """As a backfill's does. A longer `settle` only puts the interval off to a later run."""
    newest = taint.newest_offending
    if not newest or (taint.is_of_other(check) and not check.arguments.get("as_of")):
        return False
    end = _time(timeline, result, "compared_until")
    return end is not None and (end < newest if taint.is_untested else end <= newest)


def is_seen_with(taint: Taint, older: Taint) -> bool:
    """Whether each window that takes in the older one does this one too."""
    is_no_newer = (taint.newest_offending or "") <= (older.newest_offending or "")
    return is_no_newer and _reaches(older.oldest_offending, taint.oldest_offending)


def _reaches(start: str | None, oldest: str | None) -> bool:
    return oldest is None or (start is not None and start <= oldest)


def _time(timeline: Timeline, result: Result, name: str) -> str | None:
    time = timeline.totals(result).get(name)
    return None if time is None else str(time)
