"""Which holds an override accepts."""

from collections.abc import Sequence
from dataclasses import replace

from seamgate.verdict.facts import Accepted, Override
from seamgate.verdict.holds import Hold, Reason
from seamgate.verdict.timeline import Version


def with_overrides(
    holds: list[Hold], version: Version, overrides: Sequence[Override]
) -> list[Hold]:
    def overridden(hold: Hold) -> Hold:
        covering = [override.id for override in overrides if _accepts(override, hold, version)]
        return replace(hold, override_id=max(covering)) if covering else hold

    return [overridden(hold) for hold in holds] if overrides else holds


def _accepts(override: Override, hold: Hold, version: Version) -> bool:
    if hold.is_final:
        return False
    alike = [a for a in override.accepted if (a.reason, a.subject) == (hold.reason, hold.subject)]
    alike = [accepted for accepted in alike if accepted.check_id == hold.check_id]
    is_no_worse = any(_is_no_worse(hold, accepted) for accepted in alike)
    if override.run_id == version.build.run.id and version.since <= override.at:
        # Only what the person could see: a check may have been run again since.
        is_seen = hold.found_at <= override.at and hold.failures is None
        return bool(alike) and (is_no_worse or is_seen)
    return (
        is_no_worse
        and override.until is not None
        and hold.result is not None
        and override.at <= version.until
        and hold.result.completed_at <= override.until
    )


def _is_no_worse(hold: Hold, accepted: Accepted) -> bool:
    return (
        hold.reason == Reason.CHECK_FAILED
        and hold.failures is not None
        and accepted.failures is not None
        and hold.failures <= accepted.failures
    )
