"""All the holds on a version: its own, and those that come down from what it read."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import reduce
from operator import or_

from seamgate.verdict.build_holds import broken_build, deferred_hold, rules_hold
from seamgate.verdict.builds import DEFERRED, PREDATING, RESET, UNFINISHED, Build
from seamgate.verdict.carried import Carried
from seamgate.verdict.facts import Override
from seamgate.verdict.holds import Cause, Hold, Reason
from seamgate.verdict.overrides import with_overrides
from seamgate.verdict.removed import kin, removed_holds
from seamgate.verdict.results import Results
from seamgate.verdict.timeline import Timeline, Version


class Assessor:
    def __init__(self, timeline: Timeline, found: Mapping[Build, list[Hold]]) -> None:
        """`found` has the holds that come from looking at the candidates in the warehouse."""
        self.timeline = timeline
        self.results = Results(timeline)
        self.carried = Carried(timeline, self.results, self.holds)
        self._found = found
        self._overrides: dict[str, list[Override]] = defaultdict(list)
        for override in timeline.history.overrides:
            self._overrides[override.node_id].append(override)
        self._own: dict[Version, list[Hold]] = {}
        self._all: dict[Version, list[Hold]] = {}
        self._for_group: dict[Build, list[Hold]] = {}

    def holds(self, version: Version) -> list[Hold]:
        """Those that an override accepts are among them."""
        if version.is_current and version.build in self._for_group:
            return self._for_group[version.build]
        if version not in self._all:
            holds = self._assess(version)
            if settled_at := self.settled_at(version):
                holds = [hold for hold in holds if hold.found_at > settled_at]
            overrides = self._overrides.get(version.node.id, [])
            self._all[version] = with_overrides(holds, version, overrides)
        return self._all[version]

    def open(self, version: Version) -> list[Hold]:
        return [hold for hold in self.holds(version) if hold.is_open]

    def hold_for_groups(self, holds: Mapping[Version, Hold]) -> None:
        """Hold versions that have no open hold, and so all that was built from them."""
        added = {version.build: [*self.holds(version), hold] for version, hold in holds.items()}
        self._for_group |= added
        self._all.clear()

    def settled_at(self, version: Version) -> datetime | None:
        """When these rows were published, if they were."""
        if version.build.status == RESET:
            return version.since
        at = self.timeline.history.published.get(version.build.key)
        return at if at and version.since <= at and version.build.status != DEFERRED else None

    def _assess(self, version: Version) -> list[Hold]:
        status = version.build.status
        broken = broken_build(self.timeline.manifest, version)
        if broken is None:
            if version not in self._own:
                self._own[version] = [hold for hold in self._own_holds(version) if hold]
            # What a build from before the journal read is unknown, so only failures count.
            needed = Cause.BAD_ROWS if status == PREDATING else Cause.NONE
            return self._own[version] + self._upstream_holds(version, needed)
        if status == "skipped":
            units = (
                c for c in self.timeline.manifest.guarding[version.node.id] if c.type == "unit"
            )
            failed = [self.results.hold(check, version) for check in units]
            causes = [*filter(None, failed), *self._upstream_holds(version, Cause.FAILURE)]
            return [replace(hold, is_final=True) for hold in causes] or [broken]
        if status in (UNFINISHED, "partial success"):
            return [broken, *self._upstream_holds(version, Cause.BAD_ROWS)]
        return [broken]

    def _own_holds(self, version: Version) -> Iterator[Hold | None]:
        manifest, history = self.timeline.manifest, self.timeline.history
        if version.build.status == DEFERRED:
            yield deferred_hold(manifest, version)
            return
        for check in manifest.guarding[version.node.id]:
            yield self.results.hold(check, version)
        yield from removed_holds(self.timeline, version)
        yield rules_hold(history, version)
        yield self.carried.hold(version)
        if version.is_current:
            yield from self._found.get(version.build, ())
        elif not version.node.is_source:
            yield from self._recorded_holds(version)
        if withdrawn_at := history.withdrawn.get(version.build.key):
            message = "this build was rolled back"
            yield Hold(
                Reason.ROLLED_BACK,
                message,
                "",
                Cause.BAD_ROWS,
                found_at=withdrawn_at,
                is_final=True,
            )

    def _recorded_holds(self, version: Version) -> Iterator[Hold]:
        """A replaced build cannot be measured again, so what was found against it stands."""
        checks = self.timeline.manifest.guarding[version.node.id]
        for recorded in self.timeline.history.recorded_holds.get(version.build.key, ()):
            reason = Reason(recorded.reason)
            if reason == Reason.EMPTY_OUTPUT:
                yield Hold(reason, recorded.message, cause=Cause.BAD_ROWS)
                continue
            run = self.timeline.runs.get(recorded.result_run_id or "")
            result = run.results.get(recorded.check_id or "") if run else None
            if not result or result.status != "fail" or not version.covers(result):
                continue
            if not any(self.results.counting(c, version) for c in kin(checks, recorded.subject)):
                self.results.consulted.add(result.run_id)
                cause = Cause.FAILURE | Cause.BAD_ROWS
                yield Hold(
                    reason, recorded.message, recorded.subject, cause, recorded.check_id, result
                )

    def _upstream_holds(self, version: Version, needed: Cause) -> list[Hold]:
        found = []
        for read in version.inputs:
            holds = [hold for hold in self.open(read) if needed in hold.cause]
            if holds:
                cause = reduce(or_, (hold.cause for hold in holds))
                found.append(
                    Hold(
                        Reason.UPSTREAM_HELD,
                        _upstream_message(version, read, holds[0]),
                        read.node.id,
                        cause,
                        upstream=read,
                        found_at=max(hold.found_at for hold in holds),
                        is_final=Cause.PARTIAL in cause,
                    )
                )
        return found


def _upstream_message(version: Version, read: Version, hold: Hold) -> str:
    name = read.node.name
    if version.build.status == "skipped":
        return f"dbt skipped it, as {name} is held ({hold.reason})"
    which = name if read.is_current else f"an earlier build of {name}"
    return f"it was built from {which}, which is held ({hold.reason})"
