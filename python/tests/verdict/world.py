"""A simulated dbt and warehouse. Jobs act on rows, and journal only what the hooks would."""

from collections import defaultdict

from verdict.memory import Journaling
from verdict.provenance import Claim, Job, Rows, Sighting

LIVE = ("view", "ephemeral")


class World:
    def __init__(self, ledger, random, trouble):
        """`trouble` is about how often a step goes wrong."""
        self.ledger, self.manifest = ledger, ledger.manifest
        self.random, self.trouble = random, trouble
        self.tables, self.deliveries, self.jobs, self.log = {}, {}, [], []
        self.claims, self.sightings = defaultdict(set), defaultdict(list)
        self.queried, self._failures, self._in_flight = {}, {}, []
        self.before = before = Job("before-journal", Rows.written_at, has_reported=True)
        for node in self.manifest.nodes.values():
            if node.is_source:
                self.deliver(node, is_bad=False)
            else:
                inputs = () if node.materialized in LIVE else self._parents(node, before)
                self.tables[node.id] = Rows(node, before, "old", inputs=inputs)

    def deliver(self, source, *, is_bad):
        self.deliveries[source.id] = (self.ledger.tick(), is_bad)

    def query(self, node_id, job):
        node, stored = self.manifest.nodes[node_id], self.tables.get(node_id)
        if node.is_source:
            return self.queried.setdefault((node_id, job), Rows(node, job, "read"))
        if node.materialized not in LIVE:
            return stored
        inputs = self._parents(node, job)
        rows = Rows(node, stored.job, stored.how, inputs=inputs, definition=stored)
        return self.queried.setdefault((stored, inputs), rows)

    def standing(self, node_id):
        return self.query(node_id, self.tables[node_id].job)

    def behind(self, *node_ids):
        """The nodes, and all that a query on them reads."""
        found = list(node_ids)
        for key in found:
            node = self.manifest.nodes[key]
            found += node.parents if node.materialized in LIVE else ()
        return list(dict.fromkeys(found))

    def claims_on(self, *node_ids):
        return frozenset(claim for key in self.behind(*node_ids) for claim in self.claims[key])

    def put(self, rows):
        key = rows.node.id
        self.tables[key].replaced_at = rows.written_at = self.ledger.now
        self.tables[key] = rows
        self.claims[key] = {
            claim._replace(is_overtaken=True)
            for claim in self.claims[key]
            if claim.job is not rows.job and not claim.job.has_reported
        }

    def begin(self, parts, command, partial):
        nodes = [part for part in parts if part.id in self.tables]
        run = Journaling(self.ledger, nodes, command, partial)
        # dbt does not say what a retry selects.
        selected = set(self.tables) if command == "retry" else {node.id for node in nodes}
        job = Job(run.id, run.began_at, selected, partial)
        self._act(job)
        self.jobs.append(job)
        for key in selected:
            if self.manifest.nodes[key].materialized != "ephemeral":
                self.claims[key].add(Claim(job, key))
            elif command != "retry":
                self.put(Rows(self.manifest.nodes[key], job))
        return job, run

    def build(self, job, run, node, refresh, meanwhile, *, is_cancelled=False):
        start, status = self.ledger.tick(), "success"
        if is_cancelled:
            status = "cancelled"
        elif self.random.random() < self.trouble / 2:
            is_batched = node.materialized == "incremental" and self.random.random() < 0.5
            status = "partial success" if is_batched else "error"
        rows = Rows(node, job, status)
        if node.materialized not in LIVE:
            rows.inputs, rows.claims = self._parents(node, job), self.claims_on(*node.parents)
            rows.is_empty = self.random.random() < self.trouble / 2
        self._take_time(job, rows, meanwhile)
        if node.keeps_rows:
            earlier = self.tables[node.id]
            is_afresh = refresh and node.materialized == "incremental"
            is_afresh &= status in ("success", "partial success")
            rows.kept = None if is_afresh else earlier
            rows.claims |= {claim for claim in self.claims[node.id] if claim.job is not job}
            rows.wiped_history = job.partial == "empty" and (
                is_afresh or node.materialized == "snapshot"
            )
        if not is_cancelled:
            run.report(node, status, start, full_refresh=refresh)
        if job.is_interleaved:
            job.wrote_unseen.add(node.id)
        self.put(rows)
        self.log.append(f"  {job.id} {node.id}:{status}{' (empty)' * rows.is_empty}")
        return status

    def test(self, job, run, check, meanwhile):
        start, failures = self.ledger.tick(), self._count_failures(job, check)
        failing = "fail" if check.is_required else "warn"
        status = "error" if failures is None else failing if failures else "pass"
        saw = {key: self.query(key, job).shape for key in check.reads}
        sighting = Sighting(check, job, status, failures, start, saw, self.claims_on(*check.reads))
        self._take_time(job, sighting, meanwhile)
        run.report(check, status, start, failures=failures)
        self.sightings[check.id].append(sighting)
        self.log.append(f"  {job.id} {check.name}:{status} {failures}")
        return status

    def _count_failures(self, job, check):
        """The same rows give the same answer, unless the query breaks. Trouble tends to last."""
        if job.partial:
            return 0
        if self.random.random() < self.trouble / 6:
            return None
        behind = self.behind(*check.reads)
        data = (check.id, *(self.tables.get(key) or self.deliveries[key] for key in behind))
        if data not in self._failures:
            is_bad = any(self.deliveries[key][1] for key in behind if key in self.deliveries)
            chance = 0.8 if is_bad else 0.5 if self._failures.get(check.id) else self.trouble
            failures = self.random.randint(1, 3) if self.random.random() < chance else 0
            self._failures[data] = self._failures[check.id] = failures
        return self._failures[data]

    def _take_time(self, job, made, meanwhile):
        """A step reads when it starts and writes when it ends. Another job may step between."""
        self._in_flight.append(made)
        if len(self._in_flight) == 1:
            meanwhile()
        else:
            for both in self._in_flight:
                both.is_blurred = True
        self._in_flight.pop()
        self._act(job)

    def _act(self, job):
        for other in self.jobs:
            other.is_interleaved |= other is not job

    def _parents(self, node, job):
        return tuple(self.query(key, job) for key in node.parents)


