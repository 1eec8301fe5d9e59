"""Which rows each model held at each moment, and so what each build read."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter
from typing import NamedTuple

from seamgate.graph import Manifest, Node
from seamgate.verdict.builds import (
    DAWN,
    DEFERRED,
    DOOM,
    RESET,
    SOURCE,
    Build,
    attempts,
    awaited,
    stand_in,
)
from seamgate.verdict.facts import History, Result, Run
from seamgate.verdict.walk import needs_first

LIVE = ("view", "ephemeral")
_STARTED, _COMPLETED = attrgetter("started_at"), attrgetter("result.completed_at")


@dataclass(eq=False, slots=True)
class Version:
    """A node's rows over a stretch of time. A test that ran within it measured those rows.

    A table has one per build. A view has a new one whenever a parent has, and a source has one
    for each run that read it.
    """

    node: Node
    build: Build
    since: datetime
    until: datetime
    inputs: tuple["Version", ...] = ()
    read_by: Run | None = None
    """For a source, or a view that reaches one through views alone: the run that read it.

    Its rows may change at any moment, and nothing tells.
    """
    all_until: datetime = field(init=False)
    """When the first of all the versions behind it was replaced."""

    def __post_init__(self) -> None:
        self.all_until = min([self.until, *(read.all_until for read in self.inputs)])

    @property
    def materialized(self) -> str:
        return self.build.result.details.materialized or self.node.materialized

    @property
    def is_live(self) -> bool:
        return self.materialized in LIVE

    @property
    def is_current(self) -> bool:
        return self.until == DOOM

    def covers(self, result: Result) -> bool:
        return self.since <= result.started_at and result.completed_at <= self.until

    def lineage(self, *, past_published: bool = True) -> Iterator["Version"]:
        """Itself and all that it was built from, nearest first."""
        found, waiting = {self}, [self]
        for version in waiting:
            yield version
            for read in version.inputs:
                if read not in found and (past_published or not read.node.is_published):
                    found.add(read)
                    waiting.append(read)

    def live_nodes(self) -> set[str]:
        """The nodes whose rebuilding changes what a query on it gives."""
        live = needs_first(self, lambda version: version.inputs if version.is_live else (), ())
        return {version.node.id for version in live}


class _Reading(NamedTuple):
    """A query of one run on one build."""

    node: Node
    build: Build
    run: Run
    start: datetime
    end: datetime

    @property
    def is_live(self) -> bool:
        materialized = self.build.result.details.materialized or self.node.materialized
        return materialized in LIVE and self.build.status not in ("skipped", DEFERRED)


class Timeline:
    def __init__(self, manifest: Manifest, history: History) -> None:
        self.manifest = manifest
        self.history = history
        self.runs = {run.id: run for run in history.runs}
        self.attempts = attempts(manifest, history)
        self._builds = {
            node_id: [build for build in builds if build.status != "skipped"]
            for node_id, builds in self.attempts.items()
        }
        self._results: dict[str, list[Result]] = defaultdict(list)
        for run in history.runs:
            for check_id, result in run.results.items():
                if check_id in manifest.checks and result.status != "skipped":
                    self._results[check_id].append(result)
        for results in self._results.values():
            results.sort(key=_STARTED)
        self._stand_ins: dict[tuple[str, str, str], Build] = {}
        self._versions: dict[object, Version] = {}
        self.consulted: set[Build] = set()
        """Every build that a version was made of."""

    def results(
        self, check_id: str, since: datetime = DAWN, until: datetime = DOOM
    ) -> list[Result]:
        """The times that a check began to run, oldest first."""
        results = self._results.get(check_id, [])
        first = bisect_left(results, since, key=_STARTED)
        return results[first : bisect_right(results, until, key=_STARTED)]

    def latest(self, node: Node) -> Version:
        """The newest attempt. If dbt skipped it, the table is still that of `standing`."""
        return self._at(node, self.attempts[node.id][-1], DOOM)

    def standing(self, node: Node) -> Version:
        return self._at(node, self._builds[node.id][-1], DOOM)

    def previous(self, version: Version) -> Version | None:
        build = version.build.previous
        return self._at(version.node, build, build.until) if build else None

    def _at(self, node: Node, build: Build, time: datetime) -> Version:
        """Make the version, and first all that it read. A loop, as a chain may be very long."""
        wanted = _Reading(node, build, build.run, time, time)
        if known := self._known(wanted):
            return known
        path: dict[Build, tuple[_Reading, Iterator[_Reading], list[Version]]] = {}
        path[build] = (wanted, self._behind(wanted), [])
        while True:
            reading, behind, inputs = path[next(reversed(path))]
            for read in behind:
                if known := self._known(read):
                    inputs.append(known)
                elif read.build not in path:  # An old parent may be a child by now.
                    path[read.build] = (read, self._behind(read), [])
                    break
            else:
                path.popitem()
                version = self._make(reading, tuple(inputs))
                if not path:
                    return version
                path[next(reversed(path))][2].append(version)

    def _known(self, reading: _Reading) -> Version | None:
        _, build, run, start, end = reading
        if not reading.is_live:
            return self._versions.get(build)
        known = self._versions.get((build, run.id))
        if known and known.since <= start and end <= known.until:
            return known
        return self._versions.get((build, run.id, start, end))

    def _make(self, reading: _Reading, inputs: tuple[Version, ...]) -> Version:
        node, build, run, start, end = reading
        self.consulted.add(build)
        since, until = build.result.completed_at, build.until
        if not reading.is_live:
            until = _end_of(build.run) if build.status == "skipped" else until
            read_by = run if build.status == SOURCE else None
            self._versions[build] = Version(node, build, since, until, inputs, read_by)
            return self._versions[build]
        built = [read for read in inputs if read.build.status not in (SOURCE, DEFERRED)]
        since = max([since, *(read.since for read in built)])
        until = min([until, *(read.until for read in built)])
        read_by = run if any(read.read_by for read in inputs) else None
        version = Version(node, build, since, until, inputs, read_by)
        version = self._versions.setdefault((build, inputs), version)
        is_steady = since <= start and end <= until
        self._versions[(build, run.id) if is_steady else (build, run.id, start, end)] = version
        return version

    def _behind(self, reading: _Reading) -> Iterator[_Reading]:
        """What it read: a table when it was built, and a view whenever it is queried."""
        node, build, run, start, end = reading
        if build.status in (RESET, SOURCE, DEFERRED):
            return
        if build.status == "skipped":
            yield from self._skipped_for(node, build)
            return
        if not reading.is_live:
            run, start, end = build.run, build.result.started_at, build.result.completed_at
        details, nodes = build.result.details, self.manifest.nodes
        parents = node.parents if details.parents is None else details.parents
        for key in dict.fromkeys((*details.deferred, *parents)):
            if key in nodes and key in details.deferred:
                yield self._apart(nodes[key], DEFERRED, build.run)
            elif key in nodes:
                yield from self._read(nodes[key], run, start, end)

    def _skipped_for(self, node: Node, build: Build) -> Iterator[_Reading]:
        """A skipped attempt read nothing. Its inputs are what dbt may have skipped it for."""
        run, end = build.run, _end_of(build.run)
        for parent in awaited(self.manifest, node.id, build.result):
            own = next((b for b in reversed(self.attempts[parent.id]) if b.run is run), None)
            if own and own.status == "skipped":
                yield _Reading(parent, own, run, end, end)
            else:
                yield from self._read(parent, run, end, end)

    def _read(self, node: Node, run: Run, start: datetime, end: datetime) -> Iterator[_Reading]:
        """What a query may have seen of a node: several builds, if it was being rebuilt."""
        if node.is_source:
            yield self._apart(node, SOURCE, run)
            return
        builds = self._builds[node.id]
        build = builds[bisect_right(builds, start, key=_COMPLETED) - 1]
        yield _Reading(node, build, run, start, end)
        while build.next and build.until < end:
            build = build.next
            yield _Reading(node, build, run, start, end)

    def _apart(self, node: Node, status: str, run: Run) -> _Reading:
        """A source, or a model of another environment, as one run read it."""
        key = (node.id, status, run.id)
        if key not in self._stand_ins:
            self._stand_ins[key] = stand_in(node.id, status, run)
        return _Reading(node, self._stand_ins[key], run, run.began_at, run.began_at)


def _end_of(run: Run) -> datetime:
    return run.ended_at or run.began_at
