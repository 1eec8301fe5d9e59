"""Follow the checks that held a node, so that deleting one is no way back to green."""

from collections.abc import Mapping, Sequence

from seamgate.graph import Check
from seamgate.verdict.freshness import freshness_subject
from seamgate.verdict.holds import Hold, Reason
from seamgate.verdict.timeline import Timeline, Version

_BY_A_CHECK = (Reason.CHECK_FAILED, Reason.NOT_TESTED, Reason.CHECK_REMOVED)


def kin(checks: Sequence[Check], subject: str) -> list[Check]:
    return [check for check in checks if check.is_known_as(subject)]


def removed_holds(timeline: Timeline, version: Version) -> list[Hold]:
    checks = timeline.manifest.guarding[version.node.id]
    has_freshness = version.node.id in timeline.history.freshness
    return [
        Hold(Reason.CHECK_REMOVED, f"{subject} held it, and is now gone or disabled", subject)
        for subject, count in timeline.history.open_checks.get(version.node.id, {}).items()
        if len(kin(checks, subject)) < count
        and not (has_freshness and subject == freshness_subject(version.node))
    ]


def open_checks(
    checks: Sequence[Check], before: Mapping[str, int], holds: Sequence[Hold], *, was_checked: bool
) -> dict[str, int]:
    """The checks that hold a node now. A build that could not be checked settles none."""
    found = {} if was_checked else dict(before)
    for hold in holds:
        if hold.is_open and hold.reason in _BY_A_CHECK and hold.subject:
            is_removal = hold.reason == Reason.CHECK_REMOVED
            count = before[hold.subject] if is_removal else len(kin(checks, hold.subject))
            found[hold.subject] = max(count, found.get(hold.subject, 0))
        elif hold.is_open and hold.reason == Reason.SOURCE_STALE and not hold.upstream:
            found[hold.subject] = 1
    return found
