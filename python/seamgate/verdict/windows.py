"""Whether a check that looks at a window of time has seen the rows of an earlier build."""

from collections.abc import Iterable, Sequence
from typing import Any

from seamgate.checks.intervals import reaching
from seamgate.graph import Check
from seamgate.verdict.builds import PASSING
from seamgate.verdict.facts import Result, Taint
from seamgate.verdict.timeline import Timeline

Reach = tuple[str | None, str | None]
"""How far back and how far forward, as in `Taint`."""


def offending(timeline: Timeline, failures: Sequence[Result]) -> Reach:
    """The oldest is empty if it was not measured, so that no window reaches it."""
    if not (failures and all(map(timeline.totals, failures))):
        return "", None
    names = ("oldest_offending", "newest_offending")
    times = [
        time for one in failures for name in names if (time := total_time(timeline, one, name))
    ]
    return min(times, default=None), max(times, default=None)


def unanswered(timeline: Timeline, results: Sequence[Result], has_window: bool) -> list[Result]:
    """Among one check's results: the failures of intervals that no later one has judged again."""
    left: list[Result] = []
    for result in (result for result in results if result.status != "error"):
        asked = result.details.question
        left = [failed for failed in left if not asked or failed.details.question != asked]
        if result.status in PASSING:
            left = [failed for failed in left if not _takes_in(timeline, result, failed)]
        elif has_window or total_time(timeline, result, "oldest_offending"):
            left.append(result)
    return left


def _takes_in(timeline: Timeline, passed: Result, failed: Result) -> bool:
    oldest, newest = offending(timeline, [failed])
    start, end = (total_time(timeline, passed, f"compared_{edge}") for edge in ("from", "until"))
    return bool(end and newest and end > newest) and (start is None or _reaches(start, oldest))


def begins_in_time(timeline: Timeline, result: Result, taint: Taint) -> bool:
    start = total_time(timeline, result, "compared_from")
    return bool(start) and _reaches(start, taint.oldest_offending)


def doubt_of_wide(timeline: Timeline, passed: Result, taint: Taint) -> str | None:
    """Why a pass over a longer window than the declared one may not speak for these rows."""
    totals = timeline.totals(passed)
    if totals.get("failures"):  # A threshold that is a share grows with the window.
        return "it has to find no failure at all"
    # Both sides lack a day that never landed, once the source has let it go.
    start = total_time(timeline, passed, "oldest_in_source")
    if "oldest_in_source" in totals and not _reaches(start, taint.oldest_offending or None):
        return "the source has nothing for their oldest interval"
    return None


def ends_too_soon(timeline: Timeline, check: Check, result: Result, taint: Taint) -> bool:
    """As a backfill's does. A longer `settle` only puts the interval off to a later run."""
    newest = taint.newest_offending
    if not newest or (taint.is_of_other(check) and not check.arguments.get("as_of")):
        return False
    end = total_time(timeline, result, "compared_until")
    return end is not None and (end < newest if taint.is_untested else end <= newest)


def widened(
    timeline: Timeline, check: Check, passed: Result, taints: Iterable[Taint]
) -> dict[str, Any]:
    """The arguments with which a pass would have reached back to these, if it fell short."""
    start, end = (total_time(timeline, passed, f"compared_{edge}") for edge in ("from", "until"))
    oldest = min(filter(None, (taint.oldest_offending for taint in taints)), default=None)
    is_short = start and end and oldest and oldest < start
    return reaching(check.arguments, str(oldest), str(end)) if is_short else {}


def is_seen_with(taint: Taint, older: Taint) -> bool:
    """Whether each window that takes in the older one does this one too."""
    is_no_newer = (taint.newest_offending or "") <= (older.newest_offending or "")
    return is_no_newer and _reaches(older.oldest_offending, taint.oldest_offending)


def _reaches(start: str | None, oldest: str | None) -> bool:
    return oldest is None or (start is not None and start <= oldest)


def total_time(timeline: Timeline, result: Result, name: str) -> str | None:
    time = timeline.totals(result).get(name)
    return None if time is None else str(time)
