"""seamgate.source_count: its result in words and in charts, and what it means for a verdict."""

import math
from collections import Counter
from collections.abc import Sequence
from decimal import ROUND_CEILING, Decimal
from typing import Any

from seamgate.checks.finding import Cell, Finding, Measurement, Row, count
from seamgate.checks.interface import Arguments, CheckType, Coverage
from seamgate.checks.intervals import grid_in_words, interval_label, time_column, unit_of
from seamgate.checks.limits import as_declared, read_limit
from seamgate.checks.plots import Plot, bars, column
from seamgate.contract import as_list
from seamgate.counts import amount

_RELOAD = "Load the listed intervals again. If their rows are only late, raise `settle`."
_SURPLUS = "Look for a load that ran twice, and for rows that the source has since deleted."
_ADVICE = {
    "no_control_row": (
        "The control table does not cover these intervals: load the newest control file or run "
        "`seamgate probe`, and then `dbt test`, which needs no rebuild. If it holds recent "
        "intervals only, set `lookback` to as many; an incremental model then needs one override."
    ),
    "stale_control_row": "The source was counted too early. Run `seamgate probe` again.",
    "conflicting_control_rows": (
        "The control table gives two answers for one interval. Remove the outdated row, "
        "or name the column that tells them apart in `group_by`."
    ),
    "invalid_control_row": "A control row's `row_count` is empty, negative or not whole.",
    "misaligned_control_row": (
        "A control row does not start where an interval starts. "
        "Compare `interval` and `time_zone` with the control table's."
    ),
    "empty_model": (
        "Nothing has landed, though the source has rows outside the compared intervals. "
        "Load the table, and check `interval_column`, `as_of` and `lookback`."
    ),
    "empty_source": (
        "The source has no rows at all, though the model has. "
        "Check `source_table` and `source_where`."
    ),
    "not_landed": _RELOAD,
    "rows_missing": _RELOAD,
    "not_in_source": _SURPLUS,
    "rows_surplus": _SURPLUS,
    "sum_differs": "A sum differs: look for updates, rounding, a new unit, or tolerated rows.",
}
_OF_CONTROL = ("_control_row", "_control_rows")
_TOLERABLE = {"rows_missing", "rows_surplus", "sum_differs"}
_WIDEST = Decimal("0.1")
"""A tolerance holds for every interval, so one above this share would hide a real loss."""
_SHIFTED = (
    "The totals agree, so rows may only have moved: compare the time zones of both sides. "
    "If a zone has just changed its rules, one side may not have the new ones."
)
_REGROUPED = (
    "The totals agree, so the groups may only be spelled differently. "
    "A seed loses a code's leading zeros unless `column_types` makes it text."
)


def describe(measurement: Measurement) -> Finding:
    arguments, totals = measurement.arguments, measurement.totals
    source, landed = count(totals, "source_rows"), count(totals, "landed_rows")
    measured = [f"{amount(source, 'row')} at the source, {landed:,} landed"]
    if time_column(arguments):
        measured[0] += f", in {amount(count(totals, 'intervals'), 'interval')}"
    failures, disagreements = count(totals, "failures"), count(totals, "disagreements")
    if not failures:
        return Finding(_declared(arguments), measured)

    evidence = sorted(measurement.evidence, key=_worst_first)
    problems = {row["problem"] for row in evidence}
    advice = [text for problem, text in _ADVICE.items() if problem in problems]
    if problems & {"empty_model", "empty_source"}:
        return Finding(_declared(arguments), measured, advice=" ".join(advice))
    complete = len(evidence) == disagreements
    measured.append(_how_far(totals, evidence if complete else None))
    if source == landed and {_RELOAD, _SURPLUS} <= set(advice):
        off: Counter[Cell] = Counter()
        for row in evidence:
            off[row["interval_start"]] += count(row, "landed_count") - count(row, "source_count")
        advice.insert(0, _SHIFTED if any(off.values()) else _REGROUPED)
    columns = _columns(arguments, evidence[0] if evidence else {})
    return Finding(
        _declared(arguments),
        measured,
        columns=list(columns.values()),
        rows=[[_cell(row, name, arguments) for name in columns] for row in evidence],
        advice=" ".join(dict.fromkeys(advice)),
        fitting_arguments=_fitting(arguments, evidence) if complete and evidence else None,
    )


def _how_far(totals: Row, evidence: Sequence[Row] | None) -> str:
    """`failures` counts one where no row is off, and all that landed with no control row."""
    words = amount(count(totals, "disagreements"), "disagreement")
    if evidence is None:
        return f"{words}, up to {amount(count(totals, 'failures'), 'row')} off"
    known = [row for row in evidence if not str(row["problem"]).endswith(_OF_CONTROL)]
    off = sum(abs(count(row, "landed_count") - count(row, "source_count")) for row in known)
    words += f", {amount(off, 'row')} off" if known else ""
    unknown = len(evidence) - len(known)
    return words + (f"; for {unknown:,} the control table has no sound count" if unknown else "")


