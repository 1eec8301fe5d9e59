"""Which of a check's results speaks for a version, and the hold that follows from it."""

from seamgate.artifacts.records import Check
from seamgate.durations import describe_duration
from seamgate.verdict.builds import DAWN
from seamgate.verdict.facts import Result
from seamgate.verdict.holds import Cause, Hold, Reason
from seamgate.verdict.timeline import Timeline, Version, as_of_run, newest_read

PASSING = ("pass", "warn")


class Results:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.consulted: set[str] = set()
        """The runs of every result that decided something."""

    def counting(self, check: Check, version: Version) -> Result | None:
        results = [r for r in self._within(check, version) if not self._stale(check, version, r)]
        if version.node.is_source:
            # The result nearest to the reading describes the rows that were read.
            results = [r for r in results if r.status != "error"][:1] + results[-1:]
        failed = [result for result in results if result.status == "fail"]
        if failed and (version.node.is_source or check.type == "seamgate.cardinality"):
            chosen: Result | None = failed[0]  # Mending an input does not mend what was built.
        else:
            chosen = results[-1] if results else self._still_valid(check, version)
        if chosen:
            self.consulted.update(result.run_id for result in (chosen, *results[:1]))
        return chosen

    def hold(self, check: Check, version: Version) -> Hold | None:
        result = None if check.missing_refs else self.counting(check, version)
        if result is None:
            if not check.is_required:
                return None
            message = f"{check.label} {self._why_untested(check, version)}"
            return Hold(Reason.NOT_TESTED, message, check.subject, check_id=check.id)
        if result.status in PASSING:
            return None
        # Once a source has passed, a failure is more likely about rows that arrived later.
        is_news = not version.node.is_source or not any(
            earlier.status in PASSING and earlier.started_at < result.started_at
            for earlier in self._within(check, version)
        )
        return Hold(
            Reason.CHECK_FAILED,
            f"{check.label} {outcome_in_words(result)}",
            check.subject,
            Cause.FAILURE | (Cause.BAD_ROWS if is_news and result.status == "fail" else Cause.NONE),
            check.id,
            result,
            found_at=result.completed_at if is_news else DAWN,
        )

    def _within(self, check: Check, version: Version) -> list[Result]:
        """The check's results, as it is declared now, from the time of this version."""
        if check.type == "unit":
            version = as_of_run(version)
        results = self._timeline.results(check.id, version.since)
        return [r for r in results if r.completed_at <= version.until and self._is_sound(check, r)]

    def _is_sound(self, check: Check, result: Result) -> bool:
        return (
            (result.fingerprint or "") == check.fingerprint
            and not result.details.deferred
            and not self._timeline.runs[result.run_id].partial
        )

    def _stale(self, check: Check, version: Version, result: Result) -> Version | None:
        """What the version was built from, and had been rebuilt when the check read it."""
        if result.completed_at <= version.all_until:
            return None
        others = (newest_read(version, key) for key in check.reads if key != version.node.id)
        return next((read for read in others if read and read.until < result.completed_at), None)

    def _still_valid(self, check: Check, version: Version) -> Result | None:
        if check.valid_for is None:
            return None
        recent = self._timeline.results(check.id, self._timeline.history.now - check.valid_for)
        results = [r for r in recent if r.started_at < version.since and self._is_sound(check, r)]
        return results[-1] if results else None

    def _why_untested(self, check: Check, version: Version) -> str:
        if check.missing_refs:
            return f"was disabled by dbt, which cannot find {' or '.join(check.missing_refs)}"
        for result in self._within(check, version):
            if stale := self._stale(check, version, result):
                return (
                    f"ran on a newer build of {stale.node.name} than the one that went into "
                    f"{version.node.name}: rebuild {stale.node.name}+"
                )
        ran = [r for r in self._timeline.results(check.id, version.since) if version.covers(r)]
        if ran and ran[-1].details.deferred:
            return "read another environment's tables, under --defer"
        if ran and not self._timeline.runs[ran[-1].run_id].partial:
            return "has changed since it last ran"
        if version.node.is_source:
            return "has not run with or after the run that read this source"
        if not version.is_current:
            return "did not run on this build before it was replaced"
        if check.valid_for:
            return f"has not run on this build, nor within {describe_duration(check.valid_for)}"
        return "has not run on this build"


def outcome_in_words(result: Result) -> str:
    if result.status not in ("fail", "warn"):
        return f"could not run: {gist(result.message) or result.status}"
    verb = "failed" if result.status == "fail" else "warns"
    if result.failures is None:
        return verb
    return f"{verb}, with {result.failures:,} failure{'' if result.failures == 1 else 's'}"


def gist(message: str | None) -> str:
    """The line of dbt's error that says what went wrong: the first only names the node."""
    lines = [line.strip() for line in (message or "").splitlines() if line.strip()]
    return "".join(lines[1:2] if len(lines) > 1 and " Error" in lines[0] else lines[:1])[:300]
