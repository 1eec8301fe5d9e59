"""What the probes found, for people and for programs."""

from collections.abc import Sequence
from typing import Any

from seamgate.checks.intervals import interval_label
from seamgate.checks.keys import amount
from seamgate.commands.probe.running import Probed
from seamgate.render.terminal import Screen


def as_objects(results: Sequence[Probed]) -> list[dict[str, Any]]:
    return [_as_object(result) for result in results]


def print_results(screen: Screen, results: Sequence[Probed]) -> None:
    for result in results:
        found, unit = _as_object(result), result.probe.grid.unit
        line = f"{found['source']}: {amount(found['source_rows'], 'row')} in {found['table']}"
        line += f" on {found['target']}"
        if found["first_interval"]:
            first, last = (interval_label(found[f"{e}_interval"], unit) for e in ("first", "last"))
            line += f", by {unit} from {first} to {last}" + (" UTC" if unit == "hour" else "")
        screen.line("Probed ", line)


def _as_object(result: Probed) -> dict[str, Any]:
    starts = [row.start.isoformat() for row in result.rows if row.start]
    return {
        "source": result.probe.name,
        "control_table": str(result.probe.control),
        "target": result.probe.target,
        "table": result.probe.table,
        "intervals": len(result.rows),
        "source_rows": sum(row.row_count for row in result.rows),
        "first_interval": min(starts, default=None),
        "last_interval": max(starts, default=None),
        "probed_at": result.probed_at.isoformat(),
    }
