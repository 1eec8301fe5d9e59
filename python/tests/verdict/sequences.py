"""A random project, random jobs, writes and commands, and each verdict against the truth."""

from collections import Counter, defaultdict
from dataclasses import replace
from random import Random

from seamgate.errors import NoUsableRun
from seamgate.graph import LIVE, Node
from verdict.memory import MemoryLedger
from verdict.records import check, manifest, node, source
from verdict.story import PUBLISHED, SUPERSEDED, UNCHANGED, outcomes
from verdict.truth import EITHER, NONE, OWED, UNSOUND, Truth
from verdict.warehouse import ENGINES, Warehouse
from verdict.world import Build, Dbt, World

KINDS = {"table": 4, "view": 3, "incremental": 3, "ephemeral": 1}
ACTIONS = 7


def play(seed, **how):
    """Counts of what happened. It raises AssertionError, with the story, at a wrong verdict."""
    sequence = Sequence(Random(seed), **how)
    try:
        for _ in range(ACTIONS):
            sequence.act()
    except AssertionError as error:
        raise AssertionError("\n".join([f"seed {seed}: {error}", *sequence.world.log])) from None
    finally:
        sequence.ledger.engine.database.close()
    counts = sequence.counts
    if not (counts["writes to models"] or counts["writes during a run"] or counts["missed hooks"]):
        verdicts = {
            what: n for what, n in counts.items() if what.startswith(("published,", "held,"))
        }
        counts.update(
            {f"where only dbt wrote to models or in runs: {k}": n for k, n in verdicts.items()}
        )
    return counts


def random_project(random, prefix=""):
    """Nodes, parents first, each followed by its test."""
    nodes = [source(f"{prefix}s{n}") for n in range(random.choice([1, 1, 2]))]
    size = random.randint(1, 4)
    for n in range(size):
        kinds = [kind for kind in KINDS if kind != "ephemeral" or n < size - 1]
        kind = random.choices(kinds, [KINDS[kind] for kind in kinds])[0]
        parents = dict.fromkeys(random.choice(nodes[-2:]).id for _ in range(random.randint(1, 2)))
        publish = kind != "ephemeral" and (n == size - 1 or random.random() < 0.4)
        group = random.choice([None, None, None, f"{prefix}g"]) if publish else None
        policy = {"publish": publish, "group": group, "allow_empty": True}
        nodes.append(node(f"{prefix}m{n}", kind, *parents, **policy))
    parts = []
    for one in nodes:
        declared = [
            None,
            None,
            {"type": "not_null"},
            {"type": "not_null"},
            {},
            {"severity": "warn"},
        ]
        declared += [{"type": "not_null", "where": "newest"}] * 4 * one.keeps_rows
        test = random.choice(declared)
        parts += [one, *([check(f"t_{one.id}", one.id, **test)] if test is not None else [])]
    return parts


def elsewhere(parts, tenant):
    """The same project under other vars: the same ids, in other schemas."""

    def moved(part):
        relation = part.relation._replace(schema=f"{part.relation.schema}_{tenant}")
        schema = part.policy.schema and f"{part.policy.schema}_{tenant}"
        return replace(part, relation=relation, policy=replace(part.policy, schema=schema))

    return [moved(part) if isinstance(part, Node) else part for part in parts]


