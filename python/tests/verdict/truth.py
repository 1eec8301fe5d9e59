"""What the gate owes each set of rows, from their real provenance. It uses none of its code.

Rows must be held, must be published, or may be either: where the journal cannot tell two
stories apart, the gate is free to be careful.
"""

from collections import defaultdict
from itertools import chain, product
from typing import NamedTuple

SOUND, UNSURE, HELD = 0, 1, 2


class Fault(NamedTuple):
    """One root cause. It is the same fault in all that is built from `rows`."""

    rows: object
    kind: str
    check_id: str | None = None
    sighting: object = None


class Weight(NamedTuple):
    holds: int
    taints: int = SOUND
    """Whether the rows are known to be wrong, so that an incremental model keeps the fault."""

    def at_most(self, level):
        return Weight(min(self.holds, level), min(self.taints, level))


class Truth:
    def __init__(self, world):
        self.world, self.manifest = world, world.manifest
        self.published, self.withdrawn, self.emptied = set(), set(), {}
        self._forgiven, self._excused, self._lasting = defaultdict(set), set(), []
        self._tied, self._faults = {}, {}

    def weigh(self, groups):
        """Each published model's level. `groups` has members, and whether no job overtook them."""
        self._tied = {}
        while True:
            self._faults = {}
            levels = {node.id: self._level(node.id) for node in self.manifest.published}
            tied = {}
            for members, is_sure in groups:
                new = list(filter(self.is_new, members))
                is_sure &= not all(map(self.is_untouched, new))
                for key in new:
                    level = max((levels[other] for other in members if other != key), default=0)
                    if level and not self.is_skipped(key):
                        tied[self.world.tables[key]] = level if is_sure else UNSURE
            if tied == self._tied:
                return levels
            self._tied = tied

    def is_skipped(self, key):
        since = self.world.tables[key].written_at
        jobs = (job for job in self.world.jobs if job.has_reported and key in job.skipped)
        return any(job.began_at > since or job is self.world.tables[key].job for job in jobs)

    def is_new(self, key):
        build = self.world.tables[key]
        return self.is_skipped(key) or (build.how != "reset" and build not in self.published)

    def is_untouched(self, key):
        """From before the journal, and never tested since."""
        seen = (s for check in self.manifest.guarding[key] for s in self.world.sightings[check.id])
        is_old = self.world.tables[key].how == "old" and not self.is_skipped(key)
        return is_old and not any(sighting.job.has_reported for sighting in seen)

    def settle(self, rows):
        self.published |= {rows, rows.build}
        self._forgiven[rows] |= self.faults(rows).keys()

    def override(self, key, until):
        """It accepts the faults of the standing rows, and may those of a view's earlier rows."""
        world = self.world
        standing = world.standing(key) if key in world.tables else None
        shown = [rows for rows in world.queried.values() if rows.node.id == key]
        shown = [rows for rows in shown if not standing or rows.build is standing.build]
        for rows in filter(None, [standing, *shown]):
            faults = self.faults(rows)
            self._forgiven[rows] |= faults.keys() if rows is standing else set()
            self._excused |= {_alike(rows, fault) for fault in faults}
            for fault, weight in faults.items():
                if fault.rows is rows and fault.sighting and fault.sighting.failures:
                    is_sure = rows is standing and weight.holds == HELD
                    self._lasting.append((fault, world.ledger.now, until, is_sure))

    def faults(self, rows):
        if rows not in self._faults:
            found = {}
            for fault, weight in [*self._own(rows), *self._inherited(rows), *self._carried(rows)]:
                weight = weight.at_most(self._left_of(rows, fault))
                if weight.holds:
                    found[fault] = Weight(*map(max, weight, found.get(fault, weight)))
            self._faults[rows] = found
        return self._faults[rows]

    def _level(self, key):
        if self.is_skipped(key):
            return HELD
        rows = self.world.standing(key)
        level = max((weight.holds for weight in self.faults(rows).values()), default=SOUND)
        if not self.is_new(key) and rows.definition:
            level = min(level, UNSURE)  # What is served of it is a frozen table.
        return max(level, any(claim.is_open for claim in self.world.claims_on(key)))

    def _left_of(self, rows, fault):
        """How much of a fault is left after publication and overrides."""
        if fault.kind in ("partial", "rolled back", "group") and fault.rows is rows:
            return HELD
        if fault in self._forgiven[rows] or (rows.how == "reset" and not fault.sighting):
            return SOUND
        # Once a source has passed, a later failure is no news about what was let through.
        is_let_through = rows in self.published or bool(self._forgiven[rows])
        left = UNSURE if is_let_through and fault.kind == "failed later" else HELD
        if fault.rows is rows and fault.sighting and fault.sighting.failures:
            left = min([left, *(self._lasts(fault, *override) for override in self._lasting)])
        is_repeat = any(fault[:3] == known[:3] for known in self._forgiven[rows])
        if (is_repeat and fault.rows is not rows) or _alike(rows, fault) in self._excused:
            return min(left, UNSURE)
        return left

    def _lasts(self, fault, accepted, at, until, is_sure):
        """Whether an override of one failure covers another of the same check."""
        rows, sighting = fault.rows, fault.sighting
        is_alike = (rows.node, fault.check_id) == (accepted.rows.node, accepted.check_id)
        if not is_alike or sighting.failures > accepted.sighting.failures:
            return HELD
        if rows is accepted.rows:
            return SOUND if is_sure else UNSURE
        if until and sighting.started_at < until and rows.build.replaced_at > at:
            return SOUND if is_sure and sighting.started_at > at else UNSURE
        return UNSURE if rows.definition and rows.build is accepted.rows.build else HELD

    def _own(self, rows):
        build, job = rows.build, rows.job
        if rows.how in ("error", "partial success"):
            yield Fault(rows, "broken"), Weight(HELD, HELD)
        if rows.how == "cancelled" or not (job.has_reported or self._is_unbuilt(rows)):
            yield Fault(rows, "unfinished"), Weight(HELD)
        if job.partial and not self._is_unbuilt(rows):
            yield Fault(rows, "partial"), Weight(HELD, HELD)
        if self._is_in_doubt(rows):
            yield Fault(rows, "in doubt"), Weight(UNSURE, UNSURE)
        if (rows.copy_of or build) in self.withdrawn:
            level = HELD if (rows.copy_of or rows) in self.published else UNSURE
            yield Fault(rows, "rolled back"), Weight(level, level)
        if self.emptied.get(rows):
            yield Fault(rows, "empty"), Weight(self.emptied[rows], self.emptied[rows])
        if build in self._tied:
            is_same = rows is self.world.standing(rows.node.id)
            yield Fault(rows, "group"), Weight(self._tied[build] if is_same else UNSURE)
        for check in self.manifest.guarding[rows.node.id]:
            yield from self._of_check(rows, check)

    def _is_in_doubt(self, rows):
        is_reported = rows.job.has_reported or self._is_unbuilt(rows)
        return rows.build.is_blurred or not is_reported or any(c.is_open for c in rows.claims)

    def _is_unbuilt(self, rows):
        return rows.node.materialized in ("source", "ephemeral")

    def _of_check(self, rows, check):
        """A sighting that the journal cannot place may count or not: try it both ways."""
        seen = self._sightings(rows, check)
        ways = [([], [s]) if self._is_vague(s) else ([s],) for s in seen]
        stories = {_read_results(rows, check, list(chain(*way))) for way in product(*ways)}
        for fault, weight in filter(None, stories):
            yield fault, weight.at_most(HELD if len(stories) == 1 else UNSURE)
        if any(map(self._is_vague, seen)):
            yield Fault(rows, "in doubt"), Weight(UNSURE)

    def _is_vague(self, sighting):
        return sighting.is_blurred or any(claim.is_open for claim in sighting.claims)

    def _sightings(self, rows, check):
        """The reported runs of a test on these very rows, beside the inputs that they had."""
        key, inputs = rows.node.id, _made_from(rows) if len(check.reads) > 1 else {}
        since = rows.job.began_at if rows.node.is_source else rows.written_at
        found = [
            sighting
            for sighting in self.world.sightings[check.id]
            if sighting.job.has_reported and not sighting.job.partial
            if sighting.saw[key] == rows.shape and sighting.started_at >= since
            if all(shape in inputs.get(other, [shape]) for other, shape in sighting.saw.items())
        ]
        return sorted(found, key=lambda sighting: sighting.started_at)

    def _inherited(self, rows):
        for read in rows.inputs:
            for fault, weight in self.faults(read).items():
                is_old_table = rows.how == "old" and not rows.definition
                yield fault, Weight(weight.taints, weight.taints) if is_old_table else weight

    def _carried(self, rows):
        """What was wrong with the rows that it added to."""
        earlier = rows.kept
        while earlier and _added_nothing(earlier):
            if self._is_in_doubt(earlier) or earlier.how not in ("success", "error"):
                yield Fault(earlier, "in doubt"), Weight(UNSURE, UNSURE)
            earlier = earlier.kept
        for fault, weight in self.faults(earlier).items() if earlier else ():
            level = weight.taints
            if fault.rows.node is rows.node:
                level = min(level, self._stays(rows, fault))
            yield fault, Weight(level, level)

    def _stays(self, rows, fault):
        """Whether a fault in a model's own earlier build is still in its table."""
        if fault.kind in ("broken", "empty"):
            return SOUND
        if fault.sighting and "where" not in fault.sighting.check.config:
            seen = self._sightings(rows, fault.sighting.check)
            if any(map(self._is_vague, seen)):
                return UNSURE
            if seen and not _read_results(rows, fault.sighting.check, seen):
                return SOUND if rows.how == "success" and rows.job.has_reported else UNSURE
        return HELD


