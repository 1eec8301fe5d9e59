"""Which rows each model held at each moment, and so what each build read."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime

from seamgate.artifacts.records import Manifest, Node
from seamgate.verdict.builds import DEFERRED, DOOM, PREDATING, RESET, Build, attempts, stand_in
from seamgate.verdict.facts import History, Result, Run

LIVE = ("view", "ephemeral")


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
    all_until: datetime = field(init=False)
    """When the first of all the versions behind it was replaced."""

    def __post_init__(self) -> None:
        self.all_until = min([self.until, *(read.all_until for read in self.inputs)])

    @property
    def materialized(self) -> str:
        return self.build.result.details.materialized or self.node.materialized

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
        through = self.inputs if self.materialized in LIVE else ()
        return {self.node.id}.union(*(read.live_nodes() for read in through))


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
            results.sort(key=lambda result: result.started_at)
        self._versions: dict[object, Version] = {}
        self.consulted: set[Build] = set()
        """Every build that a version was made of."""

    def results(self, check_id: str, since: datetime = datetime.min) -> list[Result]:
        """The times that a check ran, oldest first."""
        results = self._results.get(check_id, [])
        return results[bisect_left(results, since, key=lambda result: result.started_at) :]

    def latest(self, node: Node) -> Version:
        """The newest attempt. If dbt skipped it, the table is still that of `standing`."""
        build = self.attempts[node.id][-1]
        return self._skipped(node, build) if build.status == "skipped" else self.standing(node)

    def standing(self, node: Node) -> Version:
        build = self._builds[node.id][-1]
        return self._version(node, build, build.run, DOOM, DOOM)

    def previous(self, version: Version) -> Version | None:
        build = version.build.previous
        if build is None:
            return None
        return self._version(version.node, build, build.run, build.until, build.until)

    def _read(self, node: Node, run: Run, start: datetime, end: datetime) -> Iterator[Version]:
        """What a query may have seen of a node: several versions, if it was being rebuilt."""
        if node.is_source:
            yield self._apart(node, "source", run)
            return
        builds = self._builds[node.id]
        build = builds[bisect_right(builds, start, key=lambda b: b.result.completed_at) - 1]
        yield self._version(node, build, run, start, end)
        while build.next and build.until < end:
            build = build.next
            yield self._version(node, build, run, start, end)

    def _apart(self, node: Node, status: str, run: Run) -> Version:
        """A source, or a model of another environment, as one run read it."""
        key = (node.id, status, run.id)
        if key not in self._versions:
            self._versions[key] = Version(node, stand_in(node.id, status, run), run.began_at, DOOM)
        return self._versions[key]

    def _version(
        self, node: Node, build: Build, reader: Run, start: datetime, end: datetime
    ) -> Version:
        result = build.result
        is_live = (result.details.materialized or node.materialized) in LIVE
        key = (build, reader.id) if is_live else build
        known = self._versions.get(key)
        if known and (not is_live or (known.since <= start and end <= known.until)):
            return known
        self.consulted.add(build)
        since, until = result.completed_at, build.until
        if is_live:
            inputs = self._inputs(node, build, reader, start, end)
            built = [read for read in inputs if read.build.status not in ("source", DEFERRED)]
            since = max([since, *(read.since for read in built)])
            until = min([until, *(read.until for read in built)])
        else:
            inputs = self._inputs(node, build, build.run, result.started_at, result.completed_at)
        self._versions[key] = Version(node, build, since, until, inputs)
        return self._versions[key]

    def _inputs(
        self, node: Node, build: Build, run: Run, start: datetime, end: datetime
    ) -> tuple[Version, ...]:
        if build.status == RESET:
            return ()
        deferred = build.result.details.deferred
        inputs = [
            self._apart(self.manifest.nodes[key], DEFERRED, build.run)
            for key in deferred
            if key in self.manifest.nodes
        ]
        for parent in self._parents(node, build):
            if parent.id not in deferred:
                inputs += self._read(parent, run, start, end)
        return tuple(inputs)

    def _parents(self, node: Node, build: Build) -> list[Node]:
        recorded = build.result.details.parents
        parents = list(node.parents if recorded is None else dict.fromkeys(recorded))
        # A view's old parent may be its child by now, so follow only what is still upstream.
        if recorded is not None and build.result.details.materialized in LIVE:
            order = self.manifest.order
            parents = [key for key in parents if order.get(key, -1) < order[node.id]]
        return [self.manifest.nodes[key] for key in parents if key in self.manifest.nodes]

    def _skipped(self, node: Node, build: Build) -> Version:
        """An attempt that read nothing. Its inputs are what dbt may have skipped it for."""
        if build not in self._versions:
            self.consulted.add(build)
            run = build.run
            end = run.ended_at or run.began_at
            inputs: list[Version] = []
            parents = self._parents(node, build)
            for parent in parents:
                skips = (b for b in reversed(self.attempts[parent.id]) if b.status == "skipped")
                if skip := next((b for b in skips if b.run is run), None):
                    inputs.append(self._skipped(parent, skip))
                    continue
                inputs += self._read(parent, run, end, end)
                if parent.materialized == "ephemeral":
                    parents += [self.manifest.nodes[key] for key in parent.parents]
            self._versions[build] = Version(node, build, run.began_at, end, tuple(inputs))
        return self._versions[build]


def newest_read(version: Version, node_id: str) -> Version | None:
    """The newest version of a node that went into this one, as far as the journal knows."""
    found, waiting = {version}, [version]
    for reader in waiting:
        if reader.build.status != PREDATING:
            new = [read for read in reader.inputs if read not in found]
            found.update(new)
            waiting += [read for read in new if read.node.id != node_id]
    versions = (read for read in found if read.node.id == node_id)
    return max(versions, key=lambda read: read.since, default=None)


def as_of_run(version: Version) -> Version:
    """The version, stretched back to the start of its run: unit tests run before their model."""
    return replace(version, since=version.build.run.began_at)
