"""A random project, a random sequence of jobs and commands, and each verdict against the truth."""

from collections import Counter, defaultdict
from datetime import timedelta
from random import Random

from seamgate.verdict.facts import Candidate
from verdict.memory import MemoryLedger
from verdict.provenance import Rows
from verdict.records import check, manifest, node, source
from verdict.story import PUBLISHED, SUPERSEDED, UNCHANGED, outcomes
from verdict.truth import HELD, SOUND, UNSURE, Truth
from verdict.world import LIVE, Dbt, World

KINDS = {"table": 5, "view": 3, "incremental": 3, "snapshot": 1, "ephemeral": 1}
ACTIONS = 12


def play(seed):
    """Counts of what happened. It raises AssertionError, with the story, at a wrong verdict."""
    sequence = Sequence(Random(seed))
    try:
        for _ in range(ACTIONS):
            sequence.act()
    except AssertionError as error:
        raise AssertionError("\n".join([f"seed {seed}: {error}", *sequence.world.log])) from None
    return sequence.counts


def random_project(random):
    """Nodes, parents first, each followed by the tests that can run once it is built."""
    parts = [source(f"s{n}") for n in range(random.randint(1, 2))]
    nodes, unstored = list(parts), {part.id for part in parts}
    parts += [check(f"t_{part.id}", part.id) for part in nodes if random.random() < 0.5]
    size = random.randint(2, 7)
    for n in range(size):
        kind = random.choices(list(KINDS), list(KINDS.values()))[0] if n < size - 1 else "table"
        parents = dict.fromkeys(random.choice(nodes[-4:]).id for _ in range(random.randint(1, 2)))
        publish = kind != "ephemeral" and (n == size - 1 or random.random() < 0.5)
        group = random.choice([None, None, None, "g", "h"]) if publish else None
        new = node(f"m{n}", kind, *parents, publish=publish, group=group)
        unstored |= {new.id} if kind in LIVE and unstored & set(parents) else set()
        parts.append(new)
        for count in range(random.choice([0, 1, 1, 2])):
            other = random.choice(nodes).id
            declared = random.choice(
                [
                    ((), {}),
                    ((), {}),
                    ((), {"severity": "warn"}),
                    ((), {"where": "is_new"}),
                    ((other,), {"type": "relationships"}),
                    (tuple(parents), {"type": "seamgate.cardinality"}),
                ]
            )
            if publish and new.id in unstored:  # With a test that can fail, it is refused.
                declared = ((), {"severity": "warn"})
            parts.append(check(f"t{count}_{new.id}", new.id, *declared[0], **declared[1]))
        nodes.append(new)
    return parts


