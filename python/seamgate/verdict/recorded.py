"""What earlier promotions found against a build that cannot be measured again."""

from collections.abc import Iterator

from seamgate.verdict.holds import Cause, Hold, Reason
from seamgate.verdict.removed import kin
from seamgate.verdict.results import Results
from seamgate.verdict.timeline import Timeline, Version


def recorded_holds(timeline: Timeline, results: Results, version: Version) -> Iterator[Hold]:
    history, key = timeline.history, version.build.key
    checks = timeline.manifest.guarding[version.node.id]
    for recorded in history.recorded_holds.get(key, ()):
        reason = Reason(recorded.reason)
        if reason == Reason.EMPTY_OUTPUT:
            is_mended = key in history.published and version.until >= history.published[key]
            if not is_mended and not version.node.policy.allow_empty:
                yield Hold(reason, recorded.message, cause=Cause.BAD_ROWS)
            continue
        if reason == Reason.UPSTREAM_HELD:
            is_read = recorded.subject in (version.build.result.details.parents or ())
            if is_read and recorded.subject not in timeline.manifest.nodes and not version.is_live:
                message = f"{recorded.message}, and which the project no longer has"
                yield Hold(reason, message, recorded.subject, Cause.BAD_ROWS)
            continue
        run = timeline.runs.get(recorded.result_run_id or "")
        result = run.results.get(recorded.check_id or "") if run else None
        if (
            not result
            or result.status != "fail"
            or not version.since <= result.started_at <= version.until
        ):
            continue
        # While the build stands, a changed check can be run on it. After that, the failure stays.
        if not any(results.counting(check, version) for check in kin(checks, recorded.subject)):
            results.consulted.add(result.run_id)
            if not version.is_current:
                cause = Cause.FAILURE | Cause.BAD_ROWS
                yield Hold(
                    reason, recorded.message, recorded.subject, cause, recorded.check_id, result
                )
