"""Tell the verdict a story: dbt runs, writes and commands, one after another."""

from collections import defaultdict
from dataclasses import replace
from unittest.mock import patch

from seamgate.engines.standing import Column, Standing
from seamgate.errors import NoUsableRun
from seamgate.graph import LIVE, Node
from seamgate.verdict.warnings import warnings
from verdict.journaling import Journaling
from verdict.memory import MemoryLedger
from verdict.records import manifest
from verdict.warehouse import Warehouse

PUBLISHED, UNCHANGED, SUPERSEDED = "published", "unchanged", "superseded"
CHANGED = "changed_since_tested"
EMPTY, GONE, DEPENDED_ON = "empty", "gone", "depended on"


class Story:
    def __init__(self, *parts, engine="trino"):
        self.warehouse = Warehouse(engine)
        self.ledger, self.tick = MemoryLedger(self.warehouse), self.warehouse.tick
        self.parts, self.releases, self.served = {}, defaultdict(list), {}
        self.declare(*parts)

    def declare(self, *parts, without=""):
        """Add or change nodes and checks, and delete those named in `without`."""
        self.parts |= {part.name: part for part in parts}
        self.parts = {name: p for name, p in self.parts.items() if name not in without.split()}
        self.manifest = manifest(*self.parts.values())
        for node in self.manifest.nodes.values():
            if node.relation.key not in self.warehouse.stored:
                self.warehouse.create(node, self._a_row())

    def dbt(self, script, *, refresh=False, deferred=(), **how):
        """A whole run, such as `orders unique:fail mart:skipped`. A bare name succeeds."""
        run = self.begin(script, **how)
        self.play(run, script, refresh=refresh, deferred=deferred)
        return self.end(run)

    def begin(self, script, **how):
        """A run that selects the script's models. Left at that, it was killed."""
        names = (step.split(":")[0] for step in script.split() if step[0] not in "+~")
        return Journaling(self.ledger, self.manifest, [self.parts[name] for name in names], **how)

    def play(self, run, script, *, refresh=False, deferred=(), started_at=None):
        """A step is `name[:status]`. A number is a check's failures; `cut` is by --fail-fast.

        An incremental build adds a row, unless it is `idle`, an `error` or under --empty; one that
        is `half` adds it and fails. `+name` and `~name` are as in `write`.
        """
        for step in script.split():
            name, _, status = step.partition(":")
            if step[0] in "+~":
                self.write(step)
                continue
            part, start = self.parts[name], started_at or self.tick()
            if status in ("skipped", "cut"):
                message = "Skipping due to fail_fast" if status == "cut" else None
                run.report(part, "skipped", message=message)
            elif not isinstance(part, Node):
                failures = int(status) if status.isdigit() else int(status in ("fail", "warn"))
                status = "fail" if status.isdigit() else status or "pass"
                failures = None if status == "error" else failures
                run.report(part, status, start, failures=failures, deferred=deferred)
            elif part.materialized != "ephemeral":
                rows = self._build(run, part, status, refresh)
                status = {"": "success", "idle": "success", "half": "error"}.get(status, status)
                how = {"full_refresh": refresh, "deferred": deferred, "rows": len(rows)}
                run.report(part, status.replace("_", " "), start, **how)

    def write(self, script):
        """Someone else adds a row, as `+name`, or replaces them all, as `~name`."""
        for step in script.split():
            self.tick()
            key = self.parts[step[1:]].relation.key
            removed = self.warehouse.stored[key].rows if step[0] == "~" else ()
            self.warehouse.write(key, self._a_row(), removed)

    def end(self, run):
        run.end()
        self.last_run = run
        return run

    def promote(self, run=None, again="", **candidates):
        """Each published model's outcome; for one that is held, its reasons.

        The checks that it runs again pass, unless they are in the script `again`.
        """
        run, self.retested = run or self.last_run, []
        self._arrange(candidates)
        try:
            for _ in range(3):
                assessment = self.ledger.assess(self.manifest, run)
                if not (retests := assessment.judgement.retests()):
                    break
                self._retest(retests, again)
        except NoUsableRun:
            return {node.name: SUPERSEDED for node in self.manifest.published}
        with patch("seamgate.assess.assessment.read_horizon", return_value=None):
            whole = self.ledger.assess(self.manifest, run).judgement
        assert outcomes(assessment.judgement) == outcomes(whole), "the horizon changed a verdict"
        self.warnings = warnings(assessment.judgement, {}, assessment.candidates)
        for name, release in self.ledger.record(assessment).items():
            self.releases[name].append(release)
            self.served[name] = release
        return outcomes(assessment.judgement)

    def why(self, name):
        """The messages of the holds that the last promotion found on a node."""
        return " | ".join(row.message for row in self.ledger.holds if row.unique_id == name)

    def override(self, name, until=None):
        return self.ledger.override(self.manifest, self.parts[name], until)

    def rollback(self, name):
        """To the release before the one that is served."""
        self.served[name] = self.releases[name][self.releases[name].index(self.served[name]) - 1]
        self.ledger.rollback(self.manifest, self.served[name])

    def reset(self, name, **how):
        self.write(f"~{name}")
        self.ledger.reset(self.manifest, self.served[name], **how)

    def horizon(self):
        return self.ledger.open().horizon_change().horizon["parts"][-1]

    def _build(self, run, node, status, refresh):
        self.tick()
        rows = () if run.partial == "empty" or status in ("idle", "error") else self._a_row()
        key = node.relation.key
        if status == "error":
            return rows
        if not node.keeps_rows or (refresh and node.materialized == "incremental"):
            reads = [self.manifest.nodes[parent].relation.key for parent in node.parents]
            self.warehouse.create(node, rows, reads if node.materialized in LIVE else ())
        elif node.materialized == "snapshot" and run.partial == "empty":
            self.warehouse.write(key, (), self.warehouse.stored[key].rows)
        else:
            self.warehouse.write(key, rows)
        return rows

    def _retest(self, retests, again):
        statuses = dict(step.partition(":")[::2] for step in again.split())
        checks = {r.check.name: r.check.whole if r.is_whole else r.check for r in retests}
        self.retested += [r.check.name + " whole" * r.is_whole for r in retests]
        run = Journaling(self.ledger, self.manifest, list(checks.values()), "test")
        for name, check in checks.items():
            status = statuses.get(name, "pass")
            run.report(check, status, self.tick(), failures=int(status == "fail"))
        run.end()

    def _arrange(self, candidates):
        self.warehouse.empty = {name for name, how in candidates.items() if how == EMPTY}
        bound = replace(Standing("view", (Column("id", "int"),)), dependents=("bi.report",))
        self.ledger.engine.found = {
            **{f"build.{name}": None for name, how in candidates.items() if how == GONE},
            **{
                f"published.{name}": bound for name, how in candidates.items() if how == DEPENDED_ON
            },
        }

    def _a_row(self):
        return [(next(self.warehouse.numbers), 0, "")]


def outcomes(judgement):
    return {
        verdict.node.name: " ".join(sorted({hold.reason for hold in verdict.holds}))
        or verdict.outcome.value
        for verdict in judgement.verdicts
    }
