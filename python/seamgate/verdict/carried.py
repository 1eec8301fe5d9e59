"""Held rows that an incremental model or a snapshot has kept from its earlier builds."""

from collections.abc import Callable
from typing import NamedTuple

from seamgate.artifacts.records import Check
from seamgate.verdict.builds import PASSING, PREDATING, RESET, WHOLE
from seamgate.verdict.facts import BuildKey
from seamgate.verdict.holds import Cause, Hold, Reason
from seamgate.verdict.removed import kin
from seamgate.verdict.results import Results
from seamgate.verdict.timeline import Timeline, Version

_KEEPING = ("incremental", "snapshot")
_WINDOWED = ("seamgate.source_count", "seamgate.volume_band")


class Taint(NamedTuple):
    """A hold on an earlier build, whose rows are still in the table."""

    version: Version
    hold: Hold


class Carried:
    def __init__(
        self, timeline: Timeline, results: Results, holds_of: Callable[[Version], list[Hold]]
    ) -> None:
        self._timeline = timeline
        self._results = results
        self._holds_of = holds_of
        self._taints: dict[Version, list[Taint]] = {}

    def hold(self, version: Version) -> Hold | None:
        taints = self.taints(version)
        if not taints:
            return None
        first = taints[0]
        when = first.version.build.run.began_at
        which = "before the journal" if first.version.build.status == PREDATING else None
        return Hold(
            Reason.CARRIES_HELD_ROWS,
            f"it still has the rows of a held build ({which or f'{when:%Y-%m-%d %H:%M} UTC'}): "
            + first.hold.message,
            cause=Cause.BAD_ROWS,
            upstream=first.version,
        )

    def taints(self, version: Version) -> list[Taint]:
        """Oldest first."""
        if version.materialized not in _KEEPING:
            return []
        if version not in self._taints:
            earlier = self.built_on(version)
            left = self._left_by(earlier) if earlier else []
            self._taints[version] = [t for t in left if not self._has_passed_since(t.hold, version)]
        return self._taints[version]

    def clean(self) -> frozenset[BuildKey]:
        """The builds that were found to have kept no held rows."""
        return frozenset(
            version.build.key
            for version, taints in self._taints.items()
            if not taints and version.build.status != RESET
        )

    def built_on(self, version: Version) -> Version | None:
        """The earlier build whose rows this one kept, unless they are known to be sound."""
        build, history = version.build, self._timeline.history
        if (
            version.materialized not in _KEEPING
            or build.status == RESET
            or _is_refreshed(version)
            or build.key in history.clean
            or build.key in history.published
        ):
            return None
        earlier = self._timeline.previous(version)
        return None if earlier is None or earlier.is_live else earlier

    def _left_by(self, version: Version) -> list[Taint]:
        holds = self._holds_of(version)
        is_forgiven = any(h.reason == Reason.CARRIES_HELD_ROWS and not h.is_open for h in holds)
        inherited = [] if is_forgiven else self.taints(version)
        return inherited + [Taint(version, hold) for hold in holds if _leaves_rows(version, hold)]

    def _has_passed_since(self, failure: Hold, version: Version) -> bool:
        """Whether the model's own failed check has passed over the same rows."""
        if failure.reason != Reason.CHECK_FAILED or version.build.status not in WHOLE:
            return False
        checks = kin(self._timeline.manifest.guarding[version.node.id], failure.subject)
        checks = [check for check in checks if check.id == failure.check_id] or checks
        return bool(checks) and all(self._passed_over(c, failure, version) for c in checks)

    def _passed_over(self, check: Check, failure: Hold, version: Version) -> bool:
        if check.config.get("severity") == "warn":
            return True
        result = self._results.counting(check, version)
        if not (result and failure.result and result.status in PASSING and version.covers(result)):
            return False
        if check.type == "unit" or "where" in check.config or check.arguments.get("input_where"):
            return False
        if check.type == "seamgate.cardinality":
            # Only an exact count looks at the model's own rows, and not just at its inputs.
            is_exact = str(check.arguments.get("output") or "exact").strip().lower() == "exact"
            declared = (failure.check_id, failure.result.fingerprint)
            return is_exact or declared != (check.id, check.fingerprint)
        if check.type == "seamgate.source_count" and not check.arguments.get("lookback"):
            return True
        if check.type in _WINDOWED:
            totals = self._timeline.history.totals
            then = totals.get((failure.result.node_id, failure.result.run_id), {})
            now = totals.get((check.id, result.run_id), {})
            oldest, start = then.get("oldest_offending"), now.get("compared_from")
            return bool(then and start) and (oldest is None or str(start) <= str(oldest))
        return True


def _is_refreshed(version: Version) -> bool:
    result = version.build.result
    is_whole = result.status in ("success", "partial success")
    return is_whole and result.details.full_refresh and version.materialized != "snapshot"


def _leaves_rows(version: Version, hold: Hold) -> bool:
    if not hold.is_open or Cause.BAD_ROWS not in hold.cause or version.build.status == "error":
        return False
    if hold.reason == Reason.PARTIAL_BUILD and version.build.run.partial == "empty":
        # --empty adds no rows. It does harm when it wipes a history, or ends a snapshot's rows.
        previous = version.build.previous
        had_rows = previous is not None and previous.status != PREDATING
        return had_rows and (_is_refreshed(version) or version.materialized != "incremental")
    return hold.reason not in (Reason.CARRIES_HELD_ROWS, Reason.BUILD_FAILED, Reason.EMPTY_OUTPUT)