class Sequence:
    def __init__(self, random):
        self.random, self.parts, self.counts = random, random_project(random), Counter()
        self.ledger = MemoryLedger(manifest(*self.parts))
        self.manifest = self.ledger.manifest
        self.world = World(self.ledger, random, random.choice([0.03, 0.08, 0.2]))
        self.truth = Truth(self.world)
        self.running, self.ended = [], []
        self.releases, self.served = defaultdict(list), {}
        self.groups = defaultdict(list)
        for published in self.manifest.published:
            self.groups[published.policy.group or published.id].append(published.id)
        self.world.log += map(_describe, self.parts)

    def act(self):
        actions = {
            self.build_all: 6,
            self.build_some: 6,
            self.run_then_test: 3,
            self.test_some: 3,
            self.one_process_per_model: 1,
            self.retry: 2,
            self.overlap: 2,
            self.kill: 0.7,
            self.deliver: 3,
            self.override: 4,
            self.rollback: 1,
            self.reset: 1,
        }
        action = self.random.choices(list(actions), list(actions.values()))[0]
        self.ledger.tick(hours=self.random.choice([1, 1, 1, 25]))
        action()
        if self.ended and self.random.random() < 0.6:
            self.promote(self.random.choices(self.ended[-2:], [1, 8][-len(self.ended) :])[0])

    def build_all(self):
        self._finish(self._begin(self._selection(self.manifest.nodes)))

    def build_some(self):
        self._finish(self._begin(self._selection(self._some())))

    def run_then_test(self):
        parts = self._selection(self.random.choice([self._some(), self.manifest.nodes]))
        self._finish(self._begin([part for part in parts if part.id in self.manifest.nodes]))
        if self.ended and self.random.random() < 0.3:
            self.promote(self.ended[-1])
        self._finish(Dbt(self.world, [part for part in parts if part.id in self.manifest.checks]))

    def test_some(self):
        parts = self._selection(self.random.choice([self._some(), self.manifest.nodes]))
        self._finish(Dbt(self.world, [part for part in parts if part.id in self.manifest.checks]))

    def one_process_per_model(self):
        for key in self.manifest.nodes:
            self._finish(Dbt(self.world, self._selection([key])))

    def retry(self):
        if self.ended and (last := self.ended[-1]).to_retry:
            flags = {"partial": last.partial, "refresh": last.refresh, "fast": last.fast}
            self.counts["retries"] += 1
            self._finish(Dbt(self.world, last.to_retry, "retry", **flags))

    def overlap(self):
        """Each job may be promoted when it ends, while the other is still going."""
        self.counts["overlaps"] += 1
        unbegun = [self.manifest.nodes, self._some()]
        self.random.shuffle(unbegun)
        while unbegun or self.running:
            if unbegun and (not self.running or self.random.random() < 0.3):
                self.running.append(self._begin(self._selection(unbegun.pop())))
            dbt = self.random.choice(self.running)
            if dbt.waiting:
                dbt.step(lambda dbt=dbt: self._meanwhile(dbt))
            else:
                self.running.remove(dbt)
                self._finish(dbt)
                if self.random.random() < 0.7:
                    self.promote(dbt)

    def kill(self):
        dbt = self._begin(self._selection(self._some()))
        for _ in range(self.random.randint(0, len(dbt.waiting))):
            if dbt.waiting:
                dbt.step()
        self.counts["killed runs"] += 1
        self.world.log.append(f"  {dbt.job.id} is killed")

    def deliver(self):
        chosen = self.random.choice([n for n in self.manifest.nodes.values() if n.is_source])
        is_bad = self.random.random() < 0.4
        self.world.deliver(chosen, is_bad=is_bad)
        self.counts["bad deliveries"] += is_bad
        self.world.log.append(f"{chosen.id} is delivered, {is_bad=}")

    def override(self):
        if not self.ended:
            return
        self.promote(self.ended[-1])
        holds = [hold for hold in self.ledger.holds if hold.is_latest and not hold.is_final]
        weights = [5 if hold.failures else 1 for hold in holds]
        key = self.random.choices(holds, weights)[0].unique_id if holds else None
        length = self.random.choice([None, timedelta(hours=2), timedelta(days=3)])
        if key and self.ledger.override(key, length):
            self.truth.override(key, length and self.ledger.now + length)
            self.counts["overrides"] += 1
            self.world.log.append(f"override {key} for {length}")

    def rollback(self):
        """To any other release, which may be forward again."""
        keys = [key for key, releases in self.releases.items() if len(releases) > 1]
        if keys:
            key = self.random.choice(keys)
            releases = self.releases[key]
            place = self.random.choice([n for n in range(len(releases)) if n != self.served[key]])
            self.ledger.rollback(key, releases[place][1])
            self.served[key] = place
            self.truth.withdrawn |= {rows.build for rows, _ in releases[place + 1 :]}
            self.truth.withdrawn.discard(releases[place][0].build)
            self.counts["rollbacks"] += 1
            self.world.log.append(f"rollback {key} to {releases[place][0].job.id}")

    def reset(self):
        if keys := [key for key in self.served if self.manifest.nodes[key].keeps_rows]:
            key = self.random.choice(keys)
            self.ledger.reset(key)
            served = self.releases[key][self.served[key]][0]
            self.world.put(Rows(served.node, self.world.before, "reset", copy_of=served))
            self.counts["resets"] += 1
            self.world.log.append(f"reset {key}")

    def promote(self, dbt):
        self.ledger.tick()
        judgement, candidates = self.ledger.judge(dbt.job.id, self._inspect)
        whole, _ = self.ledger.judge(dbt.job.id, self._inspect, whole_journal=True)
        found = outcomes(judgement)
        self.world.log.append(f"promote {dbt.job.id}: {found}")
        assert found == outcomes(whole), f"the whole journal gives {outcomes(whole)}"

        overtaken = {key: self._is_overtaken(key, dbt.job) for key in found}
        groups = [(keys, not any(map(overtaken.get, keys))) for keys in self.groups.values()]
        for keys, is_judged in groups:
            self._weigh_emptiness(keys, is_judged)
        levels = self.truth.weigh(groups)
        for keys, is_judged in groups:
            builders = (self.world.tables[key].job for key in keys)
            if any(job.began_at > dbt.job.began_at for job in builders):
                # A cancelled build has no timing, so it may have been the last to write.
                may_be_last = not dbt.job.cancelled.isdisjoint(keys)
                is_held = may_be_last and any("build_failed" in found[key] for key in keys)
                assert is_held or {found[key] for key in keys} == {SUPERSEDED}, (
                    f"a later job built {keys}"
                )
            for key in keys:
                self._compare(key, found[key], levels[key], keys, is_judged)

        self.ledger.record(judgement)
        self.ledger.publish(judgement, candidates)
        for key in (key for key, outcome in found.items() if outcome == PUBLISHED):
            rows = self.world.standing(key)
            self.truth.settle(rows)
            self.truth.emptied.pop(rows, None)
            self.served[key] = len(self.releases[key])
            self.releases[key].append((rows, self.ledger.served[key]))
        self.counts["promotions"] += 1

    def _compare(self, key, outcome, level, group, is_judged):
        truth = self.truth
        is_claimed = any(c.is_open for member in group for c in self.world.claims[member])
        if outcome == PUBLISHED:
            assert self.world.tables[key].job.has_reported, f"{key} is another job's by now"
        if not truth.is_new(key):
            assert outcome in (UNCHANGED, SUPERSEDED) or is_claimed, f"{key} has no new build"
            assert outcome != PUBLISHED, f"{key} is published twice"
        elif outcome == SUPERSEDED:
            assert not is_judged, f"{key} is superseded, and no other job has begun on it"
            self.counts["superseded"] += 1
        elif outcome == UNCHANGED:
            new = filter(truth.is_new, group)
            assert all(map(truth.is_untouched, new)), f"{key} was not judged"
        else:
            level = UNSURE if self._is_blind(key) else level
            faults = [
                (f.rows.node.id, f.rows.job.id, f.kind, f.check_id, *weight)
                for f, weight in truth.faults(self.world.standing(key)).items()
            ]
            if outcome == PUBLISHED:
                assert level != HELD, f"{key} is published, in spite of {faults}"
            else:
                assert level != SOUND, f"{key} is held for no reason"
            what = "published" if outcome == PUBLISHED else "held"
            self.counts[f"{what}, {'either is right' if level == UNSURE else 'as it must be'}"] += 1
            self.counts.update(f"held as {reason}" for reason in outcome.split() if what == "held")

    def _is_blind(self, key):
        """A job that has not reported has written upstream, between another's steps."""
        unseen = {key for dbt in self.running for key in dbt.job.wrote_unseen}
        return bool(unseen) and not unseen.isdisjoint(self._tied_to(key))

    def _tied_to(self, key):
        found, size = {key}, 0
        while len(found) > size:
            size = len(found)
            found |= {k for keys in self.groups.values() if found & set(keys) for k in keys}
            found |= {k for n in found for c in self.manifest.guarding[n] for k in c.reads}
            found = self.manifest.ancestors(*found)
        return found

    def _is_overtaken(self, key, job):
        behind = set(self.world.behind(key))
        later = [other for other in self.world.jobs if other.began_at > job.began_at]
        return any(behind & other.selected for other in later) or self._is_rewritten(key)

    def _is_rewritten(self, key):
        """As an engine can tell, from the tables themselves."""
        tables = filter(None, map(self.world.tables.get, self.world.behind(key)))
        return any(
            not rows.job.has_reported and rows.node.id in rows.job.wrote_unseen for rows in tables
        )

    def _inspect(self, version):
        key = version.node.id
        return Candidate(not self.world.tables[key].is_empty, is_rewritten=self._is_rewritten(key))

    def _weigh_emptiness(self, keys, is_judged):
        """Only a promotion looks at whether a table is empty."""
        tables, truth = self.world.tables, self.truth
        serves = {
            k: k in self.served and not self.releases[k][self.served[k]][0].is_empty for k in keys
        }
        new = [k for k in keys if truth.is_new(k) and not truth.is_skipped(k)]
        new = [k for k in new if tables[k].how in ("success", "old") and not tables[k].job.partial]
        is_empty = all(tables[k].is_empty if k in new else not serves[k] for k in keys)
        is_sure = is_judged and not any(c.is_open for c in self.world.claims_on(*keys))
        is_sure &= all(tables[k].job.has_reported for k in keys)
        for key in new:
            if is_sure:
                truth.emptied[tables[key]] = HELD if is_empty and serves[key] else SOUND
            elif tables[key].is_empty:
                truth.emptied[tables[key]] = UNSURE

    def _meanwhile(self, dbt):
        for other in self.running:
            if other is not dbt and other.waiting and self.random.random() < 0.2:
                other.step()

    def _some(self):
        """One node, with what is above or below it; or any few."""
        keys, one = list(self.manifest.nodes), self.random.choice(list(self.manifest.nodes))
        below = [key for key in keys if one in self.manifest.ancestors(key)]
        few = [key for key in keys if self.random.random() < 0.5]
        return self.random.choice([[one], below, self.manifest.ancestors(one), few])

    def _selection(self, keys):
        """The models, and each test that reads any of the nodes."""
        return [
            part
            for part in self.parts
            if any(key in keys for key in getattr(part, "reads", [part.id]))
            and not getattr(part, "is_source", False)
        ]

    def _begin(self, parts):
        flags = {
            "partial": self.random.choices([None, "empty", "sample"], [40, 2, 1])[0],
            "refresh": self.random.random() < 0.15,
            "fast": self.random.random() < 0.25,
        }
        return Dbt(self.world, parts, **flags)

    def _finish(self, dbt):
        while dbt.waiting:
            dbt.step()
        dbt.end()
        self.ended.append(dbt)
        self.counts["dbt runs"] += 1
        self.counts["runs cut by --fail-fast"] += bool(dbt.job.cancelled)
        self.counts["runs with --empty or --sample"] += bool(dbt.partial)


def _describe(part):
    if hasattr(part, "reads"):
        return f"  {part.name} {part.type} {part.reads} {part.config}"
    policy = f"published {part.policy.group or ''}" if part.is_published else ""
    return f"{part.id} {part.materialized} {part.parents} {policy}"
