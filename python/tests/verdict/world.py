"""A simulated dbt. Jobs act on rows, and remember what they saw; the gate gets only the journal.

A model is the union of its parents' rows; an incremental one adds those whose ids it lacks. A test
fails on a row whose flaw names its node.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime

from seamgate.graph import LIVE, Check, Node
from verdict.journaling import Journaling
from verdict.warehouse import Row


@dataclass(eq=False)
class Job:
    began_at: datetime
    night: int = 0
    selected: frozenset = frozenset()
    partial: str | None = None
    has_hooks: bool = False
    has_start: bool = True
    has_reported: bool = False
    others_wrote: set = field(default_factory=set)
    """The keys of what anyone but its own builds wrote to while it ran."""
    rewritten: set = field(default_factory=set)
    """Those of them that did more than grow."""
    final: dict = field(default_factory=dict)
    """By key, the contents of each of those when it ended."""
    first_rows: dict = field(default_factory=dict)
    """By key, the rows of each that someone wrote to, as they were before that."""
    undone: set = field(default_factory=set)
    """Those that lost rows, and yet ended with all that they began with."""


@dataclass(eq=False)
class Build:
    job: Job
    at: datetime
    status: str = "success"
    """dbt's; or `old` from before the journal, or `reset`."""
    rows: frozenset = frozenset()
    """Those that it added."""
    inputs: tuple["Contents", ...] = ()
    kept: "Build | None" = None
    missing_batches: frozenset = frozenset()
    is_disturbed: bool = False
    """Someone else has written to its table."""
    is_unplaced: bool = False
    """And did so during its own run: on PostgreSQL by removing rows from an incremental; on
    DuckDB by a hook's macro, in a run with no tests; or anywhere, before a hook did too."""


@dataclass(eq=False)
class Contents:
    """What one query got of a node."""

    node: Node
    build: Build | None
    rows: frozenset
    job: Job | None
    at: datetime
    writes: tuple
    """For it and each table behind it: the key, the last write, and the last that was no append."""
    inputs: tuple["Contents", ...] = ()


@dataclass(eq=False)
class Sighting:
    """One run of one test. It looked only at `rows` of what it `saw`."""

    saw: Contents
    rows: frozenset
    is_pass: bool
    is_whole: bool
    is_watched: bool
    """Whether anything that its run could publish was built from it. No more is stamped."""


class Missing(Exception):
    """A view is gone."""


