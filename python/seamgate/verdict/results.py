"""Which of a check's results speaks for a version, and the hold that follows from it.

The one rule: a result counts for the rows that it saw.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from enum import IntEnum
from itertools import chain, islice
from typing import NamedTuple

from seamgate.checks.interface import Coverage
from seamgate.durations import describe_duration
from seamgate.graph import LIVE, Check
from seamgate.verdict.builds import DAWN, DEFERRED, PASSING, RESET
from seamgate.verdict.facts import Result
from seamgate.verdict.gist import gist
from seamgate.verdict.holds import Cause, Hold, Reason, Retest
from seamgate.verdict.sightings import Span
from seamgate.verdict.timeline import Timeline, Version
from seamgate.verdict.windows import unanswered


class Saw(IntEnum):
    OTHER_ROWS = 0
    MORE_ROWS = 1
    """These, and some that were added later."""
    THESE_ROWS = 2


class _Needed(NamedTuple):
    """Rows that a result has to have seen. With no span, nobody stamped them."""

    part: Version
    key: str
    span: Span | None
    is_input: bool


class Results:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline, self._sightings = timeline, timeline.sightings
        self._counting: dict[tuple[str, str, Version], Result | None] = {}
        ended = (run for run in timeline.runs.values() if run.command != "test" and run.ended_at)
        own = (run for run in ended if not timeline.manifest.nodes.keys().isdisjoint(run.results))
        self._last_build = max(own, key=lambda run: run.began_at, default=None)
        self.consulted: set[str] = set()
        """The runs of every result that decided something."""

    def counting(self, check: Check, version: Version) -> Result | None:
        """The newest that saw these rows; else one that saw them among others."""
        key = (check.id, check.fingerprint, version)
        if key not in self._counting:
            found = self._find(check, version)
            if found and found.status in PASSING:
                found = self._lasting_failure(check, version) or found
            self._counting[key] = found
            self.consulted.update([found.run_id] if found else ())
        return self._counting[key]

    def last(self, check: Check) -> list[Result]:
        """The check's newest run as it is declared now, if it has had one."""
        results = reversed(self._timeline.results(check.id))
        return list(islice((result for result in results if self._is_sound(check, result)), 1))

    def covering(self, check: Check) -> Check:
        """The form of a check in which a pass speaks for the rows of earlier builds too."""
        known = (check.fingerprint, check.whole_fingerprint)
        results = self._timeline.results(check.id)
        is_steady = check.has_steady_where and all((r.fingerprint or "") in known for r in results)
        return check if is_steady or "where" not in check.config else check.whole

    def saw(self, check: Check, version: Version, result: Result) -> Saw:
        if result is self._later_pass(check, version):
            return Saw.MORE_ROWS
        if _rebuilt(check, version, result) or self._saw_other_release(check, version, result):
            return Saw.OTHER_ROWS
        if not (check.is_required and self._is_stamped(result, version)):
            # With no stamps it goes by its time, which can hold a build but cannot clear one.
            is_timely = version.since <= result.started_at and result.completed_at <= version.until
            is_enough = not check.is_required or result.status == "fail"
            return Saw.THESE_ROWS if is_timely and is_enough else Saw.OTHER_ROWS
        if result.status in PASSING and self._left_model_out(check, version, result):
            return Saw.OTHER_ROWS
        if result.status == "fail" and self._only_macros_may_differ(check, version, result):
            return Saw.THESE_ROWS
        return min(self._saw(check, version, n, result) for n in self._needed(check, version))

    def saw_input(self, check: Check, read: Version, result: Result) -> bool:
        """Whether it saw all the rows that a build read of another of the check's relations."""
        return all(self._saw(check, read, n, result) for n in _rows_of(read, is_input=True))

    def hold(self, check: Check, version: Version) -> Hold | None:
        if check.is_astray and check.is_required:
            message = f"{check.label} reads another package's model of that name: rename one"
            return Hold(Reason.NOT_TESTED, message, check.subject, Cause.UNPROVEN, check.id)
        result = None if check.missing_refs else self.counting(check, version)
        if result is None:
            return self._doubt(check, version) if check.is_required else None
        if result.status in PASSING:
            return self._outdated(check, version, result) if check.is_required else None
        is_proof = result.status == "fail" and self.saw(check, version, result) == Saw.THESE_ROWS
        is_earlier = result.started_at < version.build.run.began_at
        retest = None
        if check.is_unit and is_earlier and version.is_current:
            retest = Retest(check, "it failed before this build")
        elif result.status == "error" and not (check.is_unit or self._is_stamped(result, version)):
            is_due = check.is_required and self.can_retest(check, version)
            retest = Retest(check, "it could not run") if is_due else None
        is_lasting = result is not self._find(check, version)
        hold = self.failure_hold(check, result, is_proof=is_proof, is_lasting=is_lasting)
        # The macro that broke a unit test for a while may be younger than a release.
        found_at = DAWN if check.is_unit and is_lasting else hold.found_at
        return replace(hold, retest=retest, found_at=found_at)

    def failure_hold(
        self, check: Check, result: Result, *, is_proof: bool, is_lasting: bool
    ) -> Hold:
        return Hold(
            Reason.CHECK_FAILED,
            f"{check.label} {outcome_in_words(result)}"
            + ("; its later pass does not look at what was wrong" if is_lasting else ""),
            check.subject,
            Cause.FAILURE | (Cause.BAD_ROWS if is_proof else Cause.UNPROVEN),
            check.id,
            result,
            found_at=self._timeline.known_at(result),
        )

    def first_found(self, hold: Hold, version: Version) -> datetime:
        """For what was built from it. To fail again on the same rows, and no worse, is no news;
        nor is what a declaration found that has since been changed."""
        check, found_at = self._timeline.manifest.checks.get(hold.check_id or ""), hold.found_at
        is_former = hold.result and not (check and _is_declared(check, hold.result))
        if is_former or hold.reason == Reason.CHECK_REMOVED:
            return DAWN
        if check is None or hold.result is None or hold.failures is None:
            return found_at
        for result in reversed(self._timeline.results(check.id, DAWN, hold.result.started_at)):
            is_same = result.status == "fail" and (result.failures or 0) >= hold.failures
            if not is_same or self.saw(check, version, result) != Saw.THESE_ROWS:
                break
            self.consulted.add(result.run_id)
            found_at = min(found_at, self._timeline.known_at(result))
        return found_at

    def can_retest(self, check: Check, version: Version) -> bool:
        """Whether a run of the check now would count."""
        reads = [version, *inputs_read(check, version)]
        if not all(read.is_current and read.build.status != DEFERRED for read in reads):
            return False
        for needed in self._needed(check, version):
            span, now = needed.span, self._sightings.last(needed.key)
            if span and now and not span.has_rows_of(now):
                # Only the hooks' stamps tell whether it has just grown.
                may_have_grown = now == self._timeline.history.standing.get(needed.key)
                is_among = span.is_known and (may_have_grown or span.last.is_within(now))
                if not (is_among and self._allows_growth(check, version, needed)):
                    return False
        return True

    def _find(self, check: Check, version: Version) -> Result | None:
        if check.is_unit:
            return next(reversed(self._of_unit(check, version)), None)
        results = self.on_build(check, version)
        if check.is_required:
            # A mended source must not undo what was found of it in a run without stamps.
            first = next((r for r in results if r.started_at >= version.since), None)
            if first and not self._is_stamped(first, version) and self.saw(check, version, first):
                return first
        among_more: list[Result] = []
        for result in reversed(results):
            if check.is_required and not self._is_stamped(result, version):
                continue
            saw = self.saw(check, version, result)
            if saw == Saw.THESE_ROWS:
                return result
            among_more += [result] if saw else []
        # After a pass, a failure on still more rows is about those.
        passed = (result for result in among_more if result.status in PASSING)
        found = next(chain(passed, among_more), None)
        found = found or self._later_pass(check, version) or self._still_valid(check, version)
        # What a test could not read, the hooks could not stamp.
        errors = (r for r in results[-1:] if r.status == "error" and r.started_at >= version.since)
        return found or next((r for r in errors if not self._is_stamped(r, version)), None)

    def _lasting_failure(self, check: Check, version: Version) -> Result | None:
        """A failure on this build, where no later pass has looked at what was wrong."""
        if check.is_unit:  # If neither it nor its model has changed, a macro or a var has.
            *earlier, last = self._of_unit(check, version)
            alike = (r for r in earlier if r.details.question == last.details.question)
            since = (r for r in alike if r.started_at >= version.build.run.began_at)
            first = next((r for r in since if r.status != "error"), last)
            return first if first.status == "fail" and first.started_at >= version.since else None
        if version.is_live or version.node.is_source or not check.is_required:
            return None
        ran = self.on_build(check, version)
        ran = [r for r in ran if r.started_at >= version.since and r.status != "error"]
        if not any(result.status == "fail" for result in ran):
            return None
        self.consulted.update(result.run_id for result in ran)
        has_window = check.coverage(version.node.id) is Coverage.WINDOW
        if version.keeps_rows and (left := unanswered(self._timeline, ran, has_window)):
            return left[-1]
        is_unseen = check.kind.spoils_rows(check.arguments, self._timeline.totals(ran[0]))
        return ran[0] if version.is_rewritten and is_unseen and ran[0].status == "fail" else None

    def _later_pass(self, check: Check, version: Version) -> Result | None:
        """A model that has only grown still had these rows when a later build was tested."""
        key = version.node.relation.key
        span, is_rowwise = version.spans.get(key), check.kind.is_rowwise and len(check.reads) == 1
        if not (version.keeps_rows and is_rowwise and span and span.is_known):
            return None
        whole = self.covering(check)
        for result in self._timeline.results(check.id, version.until):
            is_pass = result.status in PASSING and self._is_sound(whole, result)
            if is_pass and (seen := self._sightings.tested(key, result)) and seen.is_known:
                return result if span.last.is_within(seen.first) else None
        return None

    def on_build(self, check: Check, version: Version) -> list[Result]:
        """The check's runs, as it is declared now, while this build stood. Oldest first."""
        life = self._sightings.life(version.node, version.build, version.node.relation.key)
        return [r for r in self._timeline.results(check.id, *life) if self._is_sound(check, r)]

    def _of_unit(self, check: Check, version: Version) -> list[Result]:
        """A unit test runs the SQL in the project, which after the build may be other SQL."""
        run, runs = version.build.run, self._timeline.runs
        built = version.build.result.fingerprint
        return [
            result
            for result in self._timeline.results(check.id, DAWN, version.until)
            if runs[result.run_id].began_at <= run.began_at
            or (
                version.node.id not in runs[result.run_id].results
                and (built is None or result.details.tested in (None, built))
            )
            if self._is_sound(check, result)
        ]

    def _needed(self, check: Check, version: Version) -> Iterator[_Needed]:
        inputs = inputs_read(check, version) if check.kind.judges_inputs else ()
        for read in (version, *inputs):
            yield from _rows_of(read, is_input=read is not version)

    def _saw(self, check: Check, version: Version, needed: _Needed, result: Result) -> Saw:
        part, key, span, is_input = needed
        seen = self._sightings.tested(key, result, self._sightings.life(part.node, part.build, key))
        if seen is None and part is not version and part.keeps_rows:
            seen = self._sightings.tested(key, result)  # Another build may have had the same rows.
        if seen is None or part.build.status == DEFERRED:
            return Saw.OTHER_ROWS
        if span is None or (span.has_rows_of(seen.first) and seen.has_rows_of(span.first)):
            return Saw.THESE_ROWS
        # An input was read before the model was done, and so before any test of the model.
        is_later = span.first.is_within(seen.last) if is_input else span.last.is_within(seen.first)
        is_among = is_later and span.is_known and seen.is_known
        if is_among and self._allows_growth(check, version, needed):
            return Saw.MORE_ROWS
        return Saw.OTHER_ROWS

    def _only_macros_may_differ(self, check: Check, version: Version, result: Result) -> bool:
        """What a hook's macro may have written casts doubt on a pass, and not on a failure."""
        run = self._timeline.runs[result.run_id]
        reaches = (run.end_reaches, *(ran.details.reaches for ran in run.results.values()))
        if {key for keys in reaches for key in keys} != {"*"}:
            return False
        for part, key, span, _ in self._needed(check, version):
            is_built = part.node.id in run.results and key == part.node.relation.key
            stamps = [run.closing.get(key), *([] if is_built else [run.opening.get(key)])]
            if not all(span and stamp and span.has_rows_of(stamp) for stamp in stamps):
                return False
        return True

    def _allows_growth(self, check: Check, version: Version, needed: _Needed) -> bool:
        """Whether a pass over more rows than were read is a pass over those that were."""
        views = (p.node.id for p in version.parts() if p.is_live or len(p.spans) > 1)
        return needed.is_input or (
            check.kind.is_rowwise and all(key in self._timeline.history.rowwise for key in views)
        )

    def _left_model_out(self, check: Check, version: Version, result: Result) -> bool:
        if not check.kind.skips_stale_output or version.materialized in ("source", "ephemeral"):
            return False
        built, manifest = self._timeline.runs[result.run_id].results, self._timeline.manifest
        return version.node.id not in built and any(
            key in built for key in manifest.ancestors(*check.reads, through=LIVE)
        )

    def _saw_other_release(self, check: Check, version: Version, result: Result) -> bool:
        """A build that awaits release has to be compared with what it would replace."""
        history = self._timeline.history
        return (
            check.kind.reads_served
            and check.is_required
            and version.is_current
            and version.build.key not in history.published
            and history.served_since.get(version.node.id, DAWN)
            > self._timeline.runs[result.run_id].began_at
        )

    def _is_stamped(self, result: Result, version: Version) -> bool:
        """A run leaves out what nothing published was built from then."""
        return version.node.relation.key in self._timeline.runs[result.run_id].closing

    def _is_sound(self, check: Check, result: Result) -> bool:
        return (
            _is_declared(check, result)
            and not self._timeline.runs[result.run_id].partial
            and not (result.details.deferred or result.details.other_inputs)
        )

    def _still_valid(self, check: Check, version: Version) -> Result | None:
        if check.valid_for is None:
            return None

        def sound(since: datetime, until: datetime) -> list[Result]:
            ran = self._timeline.results(check.id, since, until)
            return [result for result in ran if self._is_sound(check, result)]

        # To mend its rows does not mend what has read them.
        until, then = min(self._timeline.history.now, version.until), version.stood_by
        nearest = sound(then - check.valid_for, then)[-1:] + sound(then, until)[:1]
        self.consulted.update(result.run_id for result in nearest)
        failed = [result for result in nearest if result.status == "fail"]
        return next(iter(failed or sound(until - check.valid_for, until)[-1:]), None)

    def _doubt(self, check: Check, version: Version) -> Hold:
        """The hold for a check that has no result that counts."""
        ran = [] if check.missing_refs else self.on_build(check, version)
        ran = [result for result in ran if not _rebuilt(check, version, result)]
        why, cause = f"{version.node.name} was reset", Cause.UNPROVEN
        if ran:
            self.consulted.add(ran[-1].run_id)
            why = self._why_stale(check, version, ran[-1])
            if version.is_rewritten and ran[-1].status == "fail":
                cause |= Cause.BAD_ROWS
        elif check.missing_refs or version.build.status != RESET:
            message = f"{check.label} {self._why_untested(check, version)}"
            return Hold(Reason.NOT_TESTED, message, check.subject, cause, check.id)
        for last in self._timeline.results(check.id, version.since)[-1:]:
            if others := " and ".join(last.details.other_inputs):
                why += f"; and `promote` has to be given the same {others} as dbt had"
        if self.can_retest(check, version):
            return _due(check, why, cause)
        message = f"{check.label} has not seen the rows that were read, which are gone: {why}"
        about = (check.subject, cause, check.id)
        times = (needed.span.at for needed in self._needed(check, version) if needed.span)
        return Hold(Reason.CHANGED_SINCE_TESTED, message, *about, found_at=max(times, default=DAWN))

    def _outdated(self, check: Check, version: Version, passed: Result) -> Hold | None:
        """A pass under an earlier macro or var stands only if the test cannot be asked again."""
        then, now = self._timeline.runs[passed.run_id], self._last_build
        if now is None or now.began_at <= then.began_at:
            return None
        for key in (check.id, *check.macros):
            digests = {run.definitions[key] for run in (then, now) if key in run.definitions}
            if len(digests) > 1 and self.can_retest(check, version):
                macro = f"the macro {key.rpartition('.')[2]}, or a var in it,"
                what = "a var that it reads" if key == check.id else macro
                return _due(check, f"{what} has changed since it ran", Cause.UNPROVEN)
        return None

    def _why_stale(self, check: Check, version: Version, result: Result) -> str:
        if not self._is_stamped(result, version):
            return "its last run has no stamps"
        if self._saw_other_release(check, version, result):
            return f"what is served of {version.node.name} has changed since it ran"
        if self._left_model_out(check, version, result):
            return f"its last run did not look at {version.node.name}"
        needed = next(
            n for n in self._needed(check, version) if not self._saw(check, version, n, result)
        )
        name = needed.part.node.name if needed.key == needed.part.node.relation.key else needed.key
        if needed.span and not needed.span.has_rows_of(needed.span.first):
            if not needed.part.build.run.is_opened:
                return f"{name} may have changed during a run in which an on-run-start hook failed"
            return f"{name} changed during the run that read it"
        if needed.span and needed.span.at > result.completed_at:
            has_stood = self._sightings.last(needed.key, result.started_at) == needed.span.first
            return f"{name} {'may have' if has_stood else 'has'} changed since it ran"
        return f"{name} may not have been the same when it ran"

    def _why_untested(self, check: Check, version: Version) -> str:
        if check.missing_refs:
            return f"was disabled by dbt, which cannot find {' or '.join(check.missing_refs)}"
        for result in self.on_build(check, version):
            if stale := _rebuilt(check, version, result):
                self.consulted.add(result.run_id)
                return (
                    f"ran on a newer build of {stale.node.name} than the one that went into "
                    f"{version.node.name}: rebuild {stale.node.name}+"
                )
        ran = self._timeline.results(check.id, version.since, version.until)
        if ran and ran[-1].details.deferred:
            return "read another environment's tables, under --defer"
        if ran and not self._timeline.runs[ran[-1].run_id].partial:
            return "has changed since it last ran"
        if version.node.is_source:
            return "has not run on this source"
        if not version.is_current:
            return "did not run on this build before it was replaced"
        if check.valid_for:
            return f"has not run on this build, nor within {describe_duration(check.valid_for)}"
        return "has not run on this build"


