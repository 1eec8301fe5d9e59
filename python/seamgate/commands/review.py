"""Declarations that need a second look."""

from collections import defaultdict
from collections.abc import Iterator

from seamgate.checks.interface import Tightening
from seamgate.commands.describe import described, measurements_of
from seamgate.graph import Check, Manifest, Node
from seamgate.ledger.overrides import overrides
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import HoldRow
from seamgate.results import IncompleteModel, OverriddenCheck, ReviewResult, StableCheck

OVERRIDES_RUNNING = 3


def review(ledger: Ledger, manifest: Manifest, stable_runs: int) -> ReviewResult:
    lacking = [(node, _lacks(manifest, node)) for node in manifest.published]
    return ReviewResult(
        tuple(_overridden(ledger, manifest)),
        tuple(_stable(ledger, manifest, stable_runs)),
        tuple(
            IncompleteModel(node.name, node.id, tuple(lacks)) for node, lacks in lacking if lacks
        ),
    )


def _lacks(manifest: Manifest, node: Node) -> list[str]:
    has = {
        "check": manifest.guarding[node.id],
        "owner": node.policy.owner,
        "grain": node.policy.grain or (node.contract and node.contract.definition.get("grain")),
        "max_age": node.policy.max_age,
    }
    return [name for name, value in has.items() if not value]


def _overridden(ledger: Ledger, manifest: Manifest) -> Iterator[OverriddenCheck]:
    accepted = ledger.accepted_failures()
    by_result = {(hold.check_id, hold.result_invocation_id): hold for hold in accepted}
    ids = {hold.check_id for hold in accepted if hold.check_id in manifest.checks}
    streaks: dict[str, dict[str, HoldRow]] = defaultdict(dict)
    for check_id, run_id, status, fingerprint in ledger.check_results(ids):
        check = manifest.checks[check_id]
        is_same = check.synonyms.get(fingerprint or "", fingerprint or "") == check.fingerprint
        if status in ("pass", "warn") or not is_same:
            streaks[check_id].clear()
        elif hold := by_result.get((check_id, run_id)):
            streaks[check_id][hold.invocation_id] = hold
    for check_id, builds in sorted(streaks.items()):
        if len(holds := list(builds.values())) >= OVERRIDES_RUNNING:
            rows = measurements_of(ledger, holds).values()
            worst = max(rows, key=lambda row: (row.failures or 0, row.measured_at), default=None)
            made = overrides(ledger, [hold.override_id or 0 for hold in holds])
            yield OverriddenCheck(
                check_id,
                manifest.checks[check_id].label,
                holds[-1].model,
                len(holds),
                tuple(hold.failures for hold in holds),
                tuple(row for row in made if row.unique_id == holds[-1].unique_id),
                described(ledger, worst) if worst else None,
            )


def _stable(ledger: Ledger, manifest: Manifest, least: int) -> Iterator[StableCheck]:
    """Checks that cannot stop anything, and have had nothing to report for long."""
    lenient = {c.id: way for c in manifest.checks.values() if (way := _tightening(c))}
    streaks: dict[str, int] = defaultdict(int)
    rows = ledger.measurements(check_ids=lenient)
    for row in sorted(rows, key=lambda row: row.measured_at):
        is_calm = (
            row.status != "error" and not row.failures and lenient[row.check_id].fits(row.totals)
        )
        streaks[row.check_id] = streaks[row.check_id] + 1 if is_calm else 0
    for check in (manifest.checks[key] for key, runs in sorted(streaks.items()) if runs >= least):
        model = manifest.nodes[check.guards[0]].name
        yield StableCheck(check.id, check.label, model, streaks[check.id], lenient[check.id].advice)


def _tightening(check: Check) -> Tightening | None:
    could_stop = check.is_seamgate and not check.is_required and not check.kind.only_plausibility
    severity = Tightening("severity: error", lambda _: True) if could_stop else None
    return check.kind.tightening(check.arguments) or severity
