"""What the package's hooks write of one dbt run."""

import json
from types import SimpleNamespace

from seamgate.graph import LIVE, Node
from seamgate.project.artifacts.run_results import Reported, RunResults

_RUNS = ("invocation_id", "event", "command", "target_name", "partial_kind")
_RUNS += ("machine_at", "recorded_at")
_RESULTS = ("invocation_id", "unique_id", "status", "started_at", "completed_at", "failures")
_RESULTS += ("message", "fingerprint", "details")
_STAMPS = ("invocation_id", "event", "relation", "query", "kind", "stamp", "era", "row_count")
_STAMPS += ("written_rows", "writers", "first_changed_at", "changed_at", "mark")


class Journaling:
    """Until a run ends, the journal knows only what it selected, and its opening stamps."""

    def __init__(
        self, ledger, manifest, parts, command="build", partial=None, *, hooks=(), **without
    ):
        """`hooks` names the models whose hooks may write anywhere.

        `without` can take `start`, as when an earlier hook failed, or `stamps`, as in format 1.
        """
        self.ledger, self.warehouse, self.manifest = ledger, ledger.warehouse, manifest
        self.parts, self.command, self.partial = parts, command, partial
        self.hooks, self.has_stamps = hooks, without.get("stamps", True)
        self.id = f"run{next(self.warehouse.numbers)}"
        self.began_at = self.warehouse.tick()
        self.results = {}
        if not without.get("start", True):
            return
        nodes = [part for part in parts if isinstance(part, Node) and command != "retry"]
        self._insert("node_results", _RESULTS, map(self._began, nodes))
        self._event("began")
        if command == "retry":
            self._stamp("began", manifest.nodes)
            return
        kept = {node.id for node in nodes if node.keeps_rows}
        replaced = {node.id for node in nodes if node.materialized not in LIVE} - kept
        is_alone = self.warehouse.engine == "duckdb" and not hooks
        self._stamp("began", kept if is_alone else self._touched() - replaced)

    def report(self, part, status, started_at=None, *, failures=None, message=None, **details):
        """A model's or a check's result, which ends now. With no start, it never started."""
        nodes = self.manifest.nodes
        if isinstance(part, Node):
            details |= {"materialized": part.materialized, "parents": part.parents}
            details |= {"relation": part.relation, "transactions": 1}
            details |= {"reaches": ["*"]} if part.id in self.hooks else {}
            details |= {"seamgate_contract": part.contract.definition} if part.contract else {}
        elif status in ("fail", "error"):
            details["test"] = [part.guards[0], part.type, ""]
        reads = part.parents if isinstance(part, Node) else part.reads
        details["reads"] = {key: nodes[key].relation.key for key in reads}
        times = (started_at, started_at and self.warehouse.tick())
        facts = (failures, message, part.fingerprint, json.dumps(details))
        self.results[part.id] = (self.id, part.id, status, *times, *facts)

    def end(self):
        self.warehouse.tick()
        self._insert("node_results", _RESULTS, self.results.values())
        self._event("ended")
        self._stamp("ended", self._touched())

    def reported(self):
        """Its run_results.json."""
        results = {
            key: Reported(status, failures, message, start, end, None)
            for _, key, status, start, end, failures, message, *_ in self.results.values()
        }
        return RunResults(self.id, results)

    def _began(self, node):
        status = "ephemeral" if node.materialized == "ephemeral" else "began"
        return self.id, node.id, status, *[None] * 5, json.dumps({"relation": node.relation})

    def _event(self, event):
        now = self.warehouse.now
        row = (self.id, event, self.command, "prod", self.partial, now, now)
        self._insert("runs", _RUNS, [row])

    def _touched(self):
        direct = [(p.id, *p.parents) if isinstance(p, Node) else p.reads for p in self.parts]
        return self.manifest.ancestors(*(key for keys in direct for key in keys), through=LIVE)

    def _stamp(self, event, node_ids):
        keys = [self.manifest.nodes[key].relation.key for key in self._watched() & set(node_ids)]
        nodes = self.manifest.nodes
        made = (nodes[row[1]] for row in self.results.values() if row[2] == "success")
        built = {node.relation.key for node in made if not node.keeps_rows}
        rows = [
            (self.id, event, key, f"select stamp_of('{key}') as stamp", *stamp)
            for key in sorted(keys if self.has_stamps else ())
            if (stamp := self.warehouse.stamp(key, self.id, event, is_built=key in built))
        ]
        self._insert("stamps", _STAMPS, rows)

    def _watched(self):
        manifest = self.manifest
        kept = (n for n in manifest.nodes.values() if n.keeps_rows and n.id not in manifest.gated)
        once = [node.id for node in kept if self.warehouse.has_stamped(node.relation.key)]
        gated = manifest.gated | manifest.ancestors(*once)
        holding = (c for c in manifest.checks.values() if c.is_required and c.guards[0] in gated)
        tested = manifest.ancestors(*(key for c in holding for key in c.reads), through=LIVE)
        return tested | {key for key in gated if not manifest.nodes[key].is_source}

    def _insert(self, table, columns, rows):
        self.ledger.engine.insert(SimpleNamespace(name=table), columns, rows)
