"""What `dbt source freshness` says of one run's reading of a source."""

from bisect import bisect_right
from operator import attrgetter

from seamgate.durations import describe_duration
from seamgate.graph import Node
from seamgate.verdict.builds import SOURCE
from seamgate.verdict.facts import Freshness, History
from seamgate.verdict.holds import Hold, Reason
from seamgate.verdict.timeline import Version


def freshness_subject(source: Node) -> str:
    return f"the freshness of {source.name}"


def stale_hold(history: History, version: Version) -> Hold | None:
    """It has no cause, as old rows are not wrong rows: an incremental model does not carry it."""
    found = _speaking(history, version)
    if found is None or not found.is_error:
        return None
    message, subject = _in_words(version.node, found), freshness_subject(version.node)
    return Hold(Reason.SOURCE_STALE, message, subject, found_at=found.at)


def freshness_warning(history: History, version: Version) -> str | None:
    """Of a result that only warns, or of an error that came after the reading."""
    if stale_hold(history, version):
        return None
    found = (*history.freshness.get(version.node.id, ())[-1:], _speaking(history, version))
    return next((_in_words(version.node, f) for f in found if f and f.status != "pass"), None)


def _speaking(history: History, version: Version) -> Freshness | None:
    """The last result before the reading; or the next, if that is known to be of the same rows."""
    results = history.freshness.get(version.node.id, ()) if version.build.status == SOURCE else ()
    place = bisect_right(results, version.since, key=attrgetter("at"))
    if not place:
        return None
    before = results[place - 1]
    for after in results[place:] if before.status != "pass" else ():
        if after.loaded_at is None:
            continue
        # A row from before the last result, which that did not see, was not loaded when it says.
        was_loaded = after.loaded_at <= version.since and (
            before.at < after.loaded_at or before.age is None or before.loaded_at == after.loaded_at
        )
        if not was_loaded:
            break
        if not after.is_error:
            return after
    return before


def _in_words(source: Node, found: Freshness) -> str:
    when = f"at {found.at:%Y-%m-%d %H:%M} UTC"
    if found.age is None:
        return f"`dbt source freshness` could not check {source.name} {when}: its log says why"
    if found.loaded_at is None:
        return f"{source.name} was stale {when}, as dbt found no rows"
    limit = f", past its limit of {describe_duration(found.limit)}" if found.limit else ""
    state = "stale" if found.is_error else "late"
    return f"{source.name} was {state} {when}, at {describe_duration(found.age)} old{limit}"