class Dbt:
    """One invocation, a step at a time. `parts` are models and tests, in the order of the graph."""

    def __init__(self, world, parts, command="build", *, partial=None, refresh=False, fast=False):
        self.world, self.refresh, self.fast, self.partial = world, refresh, fast, partial
        self.job, self.run = world.begin(parts, command, partial)
        self.waiting = [p for p in parts if getattr(p, "materialized", "") != "ephemeral"]
        self.to_retry, self._stops = [], []
        flags = {f"--{partial}": partial, "--full-refresh": refresh, "--fail-fast": fast}
        words = [*filter(flags.get, flags), *(p.id for p in parts if p.id in world.tables)]
        world.log.append(f"{self.job.id}: {command} {' '.join(words)}")

    def step(self, meanwhile=lambda: None):
        part = self.waiting.pop(0)
        is_model = part.id in self.world.tables
        if self._is_stopped(part):
            status = self._skip(part)
        elif is_model:
            status = self.world.build(self.job, self.run, part, self.refresh, meanwhile)
        else:
            status = self.world.test(self.job, self.run, part, meanwhile)
        if status not in ("success", "pass", "warn"):
            self.to_retry.append(part)
            if status != "skipped":
                self._stops.append(({part.id} if is_model else set(part.reads), is_model))
                self._cancel_the_rest()

    def end(self):
        self.run.end()
        self.job.has_reported = True
        self.world.log.append(f"  {self.job.id} ends")

    def _is_stopped(self, part):
        """A failure stops what is built from all that it read. A failed test stops no test."""
        is_model, manifest = part.id in self.world.tables, self.world.manifest
        above = manifest.ancestors(*(part.parents if is_model else part.reads))
        stopped = self.job.skipped & above
        return stopped or any(r <= above and (is_model or of_model) for r, of_model in self._stops)

    def _skip(self, part, message=None):
        self.run.report(part, "skipped", message=message)
        if part.id in self.world.tables:
            self.job.skipped.add(part.id)
            self.world.log.append(f"  {self.job.id} {part.id}:skipped")
        return "skipped"

    def _cancel_the_rest(self):
        while self.fast and self.waiting:
            part = self.waiting.pop(0)
            if part.id in self.world.tables:
                if not self._is_stopped(part) and self.world.random.random() < 0.6:
                    self.world.build(
                        self.job, self.run, part, self.refresh, lambda: None, is_cancelled=True
                    )
                self.job.cancelled.add(part.id)
                self.world.claims[part.id].add(Claim(self.job, part.id))
            else:  # dbt begins on no model before the tests above it have run.
                self._stops.append((set(part.reads), False))
            self._skip(part, "Skipping due to fail_fast")
            self.to_retry.append(part)
