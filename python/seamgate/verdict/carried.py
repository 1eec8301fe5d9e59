"""Held rows that an incremental model or a snapshot has kept from its earlier builds."""

from collections.abc import Callable, Iterable

from seamgate.checks.interface import Coverage
from seamgate.graph import Check
from seamgate.verdict.builds import PASSING, PREDATING, RESET, WHOLE
from seamgate.verdict.facts import BuildKey, Taint
from seamgate.verdict.holds import Cause, Hold, Reason
from seamgate.verdict.removed import kin
from seamgate.verdict.results import Results
from seamgate.verdict.timeline import Timeline, Version

LONGEST_CHAIN = 10
"""After so many builds, what a model carries is put on record, and its causes are not reread."""

_KEEPING = ("incremental", "snapshot")

Taints = dict[Taint, Version | None]
"""Oldest first, each with the build that brought it, unless that is beyond the horizon."""


class Carried:
    def __init__(
        self, timeline: Timeline, results: Results, holds_of: Callable[[Version], list[Hold]]
    ) -> None:
        self._timeline = timeline
        self._results = results
        self._holds_of = holds_of
        self._taints: dict[Version, Taints] = {}
        self._chain_length: dict[Version, int] = {}

    def hold(self, version: Version) -> Hold | None:
        for taint, origin in self.taints(version).items():
            message = f"it still has the rows of a held build {taint.message}"
            return Hold(Reason.CARRIES_HELD_ROWS, message, cause=Cause.BAD_ROWS, upstream=origin)
        return None

    def taints(self, version: Version) -> Taints:
        if not self._may_carry(version):
            return {}
        if version not in self._taints:
            left: Taints = dict.fromkeys(self._timeline.history.carried.get(version.build.key, ()))
            if earlier := self.built_on(version):
                left = self._left_by(earlier)
                self._chain_length[version] = self._chain_length.get(earlier, 0) + 1
            self._taints[version] = {
                taint: left[taint] for taint in left if not self._has_passed_since(taint, version)
            }
        return self._taints[version]

    def findings(self) -> dict[BuildKey, tuple[Taint, ...]]:
        """What builds carry, where later verdicts are not to look behind them again."""
        return {
            version.build.key: tuple(taints)
            for version, taints in self._taints.items()
            # Bad news about an earlier build's inputs reaches a whole one through its own.
            if (not taints and version.build.status == "success" and not version.build.run.partial)
            or self._chain_length.get(version, 0) >= LONGEST_CHAIN
            or version.build.key in self._timeline.history.carried
        }

    def built_on(self, version: Version) -> Version | None:
        """The earlier build whose rows this one kept, unless what they hold is on record."""
        if not self._may_carry(version) or version.build.key in self._timeline.history.carried:
            return None
        earlier = self._timeline.previous(version)
        return None if earlier is None or earlier.is_live else earlier

    def _may_carry(self, version: Version) -> bool:
        return (
            version.materialized in _KEEPING
            and version.build.status != RESET
            and not _is_refreshed(version)
            and version.build.key not in self._timeline.history.published
        )

    def _left_by(self, version: Version) -> Taints:
        holds = self._holds_of(version)
        is_forgiven = any(h.reason == Reason.CARRIES_HELD_ROWS and not h.is_open for h in holds)
        left = {} if is_forgiven else dict(self.taints(version))
        for taint in (self._taint(version, h) for h in holds if _leaves_rows(version, h)):
            if not _is_outlasted(taint, left):
                left[taint] = version
        return left

    def _taint(self, version: Version, hold: Hold) -> Taint:
        began = f"{version.build.run.began_at:%Y-%m-%d %H:%M} UTC"
        when = "before the journal" if version.build.status == PREDATING else began
        message, result = f"({when}): {hold.message}", hold.result
        if hold.reason != Reason.CHECK_FAILED or result is None:
            return Taint(message)
        totals = self._timeline.history.totals.get((result.node_id, result.run_id))
        oldest = totals.get("oldest_offending") if totals else ""
        about = (hold.subject, hold.check_id, result.fingerprint)
        return Taint(message, *about, None if oldest is None else str(oldest))

    def _has_passed_since(self, taint: Taint, version: Version) -> bool:
        """Whether the model's own failed check has passed over the same rows."""
        if taint.check_id is None or version.build.status not in WHOLE:
            return False
        checks = kin(self._timeline.manifest.guarding[version.node.id], taint.subject)
        checks = [check for check in checks if check.id == taint.check_id] or checks
        return bool(checks) and all(self._passed_over(c, taint, version) for c in checks)

    def _passed_over(self, check: Check, taint: Taint, version: Version) -> bool:
        if check.config.get("severity") == "warn":
            return True
        result = self._results.counting(check, version)
        if not (result and result.status in PASSING and version.covers(result)):
            return False
        coverage = check.kind.coverage(check.arguments)
        if coverage is Coverage.SOME or "where" in check.config:
            return False
        if coverage is Coverage.INPUTS:
            return (taint.check_id, taint.fingerprint) != (check.id, check.fingerprint)
        if coverage is Coverage.WINDOW:
            totals = self._timeline.history.totals.get((check.id, result.run_id), {})
            start = totals.get("compared_from")
            return bool(start) and _reaches(str(start), taint.oldest_offending)
        return True


def _reaches(start: str | None, oldest: str | None) -> bool:
    return oldest is None or (start is not None and start <= oldest)


def _is_outlasted(taint: Taint, older: Iterable[Taint]) -> bool:
    """Whether whatever clears an older taint clears this one too."""
    return any(
        (other.subject, other.check_id, other.fingerprint)
        == (taint.subject, taint.check_id, taint.fingerprint)
        and _reaches(other.oldest_offending, taint.oldest_offending)
        for other in older
    )


def _is_refreshed(version: Version) -> bool:
    result = version.build.result
    is_whole = result.status in ("success", "partial success")
    return is_whole and result.details.full_refresh and version.materialized != "snapshot"


def _leaves_rows(version: Version, hold: Hold) -> bool:
    if not hold.is_open or Cause.BAD_ROWS not in hold.cause or version.build.status == "error":
        return False
    if hold.reason == Reason.PARTIAL_BUILD and version.build.run.partial == "empty":
        # --empty adds no rows. It does harm when it wipes a history, or ends a snapshot's rows.
        return _is_refreshed(version) or version.materialized != "incremental"
    return hold.reason not in (Reason.CARRIES_HELD_ROWS, Reason.BUILD_FAILED, Reason.EMPTY_OUTPUT)