def _declared(arguments: Arguments) -> str:
    source = arguments.get("source_table") or arguments.get("control_table")
    measures = " and ".join(["the row count", *(f"sum of {s}" for s in _names(arguments, "sums"))])
    words = [f"{measures} as in {source}"]
    if time_column(arguments):
        words.append(f"for each {grid_in_words(arguments)}")
    if groups := _names(arguments, "group_by"):
        words.append("by " + " and ".join(groups))
    for name in ("lookback", "settle", "tolerance", "sum_tolerance"):
        if arguments.get(name):
            words.append(f"{name} {arguments[name]}")
    return ", ".join(words)


def _names(arguments: Arguments, name: str) -> list[str]:
    """The model's columns, in the order in which the check numbers them."""
    value = arguments.get(name)
    return [str(item) for item in (sorted(value) if isinstance(value, dict) else as_list(value))]


def _headings(arguments: Arguments, name: str, row: Row, stored_as: str) -> list[str]:
    """The user's own names, unless Jinja stood for a list, whose items only dbt knows."""
    names, stored = _names(arguments, name), sum(key.startswith(stored_as) for key in row)
    return names if len(names) == stored else [f"{name}[{n}]" for n in range(1, stored + 1)]


def _columns(arguments: Arguments, row: Row) -> dict[str, str]:
    """Stored columns and their headings."""
    columns = {"interval_start": unit_of(arguments)} if time_column(arguments) else {}
    for number, group in enumerate(_headings(arguments, "group_by", row, "group_"), 1):
        columns[f"group_{number}"] = group
    columns |= {"source_count": "source", "landed_count": "landed"}
    for number, summed in enumerate(_headings(arguments, "sums", row, "source_sum_"), 1):
        columns[f"source_sum_{number}"] = f"source {summed}"
        columns[f"landed_sum_{number}"] = f"landed {summed}"
    return columns | {"problem": "problem"}


def _cell(row: Row, name: str, arguments: Arguments) -> Cell:
    value = row[name]
    if name == "interval_start":
        return "no time" if value is None else interval_label(value, unit_of(arguments))
    if "_sum_" in name:
        digits = f"{_number(value):f}"
        return digits.rstrip("0").rstrip(".") if "." in digits else digits
    return value


def _worst_first(row: Row) -> tuple[Decimal, list[str]]:
    difference = abs(_number(row["landed_count"]) - _number(row["source_count"]))
    keys = [name for name in sorted(row, reverse=True) if name.startswith(("interval", "group"))]
    return -difference, [str(row[name]) for name in keys]


def _fitting(arguments: Arguments, evidence: Sequence[Row]) -> dict[str, Any] | None:
    """No tolerance covers an absent interval or a flawed control row."""
    if any(row["problem"] not in _TOLERABLE for row in evidence):
        return None
    sums = [name for name in evidence[0] if name.startswith("source_sum_")]
    compared = {
        "tolerance": [("source_count", "landed_count")],
        "sum_tolerance": [(name, name.replace("source", "landed")) for name in sums],
    }
    fitting = dict(arguments)
    for name, columns in compared.items():
        pairs = [(_number(row[a]), _number(row[b])) for row in evidence for a, b in columns]
        fitting[name] = _widened(arguments.get(name), pairs)
        if fitting[name] is None:
            return None
        if not fitting[name]:
            del fitting[name]
    return fitting


def _widened(declared: Any, pairs: Sequence[tuple[Decimal, Decimal]]) -> Any:
    """The least tolerance that covers these (source, landed) pairs, or None.

    It keeps the declared kind, absolute or percent, so that what passed before still does.
    """
    limit = read_limit(declared or "0%")
    gaps = [(abs(landed - source), abs(source)) for source, landed in pairs if landed != source]
    if not gaps:
        return declared or 0
    if not limit or any(gap.is_nan() or gap > _WIDEST * whole for gap, whole in gaps):
        return None
    needed = max(100 * gap / whole if limit.is_share else gap for gap, whole in gaps)
    if needed <= limit.size:
        return declared
    if not limit.is_share:
        return as_declared(needed)
    two_digits = Decimal(1).scaleb(needed.adjusted() - 1)
    return f"{needed.quantize(two_digits, ROUND_CEILING).normalize():f}%"


def _number(value: Cell) -> Decimal:
    return Decimal(str(value or 0))


def _plots(runs: Sequence[Row]) -> list[Plot]:
    sides = {"landed": column(runs, "landed_rows"), "source": column(runs, "source_rows")}
    return [
        Plot("Source against landed", sides, from_zero=False),
        bars("Rows missing or surplus", runs, "failures"),
    ]


def _extent(arguments: Arguments, totals: Row) -> list[float]:
    """A sum that is off counts as one failure, whatever its size. So: by how many hundredths of a
    percent, and how often one side has nothing, which is another problem."""
    if not arguments.get("sums"):
        return []
    if (worst := totals.get("worst_sum_percent")) is None:
        return [math.inf]
    return [math.ceil(100 * _number(worst)), count(totals, "one_sided")]


def _caveat(totals: Row) -> str | None:
    advice = "check interval_column, as_of, settle and lookback"
    return f"compared no interval: {advice}" if totals.get("intervals") == 0 else None


TYPE = CheckType(
    "seamgate.source_count",
    describe=describe,
    plots=_plots,
    judges_inputs=False,
    caveat=_caveat,
    extent=_extent,
    coverage=lambda arguments: Coverage.WINDOW if arguments.get("lookback") else Coverage.ALL,
)
