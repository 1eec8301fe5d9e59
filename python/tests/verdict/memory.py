"""A ledger in memory: what the journal's hooks and the commands would write, with no SQL."""

import json
from collections import defaultdict
from datetime import datetime, timedelta
from types import SimpleNamespace

from seamgate.assess.hold_rows import hold_rows
from seamgate.ledger.history import read_horizon, stored_horizon, withdrawn
from seamgate.plan.verdict_rows import verdict_rows
from seamgate.verdict.facts import (
    Accepted,
    Details,
    History,
    Override,
    RecordedHold,
    Reset,
    Result,
    Run,
)
from seamgate.verdict.horizon import horizon
from seamgate.verdict.judge import Outcome, awaiting, judge
from seamgate.verdict.timeline import Timeline


class Journaling:
    """One dbt run. Until it ends, the journal knows only what it selected."""

    def __init__(self, ledger, selected, command="build", partial=None):
        self.ledger, self.command, self.partial = ledger, command, partial
        self.id = f"run{len(ledger.runs) + 1}"
        self.began_at = ledger.tick()
        self.results = {}
        for node in selected if command != "retry" else ():
            self.report(node, "ephemeral" if node.materialized == "ephemeral" else "began")
        self._write(None)

    def report(self, part, status, started_at=None, *, failures=None, message=None, **details):
        """A model's or a check's result, which ends now. With no start, it never started."""
        times = (started_at, self.ledger.tick()) if started_at else (self.began_at,) * 2
        if hasattr(part, "parents") and status not in ("began", "ephemeral"):
            details |= {"materialized": part.materialized, "parents": part.parents}
            details |= {"relation": part.relation, "contract": part.contract}
        facts = (failures, message, part.fingerprint, Details(**details))
        self.results[part.id] = Result(part.id, self.id, status, *times, *facts)

    def end(self):
        self._write(self.ledger.tick())

    def _write(self, ended_at):
        facts = (dict(self.results), self.command, self.partial)
        self.ledger.runs[self.id] = Run(self.id, self.began_at, ended_at, *facts)


class MemoryLedger:
    def __init__(self, manifest):
        self.manifest = manifest
        self.now = datetime(2030, 1, 1)
        self.runs = {}
        self.releases, self.rollbacks, self.resets, self.overrides = [], [], [], []
        self.served, self.verdicts, self.contracts, self.totals = {}, {}, {}, {}
        self.recorded = defaultdict(dict)
        self.holds = []
        self.horizon = None

    def tick(self, **length):
        self.now += timedelta(**length or {"seconds": 1})
        return self.now

    def judge(self, run_id, inspect, *, whole_journal=False):
        """`inspect` gives the candidate of a version."""
        timeline = Timeline(self.manifest, self._history(run_id, whole_journal))
        candidates = {version.node.id: inspect(version) for version in awaiting(timeline)}
        return judge(timeline, [run_id], candidates), candidates

    def record(self, judgement):
        """What a promotion writes."""
        if stored := stored_horizon(horizon(judgement)):
            self.horizon = json.loads(json.dumps(stored))
        self.holds = hold_rows(judgement, {})
        for row in self.holds:
            if row.reason in ("check_failed", "empty_output"):
                about = (row.subject, row.check_id, row.result_invocation_id)
                hold = RecordedHold(row.reason, row.message, *about)
                self.recorded[row.unique_id, row.invocation_id][hold] = None
        assessment = SimpleNamespace(
            judgement=judgement, manifest=self.manifest, last_verdicts=self.verdicts
        )
        self.verdicts |= {row.unique_id: row for row in verdict_rows(assessment, defaultdict(list))}

    def publish(self, judgement, candidates):
        release = self._next_release()
        for verdict in judgement.having(Outcome.PUBLISHED):
            key, build = verdict.node.id, verdict.version.build
            self.served[key] = SimpleNamespace(
                unique_id=key,
                invocation_id=build.run.id,
                release=release,
                origin=release,
                recorded_at=self.now,
                has_rows=candidates[key].has_rows,
            )
            self.releases.append(self.served[key])
            if contract := build.result.details.contract:
                self.contracts.setdefault(key, []).append(contract)

    def override(self, node_id, until=None):
        """Whether the last promotion left holds on it that can be accepted."""
        own = [hold for hold in self.holds if hold.unique_id == node_id and hold.is_latest]
        if all(hold.override_id for hold in own) or any(hold.is_final for hold in own):
            return False
        at, number = self.tick(), len(self.overrides) + 1
        for run_id in dict.fromkeys(hold.invocation_id for hold in own):
            accepted = tuple(
                Accepted(hold.reason, hold.subject, hold.check_id, hold.failures)
                for hold in own
                if hold.invocation_id == run_id
            )
            facts = ("ada", "known", at, until and at + until, accepted)
            self.overrides.append(Override(number, node_id, run_id, *facts))
        return True

    def rollback(self, node_id, to):
        """Serve one of `releases` again."""
        made = {"release": self._next_release(), "recorded_at": self.tick()}
        self.served[node_id] = SimpleNamespace(**vars(to) | made)
        self.rollbacks.append(self.served[node_id])
        self.horizon = None

    def reset(self, node_id):
        self.resets.append(Reset(node_id, self.served[node_id].invocation_id, self.tick()))

    def _next_release(self):
        return 1 + max((row.release for row in self.served.values()), default=0)

    def _history(self, run_id, whole_journal):
        """As `needed_events` and `read_history` gather it."""
        stored = SimpleNamespace(horizon=self.horizon)
        kept = read_horizon(SimpleNamespace(horizon_change=lambda: stored))
        runs = [
            run
            for run in self.runs.values()
            if whole_journal
            or not kept
            or run.id in (run_id, *kept.runs)
            or run.began_at >= kept.seen_until
        ]
        known = {"before-journal", *(run.id for run in runs), *(r.run_id for r in self.resets)}
        published = [row for row in self.releases if row.invocation_id in known]
        return History(
            now=self.now,
            runs=runs,
            published={(r.unique_id, r.invocation_id): r.recorded_at for r in published},
            withdrawn=withdrawn(published, self.rollbacks),
            serves_rows={key: row.has_rows for key, row in self.served.items()},
            resets=list(self.resets),
            overrides=list(self.overrides),
            recorded_holds={k: list(v) for k, v in self.recorded.items() if k[1] in known},
            open_checks={key: row.open_checks for key, row in self.verdicts.items()},
            contracts=self.contracts,
            totals=self.totals,
            carried=kept.carried if kept else {},
        )
