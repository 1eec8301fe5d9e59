"""seamgate.volume_band: its result in words and in charts, and what it means for a verdict."""

import math
from collections.abc import Sequence

from seamgate.checks.finding import Finding, Measurement, Row
from seamgate.checks.interface import CheckType, Coverage
from seamgate.checks.intervals import grid_in_words, interval_label, unit_of
from seamgate.checks.keys import amount, count
from seamgate.checks.plots import Plot, bars, column

_PEERS = {"hour": "the same weekday and hour", "day": "the same weekday"}
_WIDEST_PERCENT = 50
"""A band widens both ways, so one that took in a spike would take in an outage too."""
_ADVICE = (
    "A band only says that this is unusual. Ask the source how many rows it has. If this was a "
    "holiday or a sale, list its date in `calendar`; if rows are only late, raise `settle`."
)


def describe(measurement: Measurement) -> Finding:
    arguments, totals = measurement.arguments, measurement.totals
    unit = unit_of(arguments)
    peers = _PEERS.get(unit, f"the {unit}s")
    declared = f"about as many rows in the newest {grid_in_words(arguments)} as in {peers} before"
    interval = interval_label(totals["interval_start"], unit)
    actual, history = count(totals, "actual_rows"), count(totals, "history_intervals")
    seen = f"{interval} has {amount(actual, 'row')}"
    if totals["state"] == "calendar":
        return Finding(declared, [f"{seen}; not judged, as it is in the calendar"])
    if totals["state"] == "warming_up":
        learnt = amount(history, "interval")
        return Finding(declared, [f"{seen}; not judged, with {learnt} to learn from"])

    expected, lower, upper = (
        count(totals, name) for name in ("expected_rows", "lower_bound", "upper_bound")
    )
    measured = [seen, f"usual is {expected:,} (the median of {history}), {lower:,} to {upper:,}"]
    if not totals["failures"]:
        return Finding(declared, measured)
    width = _width(actual, expected)
    problem = "too_few_rows" if actual < lower else "too_many_rows"
    return Finding(
        declared,
        measured,
        columns=[unit, "rows", "expected", "lower bound", "upper bound", "problem"],
        rows=[[interval, actual, expected, lower, upper, problem]],
        advice=_ADVICE,
        fitting_arguments={**arguments, "min_width": width} if width else None,
    )


def _width(actual: int, expected: int) -> int | str | None:
    """A `min_width` that takes in `actual`. The median may be half a row under `expected`."""
    if not expected:
        return actual
    shares = (abs(actual - median) / median for median in (expected, expected - 0.5))
    percent = math.ceil(100 * max(shares))
    return f"{percent}%" if percent <= _WIDEST_PERCENT else None


def _plots(runs: Sequence[Row]) -> list[Plot]:
    rows = {"rows": column(runs, "actual_rows"), "usual": column(runs, "expected_rows")}
    band = (column(runs, "lower_bound"), column(runs, "upper_bound"))
    return [Plot("The band", rows, band=band), bars("Rows outside it", runs, "failures")]


TYPE = CheckType(
    "seamgate.volume_band",
    describe=describe,
    plots=_plots,
    coverage=lambda _: Coverage.WINDOW,
    only_plausibility=True,
)