class World:
    def __init__(self, ledger):
        self.ledger, self.warehouse = ledger, ledger.warehouse
        self.builds, self.sightings, self.skipped = {}, defaultdict(list), set()
        self.batches = defaultdict(list)
        self.jobs, self.running, self.log, self.script = [], [], [], []
        self.states = defaultdict(list)
        """By key, the rows that outsiders found and left, each with its time."""
        self.before = Job(datetime.min, has_reported=True)

    def found(self, manifest):
        """Lay out a project as it was before the journal."""
        for node in manifest.nodes.values():
            if node.relation.key not in self.warehouse.stored:
                rows = [(next(self.warehouse.numbers), 0, "")] if node.is_source else []
                self.warehouse.create(node, rows)
                if not node.is_source:
                    self._make(manifest, node, self.before, refresh=True).status = "old"

    def query(self, manifest, node, job=None):
        key = node.relation.key
        stored, build = self.warehouse.stored[key], self.builds.get(key)
        if stored.is_dropped:
            raise Missing
        writes = ((key, stored.last_write, stored.last_rewrite),)
        if node.materialized not in LIVE:
            return Contents(node, build, frozenset(stored.rows), job, self.warehouse.now, writes)
        inputs = tuple(self.query(manifest, manifest.nodes[key], job) for key in node.parents)
        rows = frozenset(
            Row(*row[:3], (stored.number, place, row.serial))
            for place, read in enumerate(inputs)
            for row in read.rows
        )
        writes += tuple(write for read in inputs for write in read.writes)
        return Contents(node, build, rows, job, self.warehouse.now, writes, inputs)

    def write(self, node, how, flaw="", night=0):
        """A loader, a person, a hook or another target: `append`, `delete` or `replace`."""
        key = node.relation.key
        rows = self.warehouse.stored[key].rows
        if how == "delete" and not rows:
            return
        for dbt in self.running:
            dbt.job.first_rows.setdefault(key, set(rows))
        flawed = [row for row in rows if row.flaw]
        gone = {r.id for r in {"append": (), "delete": flawed or rows[-1:], "replace": rows}[how]}
        removed = [row for row in rows if row.id in gone]
        added = [] if how == "delete" else [(next(self.warehouse.numbers), night, flaw)]
        self.states[key].append((self.warehouse.now, frozenset(rows)))
        self.warehouse.tick()
        self.warehouse.write(key, added, removed)
        self.states[key].append((self.warehouse.now, frozenset(self.warehouse.stored[key].rows)))
        if self.warehouse.engine == "postgres" and removed and key in self.builds:
            build = self.builds[key]
            is_in_its_run = any(dbt.job is build.job for dbt in self.running)
            build.is_unplaced |= is_in_its_run and node.keeps_rows
        self.disturb(key, is_rewrite=bool(removed))
        if key in self.builds:
            self.builds[key].is_disturbed = True
        self.log.append(f"  {how} {key} {flaw}")
        self.script.append(("write", node, added, sorted(gone)))

    def disturb(self, key, by=None, *, is_rewrite=True):
        for dbt in self.running:
            if by is None or by.night != dbt.job.night:
                dbt.job.others_wrote.add(key)
                dbt.job.rewritten.update([key] if is_rewrite else ())

    def _make(self, manifest, node, job, *, refresh, status="success"):
        key, stored = node.relation.key, self.warehouse.stored[node.relation.key]
        parents = [manifest.nodes[parent] for parent in node.parents]
        is_ephemeral = node.materialized == "ephemeral"
        inputs = () if is_ephemeral else tuple(self.query(manifest, p, job) for p in parents)
        build = Build(job, self.warehouse.tick(), status)
        rows = [(row.id, job.night, row.flaw) for read in inputs for row in read.rows]
        rows = [] if job.partial else sorted(rows)
        if node.materialized in LIVE:
            tables = manifest.ancestors(node.id, through=LIVE) - {node.id}
            reads = () if is_ephemeral else [manifest.nodes[key].relation.key for key in tables]
            self.warehouse.create(node, reads=reads)
        elif node.keeps_rows and not refresh:
            has, before = {row.id for row in stored.rows}, set(stored.rows)
            self.warehouse.write(key, [row for row in rows if row[0] not in has])
            build.rows, build.kept = frozenset(stored.rows) - before, self.builds[key]
            build.inputs, build.missing_batches = inputs, build.kept.missing_batches
        else:
            self.warehouse.create(node, rows)
            build.rows, build.inputs = frozenset(self.warehouse.stored[key].rows), inputs
        self.builds[key] = build
        job.others_wrote -= set() if build.kept else {key}
        self.disturb(key, by=job)
        return build

    def build(self, manifest, node, job, refresh, fault):
        """`fault` is `error`; `half`, which writes first; or None."""
        key = node.relation.key
        self.skipped.discard(key)
        try:
            if fault != "error":
                status = "error" if fault else "success"
                return self._make(manifest, node, job, refresh=refresh, status=status)
        except Missing:
            pass
        earlier = self.builds[key]
        self.builds[key] = Build(job, self.warehouse.tick(), "error", kept=earlier)
        self.builds[key].missing_batches = earlier.missing_batches
        return self.builds[key]

    def test(self, manifest, check, job):
        """Its failures, or None if it could not run."""
        try:
            saw = self.query(manifest, manifest.nodes[check.guards[0]], job)
        except Missing:
            return None
        rows = frozenset() if job.partial else saw.rows
        if "where" in check.config:
            newest = max((row.night for row in rows), default=0)
            if saw.build.kept and saw.build.rows:  # Jobs that overlap may build out of order.
                newest = min(newest, saw.build.job.night)
            rows = frozenset(row for row in rows if row.night >= newest)
        failures = sum(row.flaw == saw.node.id for row in rows)
        if not job.partial:
            is_watched = saw.node.id in manifest.gated
            sighting = Sighting(saw, rows, not failures, "where" not in check.config, is_watched)
            self.sightings[check.id, saw.node.relation.key].append(sighting)
        return failures