def _due(check: Check, why: str, cause: Cause) -> Hold:
    message, about = f"{check.label} has to run again: {why}", (check.subject, cause, check.id)
    return Hold(Reason.CHANGED_SINCE_TESTED, message, *about, retest=Retest(check, why))


def _is_declared(check: Check, result: Result) -> bool:
    return (result.fingerprint or "") == check.fingerprint


def _rows_of(version: Version, *, is_input: bool) -> Iterator[_Needed]:
    for part in version.parts():
        spans = part.spans.items() or [(part.node.relation.key, None)]
        yield from (_Needed(part, key, span, is_input) for key, span in spans)


def _rebuilt(check: Check, version: Version, result: Result) -> Version | None:
    """What the version was built from, and had been rebuilt when the check read it."""
    if result.completed_at <= version.all_until:
        return None
    return next((r for r in inputs_read(check, version) if r.until < result.completed_at), None)


def inputs_read(check: Check, version: Version) -> Sequence[Version]:
    """The versions that went into this one, of the other nodes that a check reads."""
    others = (version.newest_read(key) for key in check.reads if key != version.node.id)
    return list(filter(None, others))


def outcome_in_words(result: Result) -> str:
    if result.status not in ("fail", "warn"):
        return f"could not run: {gist(result.message) or result.status}"
    verb = "failed" if result.status == "fail" else "warns"
    if result.failures is None:
        return verb
    return f"{verb}, with {result.failures:,} failure{'' if result.failures == 1 else 's'}"
