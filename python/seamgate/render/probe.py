"""What the probes found."""

from seamgate.checks.intervals import interval_label
from seamgate.counts import amount
from seamgate.render.terminal import Screen
from seamgate.results import ProbeResult


def show(screen: Screen, result: ProbeResult) -> None:
    if not result.probes:
        screen.line("Nothing to probe: no source has `seamgate_probe` in its meta.")
    for found in result.probes:
        line = (
            f"{found.source}: {amount(found.source_rows, 'row')} in {found.table} on {found.target}"
        )
        if found.first_interval:
            unit = found._unit
            first, last = (
                interval_label(i, unit) for i in (found.first_interval, found.last_interval)
            )
            line += f", by {unit} from {first} to {last}" + (" UTC" if unit == "hour" else "")
        screen.line("Probed ", line)
