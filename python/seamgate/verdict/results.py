"""Which of a check's results speaks for a version, and the hold that follows from it."""

from collections.abc import Iterable, Iterator
from datetime import datetime

from seamgate.durations import describe_duration
from seamgate.graph import Check
from seamgate.verdict.builds import DAWN, PASSING, PREDATING
from seamgate.verdict.facts import Result
from seamgate.verdict.holds import Cause, Hold, Reason
from seamgate.verdict.timeline import Timeline, Version
from seamgate.verdict.walk import needs_first


class Results:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self.consulted: set[str] = set()
        """The runs of every result that decided something."""

    def counting(self, check: Check, version: Version) -> Result | None:
        """The newest result, unless an earlier failure stands."""
        results = self._since(check, version)
        newest = next(self._valid(check, version, reversed(results)), None)
        if newest is None:
            return self._still_valid(check, version)
        earlier = None
        if version.read_by:
            earlier = self._nearest_to_reading(check, version)
        elif check.kind.failure_stands:
            earlier = next(
                self._valid(check, version, (r for r in results if r.status == "fail")), None
            )
        self.consulted.add(newest.run_id)
        self.consulted.add((earlier or newest).run_id)
        return earlier if earlier and earlier.status == "fail" else newest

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
        is_news = (self._nearest_to_reading(check, version) or result) is result
        is_proof = is_news and result.status == "fail" and result.started_at >= version.since
        return Hold(
            Reason.CHECK_FAILED,
            f"{check.label} {outcome_in_words(result)}",
            check.subject,
            Cause.FAILURE | (Cause.BAD_ROWS if is_proof else Cause.NONE),
            check.id,
            result,
            found_at=self._reported_at(result) if is_news else DAWN,
        )

    def _reported_at(self, result: Result) -> datetime:
        """The journal learns of a result only when its run ends."""
        return self._timeline.runs[result.run_id].ended_at or result.completed_at

    def _since(self, check: Check, version: Version) -> list[Result]:
        """The check's results from the time of this version."""
        if check.type != "unit":
            return self._timeline.results(check.id, version.since, version.until)
        # A unit test runs before its model, so it is about the attempt of its own run, if any.
        run, runs = version.build.run, self._timeline.runs
        results = self._timeline.results(check.id, run.began_at, version.until)
        return [
            r
            for r in results
            if r.run_id == run.id or version.node.id not in runs[r.run_id].results
        ]

    def _valid(self, check: Check, version: Version, results: Iterable[Result]) -> Iterator[Result]:
        for result in results:
            is_of_version = result.completed_at <= version.until and self._is_sound(check, result)
            if is_of_version and not _stale(check, version, result):
                yield result

    def _nearest_to_reading(self, check: Check, version: Version) -> Result | None:
        """Of rows that can change unseen, the result that best describes those that were read."""
        if version.read_by is None:
            return None
        since = max(version.since, version.read_by.began_at)
        results = self._timeline.results(check.id, since, version.until)
        return next(self._valid(check, version, (r for r in results if r.status != "error")), None)

    def _is_sound(self, check: Check, result: Result) -> bool:
        return (
            (result.fingerprint or "") == check.fingerprint
            and not result.details.deferred
            and not self._timeline.runs[result.run_id].partial
        )

    def _still_valid(self, check: Check, version: Version) -> Result | None:
        if check.valid_for is None:
            return None
        recent = self._timeline.results(check.id, self._timeline.history.now - check.valid_for)
        results = [r for r in recent if r.started_at < version.since and self._is_sound(check, r)]
        return results[-1] if results else None

    def _why_untested(self, check: Check, version: Version) -> str:
        if check.missing_refs:
            return f"was disabled by dbt, which cannot find {' or '.join(check.missing_refs)}"
        ran = [result for result in self._since(check, version) if version.covers(result)]
        for result in ran:
            if self._is_sound(check, result) and (stale := _stale(check, version, result)):
                return (
                    f"ran on a newer build of {stale.node.name} than the one that went into "
                    f"{version.node.name}: rebuild {stale.node.name}+"
                )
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


def _stale(check: Check, version: Version, result: Result) -> Version | None:
    """What the version was built from, and had been rebuilt when the check read it."""
    if result.completed_at <= version.all_until:
        return None
    others = (_newest_read(version, key) for key in check.reads if key != version.node.id)
    return next((read for read in others if read and read.until < result.completed_at), None)


def _newest_read(version: Version, node_id: str) -> Version | None:
    """The newest version of a node that went into this one, as far as the journal knows."""

    def known_inputs(reader: Version) -> tuple[Version, ...]:
        is_unknown = reader.build.status == PREDATING and not reader.is_live
        return () if is_unknown or reader.node.id == node_id else reader.inputs

    def read_by(reader: Version) -> Version | None:
        """If it was replaced during the query, the query may well have had the first."""
        return next((read for read in known_inputs(reader) if read.node.id == node_id), None)

    reads = filter(None, map(read_by, needs_first(version, known_inputs, ())))
    return read_by(version) or max(reads, key=lambda read: read.since, default=None)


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