class Dbt:
    """One invocation, a step at a time. `parts` are models and tests, in the order of the graph."""

    def __init__(self, world, manifest, parts, command="build", *, faults=None, **flags):
        self.world, self.manifest, self.faults = world, manifest, faults or {}
        self.parts = parts
        self.flags, self.refresh = flags, flags.get("refresh", False)
        partial, nodes = flags.get("partial"), [part for part in parts if isinstance(part, Node)]
        how = {"hooks": flags.get("hooks", ()), "start": flags.get("start", True)}
        self.run = Journaling(world.ledger, manifest, parts, command, partial, **how)
        selected = frozenset(node.relation.key for node in nodes)
        self.job = Job(
            self.run.began_at,
            len(world.jobs) + 1,
            selected,
            partial,
            bool(how["hooks"]),
            how["start"],
        )
        if not how["start"]:  # Nothing shows what stood when it began.
            self.job.others_wrote = world.warehouse.unstamped()
            if world.warehouse.engine == "duckdb" and not how["hooks"]:  # Nobody else could write.
                self.job.others_wrote &= world.builds.keys()
            self.job.rewritten = set(self.job.others_wrote)
        world.jobs.append(self.job)
        world.running.append(self)
        for node in nodes:
            if node.materialized == "ephemeral" and command != "retry" and how["start"]:
                world.build(manifest, node, replace(self.job, has_reported=True), False, None)
        self.waiting = [p for p in parts if getattr(p, "materialized", "") != "ephemeral"]
        self.to_retry, self._stopped, self._skipped, self._failed = [], set(), set(), set()
        world.log.append(f"{self.run.id} {manifest.project}: {command} {flags} {self.faults}")

    def step(self):
        part, manifest = self.waiting.pop(0), self.manifest
        is_test = isinstance(part, Check)
        above = manifest.ancestors(*(part.reads if is_test else part.parents))
        failed = self._failed - set(part.reads if is_test else ())
        if self.flags.get("skips", True) and not above.isdisjoint(self._stopped | failed):
            status = "skipped"
            self.run.report(part, status)
            self._skipped.update(() if is_test else [part.relation.key])
        else:
            status = self._test(part) if is_test else self._build(part)
        if status not in ("success", "pass", "warn"):
            self.to_retry.append(part)
            if not is_test:
                self._stopped.add(part.id)
            elif status != "skipped":
                self._failed.update(part.reads)
        self.world.log.append(f"  {self.run.id} {part.name}:{status}")

    def end(self):
        self.run.end()
        self.job.has_reported = True
        stored = self.world.warehouse.stored
        self.job.final = {key: replace(stored[key]) for key in self.job.others_wrote}
        before = self.job.first_rows
        rewritten = before.keys() & self.job.rewritten
        self.job.undone = {key for key in rewritten if before[key] <= set(stored[key].rows)}
        builds = self.world.builds
        self.world.skipped |= {key for key in self._skipped if builds[key].at < self.job.began_at}
        self.kill()

    def kill(self):
        self.world.running.remove(self)
        self.world.log.append(f"  {self.run.id} {'ends' if self.job.has_reported else 'is killed'}")

    def _build(self, node):
        start, fault = self.world.warehouse.tick(), self.faults.get(node.id)
        is_batch = isinstance(fault, int)
        refresh = self.refresh and fault != "half"
        build = self.world.build(
            self.manifest, node, self.job, refresh, None if is_batch else fault
        )
        details = {"full_refresh": self.refresh, "rows": len(build.rows)}
        if node.keeps_rows and build.status == "success" and "days" in self.flags:
            failed = {fault} if is_batch else set()
            built = set(self.flags["days"]) - failed
            build.missing_batches = (build.missing_batches - built) | failed
            self.world.batches[node.relation.key].append((build, built))
            build.status = "partial success" if failed else build.status
            for name, days in (("batches", built), ("failed_batches", failed)):
                details[name] = [(f"day {day}", f"day {day + 1}") for day in days]
        if build.status != "error" and (target := self.flags.get("hooks", {}).get(node.id)):
            written = self.manifest.nodes[target[0]]
            own = self.world.builds.get(written.relation.key)
            if own and own.job is self.job:
                is_untested = not any(isinstance(part, Check) for part in self.parts)
                is_duckdb = self.world.warehouse.engine == "duckdb"
                own.is_unplaced |= own.is_disturbed or (is_duckdb and is_untested)
            self.world.write(written, "append", target[1], self.job.night)
        self.run.report(node, build.status, start, **details)
        return build.status

    def _test(self, check):
        start = self.world.warehouse.tick()
        failures = self.world.test(self.manifest, check, self.job)
        failing = "fail" if check.is_required else "warn"
        status = "error" if failures is None else failing if failures else "pass"
        self.run.report(check, status, start, failures=failures)
        return status
