"""seamgate.volume_band: its result in words and in charts, and what it means for a verdict."""

import math
from collections.abc import Sequence

from seamgate.checks.finding import Cell, Finding, Measurement, Row, count
from seamgate.checks.interface import Arguments, CheckType, Coverage
from seamgate.checks.intervals import grid_in_words, interval_label, unit_of
from seamgate.checks.plots import Plot, bars, column
from seamgate.counts import amount

_PEERS = {"hour": "the same weekday and hour", "day": "the same weekday"}
_FIGURES = ("count", "expected", "lower_bound", "upper_bound")
_WIDEST_PERCENT = 50
"""A band widens both ways, so one that took in a spike would take in an outage too."""
_ADVICE = (
    "A band only says that this is unusual. Ask the source how many rows it has. If this was a "
    "holiday or a sale, list its date in `calendar`; if missing rows are late, raise `settle`."
)


def describe(measurement: Measurement) -> Finding:
    arguments, totals = measurement.arguments, measurement.totals
    unit = unit_of(arguments)
    peers = _PEERS.get(unit, f"the {unit}s")
    declared = f"about as many rows in the newest {grid_in_words(arguments)} as in {peers} before"
    declared += f", lookback {arguments['lookback']}" if arguments.get("lookback") else ""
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
    judged, offending = (count(totals, f"{n}_intervals") for n in ("judged", "offending"))
    if judged > 1:
        measured.append(f"{offending:,} of {amount(judged, unit)} outside the band")
    if not totals["failures"]:
        return Finding(declared, measured)
    worst: list[Cell] = [interval, actual, expected, lower, upper]
    rows: list[list[Cell]] = [[*worst, "too_few_rows" if actual < lower else "too_many_rows"]]
    others = sorted(measurement.evidence, key=lambda row: count(row, "place"))[1:]
    for row in others:
        figures = (count(row, f"offending_{name}") for name in _FIGURES)
        rows.append([interval_label(row["offending_start"], unit), *figures, row["problem"]])
    pairs = [(count(row, "offending_count"), count(row, "offending_expected")) for row in others]
    width = _width(arguments, [(actual, expected), *pairs]) if len(rows) >= offending else None
    return Finding(
        declared,
        measured,
        columns=[unit, "rows", "expected", "lower bound", "upper bound", "problem"],
        rows=rows,
        advice=_ADVICE,
        fitting_arguments={**arguments, "min_width": width} if width else None,
    )


def _width(arguments: Arguments, pairs: Sequence[tuple[int, int]]) -> str | None:
    """A `min_width` that takes in each actual count. A median may be half a row under expected.

    Only for a share. In place of a number it could narrow the band, and a wider number could
    take in all of a quiet weekday.
    """
    is_share = str(arguments.get("min_width", "%")).strip().endswith("%")
    if not is_share or not all(expected for _, expected in pairs):
        return None
    shares = (abs(actual - m) / m for actual, e in pairs for m in (e, e - 0.5))
    percent = math.ceil(100 * max(shares))
    return f"{percent}%" if percent <= _WIDEST_PERCENT else None


def _plots(runs: Sequence[Row]) -> list[Plot]:
    rows = {"rows": column(runs, "actual_rows"), "usual": column(runs, "expected_rows")}
    band = (column(runs, "lower_bound"), column(runs, "upper_bound"))
    return [Plot("The band", rows, band=band), bars("Rows outside it", runs, "failures")]


def _extent(arguments: Arguments, totals: Row) -> list[float]:
    """The rows that it is short of its bands, and those that it is over them."""
    under = totals.get("rows_under")
    return [] if under is None else [int(under), count(totals, "failures") - int(under)]


def _caveat(totals: Row) -> str | None:
    is_warming = totals.get("state") == "warming_up"
    return "judged nothing: it has too few earlier intervals to learn from" if is_warming else None


TYPE = CheckType(
    "seamgate.volume_band",
    describe=describe,
    plots=_plots,
    caveat=_caveat,
    coverage=lambda _: Coverage.WINDOW,
    has_telling_reads=False,
    extent=_extent,
    only_plausibility=True,
)
