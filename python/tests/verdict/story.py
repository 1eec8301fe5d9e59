"""Tell the verdict a story: dbt runs and commands, one after another."""

from seamgate.verdict.facts import Candidate
from seamgate.verdict.warnings import warnings
from verdict.memory import Journaling, MemoryLedger
from verdict.records import manifest

PUBLISHED, UNCHANGED, SUPERSEDED = "published", "unchanged", "superseded"


class Story:
    def __init__(self, *parts):
        self.parts = {part.name: part for part in parts}
        self.ledger = MemoryLedger(manifest(*parts))

    def declare(self, *parts, without=""):
        """Add or change nodes and checks, and delete those named in `without`."""
        self.parts |= {part.name: part for part in parts}
        self.parts = {name: p for name, p in self.parts.items() if name not in without.split()}
        self.ledger.manifest = manifest(*self.parts.values())

    def dbt(self, script, *, refresh=False, deferred=(), **how):
        """A whole run, such as `orders unique:fail mart:skipped`. A bare name succeeds."""
        run = self.begin(script, **how)
        self.play(run, script, refresh=refresh, deferred=deferred)
        return self.end(run)

    def begin(self, script, **how):
        """A run that selects the script's models. Left at that, it was killed."""
        nodes = self.ledger.manifest.nodes
        names = (step.split(":")[0] for step in script.split())
        return Journaling(self.ledger, [nodes[name] for name in names if name in nodes], **how)

    def play(self, run, script, *, refresh=False, deferred=(), started_at=None):
        """A step is `name[:status]`. A number is a check's failures; `cut` is by --fail-fast."""
        for step in script.split():
            name, _, status = step.partition(":")
            part, start = self.parts[name], started_at or self.ledger.tick()
            if status in ("skipped", "cut"):
                message = "Skipping due to fail_fast" if status == "cut" else None
                run.report(part, "skipped", message=message)
            elif name not in self.ledger.manifest.nodes:
                failures = int(status) if status.isdigit() else int(status in ("fail", "warn"))
                status = "fail" if status.isdigit() else status or "pass"
                failures = None if status == "error" else failures
                run.report(part, status, start, failures=failures, deferred=deferred)
            elif part.materialized != "ephemeral":
                status = status.replace("_", " ") or "success"
                run.report(part, status, start, full_refresh=refresh, deferred=deferred)

    def end(self, run):
        run.end()
        self.last_run = run
        return run

    def promote(self, run=None, **candidates):
        """Each published model's outcome; for one that is held, its reasons."""
        self.ledger.tick()
        asked = ((run or self.last_run).id, lambda v: candidates.get(v.node.name, Candidate()))
        self.judgement, seen = self.ledger.judge(*asked)
        whole, _ = self.ledger.judge(*asked, whole_journal=True)
        assert outcomes(self.judgement) == outcomes(whole), "the horizon changed a verdict"
        self.warnings = warnings(self.judgement, {}, seen)
        self.ledger.record(self.judgement)
        self.ledger.publish(self.judgement, seen)
        return outcomes(self.judgement)

    def why(self, name):
        """The messages of the holds that the last promotion found on a node."""
        return " | ".join(row.message for row in self.ledger.holds if row.unique_id == name)

    def override(self, name, until=None):
        return self.ledger.override(name, until)

    def rollback(self, name):
        """To the release before the one that is served."""
        origin = self.ledger.served[name].origin
        earlier = [r for r in self.ledger.releases if r.unique_id == name and r.release < origin]
        self.ledger.rollback(name, earlier[-1])


def outcomes(judgement):
    return {
        verdict.node.name: " ".join(sorted({hold.reason for hold in verdict.holds}))
        or verdict.outcome.value
        for verdict in judgement.verdicts
    }
