"""Which stamps a query met: those that were sighted just before it and just after."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

from seamgate.graph import LIVE, Manifest, Node
from seamgate.verdict.builds import DAWN, DEFERRED, DOOM, RESET, SOURCE, UNFINISHED, Build, awaited
from seamgate.verdict.facts import History, Result, Run, Stamp
from seamgate.verdict.stamping import Sighting, Stamping

_AT = attrgetter("at")
Life = tuple[datetime, datetime]
_ALWAYS: Life = (DAWN, DOOM)


@dataclass(frozen=True, slots=True)
class Span:
    """A query saw the rows of one of these stamps, or of a moment between them."""

    first: Stamp
    last: Stamp
    at: datetime = field(compare=False)

    @property
    def is_known(self) -> bool:
        """Whether it saw all the rows of `first`, and none but those of `last`."""
        return self.first.is_within(self.last)

    def has_rows_of(self, stamp: Stamp) -> bool:
        return self.first.has_rows_of(stamp) and self.last.has_rows_of(stamp)


class Sightings:
    def __init__(
        self, manifest: Manifest, history: History, builds: Mapping[str, Sequence[Build]]
    ) -> None:
        self._manifest, self._history = manifest, history
        self._builds = {
            (node.relation.key, build.run.id): build
            for node in manifest.nodes.values()
            for build in builds[node.id]
            if build.status not in (UNFINISHED, RESET, "ephemeral")
        }
        self._runs: dict[str, list[Run]] = defaultdict(list)
        for run in history.runs:
            for key in run.opening.keys() | run.closing.keys():
                self._runs[key].append(run)
        self._resets: dict[str, list[Sighting]] = defaultdict(list)
        for reset in history.resets:
            if reset.stamp and (node := manifest.nodes.get(reset.node_id)):
                self._resets[node.relation.key].append(Sighting(reset.at, reset.stamp, ""))
        self._stampings: dict[str, Stamping] = {}
        self._all: dict[str, list[Sighting]] = {}
        self._of_run: dict[tuple[str, str], list[Sighting]] = {}
        self.consulted: set[str] = set()
        """The runs of every sighting that decided something."""

    def read(
        self, node: Node, build: Build, run: Run, start: datetime, end: datetime
    ) -> dict[str, Span]:
        """What a query met of one build: in its relation, and in those that dbt does not know."""
        if build.status in ("skipped", DEFERRED):
            return {}
        spans: dict[str, Span] = {}
        keys, run_id = [node.relation.key], "" if start == DOOM else run.id
        for key in keys:
            before, after = self._around(key, run_id, start, end, self.life(node, build, key))
            if before:
                spans[key] = Span(before.stamp, (after or before).stamp, before.at)
                if reads := [read for read in spans[key].last.reads if read not in keys]:
                    # A materialization of the project's own may have made a view, too.
                    is_live = (build.result.details.materialized or node.materialized) in LIVE
                    parents = awaited(self._manifest, node.id, build.result) if is_live else ()
                    known = {parent.relation.key for parent in parents}
                    keys += [read for read in reads if read not in known]
        return spans

    def tested(self, key: str, result: Result, life: Life = _ALWAYS) -> Span | None:
        """What a test is sure to have met. It takes its own run's word for that."""
        if not (life[0] <= result.started_at and result.completed_at <= life[1]):
            return None
        before, after = self._around(
            key, result.run_id, result.started_at, result.completed_at, life
        )
        is_replaced = life[1] < DOOM
        if not (before and before.is_sure and self._of_run.get((key, result.run_id))):
            return None
        return (
            Span(before.stamp, (after or before).stamp, before.at) if after or is_replaced else None
        )

    def last(self, key: str, time: datetime = DOOM, life: Life = _ALWAYS) -> Stamp | None:
        before, _ = self._around(key, "", time, time, life)
        return before.stamp if before else None

    def during(self, key: str, life: Life) -> list[Stamp]:
        """Oldest first."""
        found = self._sighted(key)
        found = found[bisect_left(found, life[0], key=_AT) : bisect_right(found, life[1], key=_AT)]
        self.consulted.update(sighting.run_id for sighting in found[-1:])
        return [sighting.stamp for sighting in found]

    def life(self, node: Node, build: Build, key: str) -> Life:
        """The time in which a sighting of `key` is one of this build."""
        is_built = build.status != SOURCE and key == node.relation.key
        return (build.result.completed_at, build.until) if is_built else _ALWAYS

    def is_rewritten(self, node: Node, build: Build, span: Span) -> bool:
        """Whether these are other rows than the first that were sighted of a table's build."""
        if node.is_source or node.materialized in LIVE:
            return False
        key, time = node.relation.key, build.result.completed_at
        _, first = self._around(key, build.run.id, time, time, self.life(node, build, key))
        return first is not None and not span.has_rows_of(first.stamp)

    def is_steady(self, keys: Iterable[str], run: Run) -> bool:
        """Whether the run sighted each of these, and always under one stamp."""
        sighted = (self._of_run.get((key, run.id), ()) for key in keys)
        return all(len({sighting.stamp for sighting in own}) == 1 for own in sighted)

    def _around(
        self, key: str, run_id: str, start: datetime, end: datetime, life: Life
    ) -> tuple[Sighting | None, Sighting | None]:
        """The run's own come first: they cannot be out of order with its queries."""
        before = after = None
        for found in (self._sighted(key), self._of_run.get((key, run_id), ())):
            place = bisect_right(found, min(start, life[1]), key=_AT)
            if place and found[place - 1].at >= life[0]:
                before = found[place - 1]
            place = bisect_left(found, max(end, life[0]), key=_AT)
            if place < len(found) and found[place].at <= life[1]:
                after = found[place]
        self.consulted.update(sighting.run_id for sighting in (before, after) if sighting)
        return before, after

    def _sighted(self, key: str) -> list[Sighting]:
        if key not in self._all:
            found = list(self._resets.get(key, ()))
            for run in self._runs.get(key, ()):
                if run.id not in self._stampings:
                    self._stampings[run.id] = Stamping(run)
                own = self._stampings[run.id].sightings(key, self._builds.get((key, run.id)))
                self._of_run[key, run.id] = sorted(own, key=_AT)
                found += self._of_run[key, run.id]
            if stamp := self._history.standing.get(key):
                found.append(Sighting(self._history.now, stamp, ""))
            found.sort(key=_AT)
            for run in self._runs.get(key, ()):
                is_read = not run.is_opened and (key, run.id) not in self._builds
                if is_read and found and found[0].at > run.began_at:
                    unknown = Sighting(run.began_at, Stamp("unknown"), run.id, is_sure=False)
                    found.insert(0, unknown)
            self._all[key] = found
        return self._all[key]