class Sequence:
    def __init__(self, random, engine=None):
        self.random, self.counts = random, Counter()
        self.ledger = MemoryLedger(Warehouse(engine or random.choice(ENGINES)))
        self.world, self.warehouse = World(self.ledger), self.ledger.warehouse
        self.truth, self.trouble = Truth(self.world), random.choice([0.05, 0.15])
        self.is_shared = self.warehouse.engine != "duckdb"
        self.sites, self.last = {}, {}
        self.releases, self.served = defaultdict(list), {}
        self.world.log.append(self.warehouse.engine)
        for name, parts in self.projects().items():
            self.sites[name] = (replace(manifest(*parts), project=name.partition(" ")[0]), parts)
            self.world.found(self.sites[name][0])
            self.world.log += [f"{name}:", *map(_describe, parts)]
        self.manifest, self.parts = self.sites["shop"]
        self.site = "shop"

    def projects(self):
        """One ledger may serve a second project, a tenant, or jobs that disable the last model."""
        parts = random_project(self.random)
        last = next(part for part in reversed(parts) if isinstance(part, Node))
        fewer = parts[: parts.index(last)]
        others = [{}] * 6 + [{"mill": random_project(self.random, "x")}]
        others += [{"shop b": elsewhere(parts, "b")}]
        others += [{"shop less": fewer}] * any(getattr(p, "is_published", False) for p in fewer)
        return {"shop": parts} | self.random.choice(others)

    def actions(self):
        return {
            self.build_all: 6,
            self.build_some: 6,
            self.run_some: 2,
            self.run_then_test: 2,
            self.test_some: 1.5,
            self.retry: 1.5,
            self.overlap: 0.5 * self.is_shared,
            self.kill: 0.4,
            self.override: 0.3,
            self.rollback: 0.3,
            self.reset: 0.3,
        }

    def act(self):
        actions = self.actions()
        self.site = self.random.choice(["shop", *self.sites])
        self.manifest, self.parts = self.sites[self.site]
        self.warehouse.tick(hours=self.random.choice([1, 1, 1, 25]))
        self.between_runs()
        self.random.choices(list(actions), list(actions.values()))[0]()
        if self.site in self.last and self.random.random() < 0.6:
            self.between_runs(0.2)
            self.promote(self.last[self.site])

    def between_runs(self, share=1):
        for one in self._tables():
            if self.random.random() < share * (0.5 if one.is_source else self.trouble / 2):
                self._write(one, self.random.choice(["append", "append", "delete", "replace"]))

    def build_all(self):
        self._finish(self._begin(self._selection(self.manifest.nodes)))

    def build_some(self):
        self._finish(self._begin(self._selection(self._some())))

    def run_some(self, keys=None):
        parts = self._selection(keys or self._some())
        self._finish(self._begin([part for part in parts if isinstance(part, Node)]))

    def test_some(self, keys=None):
        parts = [
            part for part in self._selection(keys or self._some()) if not isinstance(part, Node)
        ]
        self._finish(Dbt(self.world, self.manifest, parts, "test", skips=False) if parts else None)

    def run_then_test(self):
        keys = self.random.choice([self._some(), self.manifest.nodes])
        self.run_some(keys)
        self.between_runs(0.3)
        self.test_some(keys)

    def retry(self):
        if (last := self.last.get(self.site)) and last.to_retry:
            flags = {key: last.flags[key] for key in last.flags if key not in ("hooks", "start")}
            self.counts["retries"] += 1
            self._finish(Dbt(self.world, self.manifest, last.to_retry, "retry", **flags))

    def overlap(self):
        """Each job may be promoted when it ends, while the other is still going."""
        self.counts["overlaps"] += 1
        unbegun = [self.manifest.nodes, self._some()]
        self.random.shuffle(unbegun)
        while unbegun or self.world.running:
            if unbegun and (not self.world.running or self.random.random() < 0.3):
                self._begin(self._selection(unbegun.pop()), is_plain=True)
            elif (dbt := self.random.choice(self.world.running)).waiting:
                dbt.step()
            else:
                self._finish(dbt)
                if self.random.random() < 0.7:
                    self.promote(dbt)

    def kill(self):
        if dbt := self._begin(self._selection(self._some()), is_plain=True):
            for _ in range(self.random.randint(0, len(dbt.waiting))):
                dbt.step()
            dbt.kill()
            self.counts["killed runs"] += 1

    def override(self):
        if self.site in self.last and self.promote(self.last[self.site]):
            holds = [hold for hold in self.ledger.holds if hold.is_latest and not hold.is_final]
            one = self.manifest.nodes[self.random.choice(holds).unique_id] if holds else None
            if one and self.ledger.override(self.manifest, one):
                key = one.relation.key
                self.truth.overridden.add(self.world.builds.get(key, key))
                self.counts["overrides"] += 1
                self.world.log.append(f"override {key}")

    def rollback(self):
        """To any other release, which may be forward again."""
        keys = [n.relation.key for n in self.manifest.published]
        if keys := [key for key in keys if len(self.releases[key]) > 1]:
            key = self.random.choice(keys)
            releases = self.releases[key]
            place = self.random.choice([n for n in range(len(releases)) if n != self.served[key]])
            self.ledger.rollback(self.manifest, releases[place][1])
            self.served[key] = place
            self.truth.withdrawn |= {contents.build for contents, _ in releases[place + 1 :]}
            self.truth.withdrawn.discard(releases[place][0].build)
            self.counts["rollbacks"] += 1
            self.world.log.append(f"rollback {key} to its release {place}")

    def reset(self):
        keys = [n.relation.key for n in self.manifest.published if n.keeps_rows]
        if keys := [key for key in keys if key in self.served]:
            key = self.random.choice(keys)
            contents, release = self.releases[key][self.served[key]]
            stored, earlier = self.warehouse.stored[key], self.world.builds[key]
            self.warehouse.tick()
            self.warehouse.write(key, sorted(row[:3] for row in contents.rows), stored.rows)
            self.ledger.reset(self.manifest, release)
            build = Build(self.world.before, self.warehouse.now, "reset", frozenset(stored.rows))
            made = [(b, days) for b, days in self.world.batches[key] if b.job.has_reported]
            lost = {d for b, days in made if b.at > contents.build.at for d in days}
            build.inputs, build.missing_batches = (contents,), earlier.missing_batches | lost
            self.world.builds[key] = build
            self.world.skipped.discard(key)
            self.counts["resets"] += 1
            self.world.log.append(f"reset {key}")

    def promote(self, dbt):
        """Whether it had a run to judge."""
        try:
            assessment = self._assess(dbt)
        except NoUsableRun:
            assert self._is_overtaken(dbt), "it is superseded, and no other job has begun"
            return False
        found = outcomes(assessment.judgement)
        self.world.log.append(f"promote {dbt.run.id}: {found}")
        nodes = self.manifest.published
        doubts = {one.id: self.truth.standing(self.manifest, one) for one in nodes}
        for one in nodes:
            self._compare(dbt, one, found[one.id], doubts, found)
        for node_id, release in self.ledger.record(assessment).items():
            contents = self.world.query(self.manifest, self.manifest.nodes[node_id])
            key = contents.node.relation.key
            if contents.build.job.has_reported:
                self.truth.published.add((contents.build, contents.writes))
            self.served[key] = len(self.releases[key])
            self.releases[key].append((contents, release))
        served = {n.id: self.releases[n.relation.key][-1:] for n in nodes}
        ids = {key: sorted(r.id for r in last[0][0].rows) for key, last in served.items() if last}
        self.world.script.append(("promote", found, ids))
        self.counts["promotions"] += 1
        return True

    def _assess(self, dbt):
        """As `promote` does: it runs the stale tests again, and judges anew."""
        for _ in range(3):
            assessment = self.ledger.assess(self.manifest, dbt.run)
            retests = sorted(assessment.judgement.retests(), key=lambda r: not r.is_whole)
            checks = {r.check.id: r.check.whole if r.is_whole else r.check for r in retests}
            if not checks:
                break
            again = Dbt(self.world, self.manifest, list(checks.values()), "test", skips=False)
            while again.waiting:
                again.step()
            again.end()
            self.counts["tests run again"] += len(checks)
        return assessment

    def _compare(self, dbt, one, outcome, doubts, found):
        build = self.world.builds[one.relation.key]
        is_new = one.relation.key in self.world.skipped or not (
            build.status == "reset" or any(known is build for known, _ in self.truth.published)
        )
        doubt = doubts[one.id]
        why = f"{one.id} is {outcome}, and should be {doubt}: {self.truth.why[-6:]}"
        if outcome == PUBLISHED:
            assert is_new and not doubt & (UNSOUND | OWED), why
        elif outcome == SUPERSEDED:
            assert self._is_overtaken(dbt), why
        elif outcome == UNCHANGED:
            assert not is_new or build.status == "old", why
        else:
            doubt |= self._of_groups(one, doubts, found)
            assert doubt & (UNSOUND | EITHER), why
            self.counts.update(f"held as {reason}" for reason in outcome.split())
        if outcome not in (SUPERSEDED, UNCHANGED):
            is_either = doubt != NONE and not doubt & UNSOUND
            what = "published" if outcome == PUBLISHED else "held"
            self.counts[f"{what}, {'either is right' if is_either else 'as it must be'}"] += 1

    def _of_groups(self, one, doubts, found):
        """A group is held as one, with what was built from it. That rule has tests of its own."""
        above = (self.manifest.nodes[key] for key in self.manifest.ancestors(one.id))
        groups = {other.policy.group for other in above} - {None}
        tied = [other.id for other in self.manifest.published if other.policy.group in groups]
        doubt = NONE
        for key in tied if any("group_held" in found[key] for key in tied) else ():
            doubt |= doubts[key]
            # A job that stops at a failure leaves a member behind its group. So does a reset.
            if found[key] == UNCHANGED:
                member = self.manifest.nodes[key]
                is_reset = self.world.builds[member.relation.key].status == "reset"
                doubt |= self.truth.above(self.manifest, member) | (EITHER if is_reset else NONE)
        return doubt

    def _is_overtaken(self, dbt):
        others = [job for job in self.world.jobs if job is not dbt.job and job.selected]
        return any(job.began_at > dbt.job.began_at or not job.has_reported for job in others)

    def _tables(self):
        return [one for one in self.manifest.nodes.values() if one.materialized not in LIVE]

    def _write(self, one, how):
        self.world.write(one, how, self._flaw(one))
        self.counts["writes to sources" if one.is_source else "writes to models"] += 1

    def _flaw(self, one):
        below = [key for key in self.manifest.nodes if one.id in self.manifest.ancestors(key)]
        return self.random.choice(below) if self.random.random() < 2 * self.trouble else ""

    def _some(self, keys=None):
        """One node, with what is above or below it; or any few."""
        keys = keys or list(self.manifest.nodes)
        one = self.random.choice(keys)
        below = [key for key in keys if one in self.manifest.ancestors(key)]
        few = [key for key in keys if self.random.random() < 0.5]
        return self.random.choice([[one], below, self.manifest.ancestors(one), few or keys])

    def _selection(self, keys):
        """The models, and each test of any of the nodes."""
        chosen = (part for part in self.parts if getattr(part, "reads", [part.id])[0] in keys)
        return [part for part in chosen if not getattr(part, "is_source", False)]

    def _begin(self, parts, *, is_plain=False):
        if not any(getattr(part, "materialized", "") != "ephemeral" for part in parts):
            return None  # dbt has nothing to do, and fires no hook.
        random, flags = self.random, self._flags(parts, is_plain)
        self.counts["missed hooks"] += "start" in flags
        self.counts["writes during a run"] += "hooks" in flags
        faults = {}
        for one in parts:
            if isinstance(one, Node) and random.random() < self.trouble / 2:
                faults[one.id] = random.choice(self._faults(one, flags))
        return Dbt(self.world, self.manifest, parts, faults=faults, **flags)

    def _faults(self, one, flags):
        return ["error", "half", *flags.get("days", ())] if one.keeps_rows else ["error"]

    def _flags(self, parts, is_plain):
        random, first = self.random, self.random.randint(1, 3)
        models = [p.id for p in parts if isinstance(p, Node) and p.materialized != "ephemeral"]
        chances = {"refresh": 0.08, "partial": 0.02, "days": 0.3, "start": 0.02, "hooks": 0.04}
        values = {"refresh": True, "partial": "empty", "days": [first, first + 1], "start": False}
        flags = {key: values.get(key) for key in chances if random.random() < chances[key]}
        if flags.pop("hooks", False) is None and models and not is_plain:
            target = random.choice(self._tables())
            flags["hooks"] = {random.choice(models): (target.id, self._flaw(target))}
        return {key: flags[key] for key in flags if key != "start" or not is_plain}

    def _finish(self, dbt):
        if dbt is None:
            return
        while dbt.waiting:
            dbt.step()
            self._meanwhile(dbt)
        dbt.end()
        self.world.script.append(("dbt", dbt))
        self.last[self.site] = dbt
        self.counts["dbt runs"] += 1

    def _meanwhile(self, dbt):
        if self.is_shared and self.random.random() < self.trouble / 3:
            one = self.random.choice(
                [n for n in self._tables() for _ in range(1 + 3 * n.is_source)]
            )
            self._write(one, self.random.choice(["append"] * 4 + ["delete", "replace"]))
            self.counts["writes during a run"] += 1


def _describe(part):
    if hasattr(part, "reads"):
        return f"  {part.name} {part.type} {part.config}"
    policy = f"published {part.policy.group or ''}" if part.is_published else ""
    return f"{part.id} {part.materialized} {part.parents} {policy}"
