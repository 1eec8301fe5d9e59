"""Store the horizon, in parts: each relation keeps its own until a promotion judges it again.

So another project, other vars, or a job that disables a model cannot make what it carries lapse.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime
from typing import Any

from seamgate.graph import Manifest
from seamgate.ledger.journal import has_run
from seamgate.ledger.reader import Ledger
from seamgate.verdict.facts import Taint
from seamgate.verdict.horizon import Horizon


def read_horizon(ledger: Ledger, manifest: Manifest) -> Horizon | None:
    """None if the whole journal has to be read."""
    ids = _ids(manifest)
    parts = [part for part in _parts(ledger) if not ids.keys().isdisjoint(part["relations"])]
    if not parts:
        return None
    seen_until = min(datetime.fromisoformat(part["seen_until"]) for part in parts)
    new = ids.keys() - {relation for part in parts for relation in part["relations"]}
    if new and has_run(ledger, [ids[relation] for relation in new], seen_until):
        return None
    return Horizon(
        seen_until,
        frozenset(run_id for part in parts for run_id in part["runs"]),
        {
            (ids[relation], run_id): [_taint(stored) for stored in taints]
            for part in parts
            for relation, run_id, *taints in part["carried"]
            if relation in ids
        },
    )


def stored_horizon(
    ledger: Ledger, manifest: Manifest, horizon: Horizon | None
) -> dict[str, Any] | None:
    if horizon is None:
        return None
    ids = _ids(manifest)
    relations = {node_id: relation for relation, node_id in ids.items()}
    others = (
        part
        | {
            "relations": [relation for relation in part["relations"] if relation not in ids],
            "carried": [entry for entry in part["carried"] if entry[0] not in ids],
        }
        for part in _parts(ledger)
    )
    own = {
        "seen_until": horizon.seen_until.isoformat(),
        "runs": sorted(horizon.runs),
        "relations": sorted(ids),
        "carried": [
            [relations[node_id], run_id, *map(asdict, taints)]
            for (node_id, run_id), taints in sorted(horizon.carried.items())
        ],
    }
    return {"parts": [*(part for part in others if part["relations"]), own]}


def _parts(ledger: Ledger) -> list[dict[str, Any]]:
    """None after a rollback, which makes builds held after the fact; nor in a format 1 horizon."""
    change = ledger.horizon_change()
    return list((change.horizon or {}).get("parts", ())) if change else []


def _ids(manifest: Manifest) -> dict[str, str]:
    """By a digest of each relation, which keeps a large project's horizon short."""
    digests = (hashlib.sha256(key.encode()).hexdigest()[:12] for key in manifest.built_at)
    return dict(zip(digests, manifest.built_at.values(), strict=True))


def _taint(stored: Mapping[str, Any]) -> Taint:
    return Taint(**{**stored, "batch": stored["batch"] and tuple(stored["batch"])})