def _alike(rows, fault):
    """A view's test speaks for each query of it, whichever job makes that query."""
    return *(r.shape if r.definition else r for r in (rows, fault.rows)), *fault[1:]


def _added_nothing(rows):
    """An error rolls its transaction back, and --empty selects no rows."""
    return rows.how == "error" or (rows.job.partial == "empty" and not rows.wiped_history)


def _read_results(rows, check, seen):
    """The fault that a test's runs show, if any."""
    if not seen:
        return (Fault(rows, "untested", check.id), Weight(HELD)) if check.is_required else None
    deciding, is_proof = seen[-1], True
    if rows.read_by:
        after = [s for s in seen if s.started_at >= rows.read_by.began_at and s.status != "error"]
        if after and after[0].status == "fail":
            deciding = after[0]
        is_proof = not after or deciding is after[0]
    elif check.type == "seamgate.cardinality":
        deciding = next((s for s in seen if s.status == "fail"), deciding)
    if deciding.status in ("pass", "warn"):
        return None
    taints = HELD if is_proof and deciding.status == "fail" else SOUND
    kind = "failed" if is_proof else "failed later"
    return Fault(rows, kind, check.id, deciding), Weight(HELD, taints)


def _made_from(rows):
    """For each node, the shapes of it that went into the rows, as far as anyone can know."""
    found, waiting = defaultdict(list), [rows]
    for reader in waiting:
        for read in reader.inputs if reader.definition or reader.how != "old" else ():
            found[read.node.id].append(read.shape)
            waiting.append(read)
    return found
