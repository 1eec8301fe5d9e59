"""seamgate.drift: its result in words and in charts, and what it means for a verdict.

Its totals hold only counts and shares. A measure's figures can be the data's own values, so they
are evidence, which expires, is purged, and is withheld under row security.
"""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

from seamgate.checks.finding import Cell, Finding, Measurement, Row, count
from seamgate.checks.interface import Arguments, CheckType, Tightening
from seamgate.checks.limits import as_declared, read_limit
from seamgate.checks.plots import Plot, column
from seamgate.contract import as_list
from seamgate.counts import amount

_LIMITS = {"max_drop": "drop", "max_rise": "rise"}
_WIDEST_PERCENT = 50
"""A limit above this would let through a table that has lost most of itself."""
_TIGHT_PERCENT = 10
_ADVICE = {
    "dropped": "Look for a load that arrived in part, a new filter, or a join that lost rows.",
    "rose": "Look for a load that ran twice, a join that fans out, or a new unit.",
}
_IF_RIGHT = "If the change is right, override this build: the next is compared with it."


def describe(measurement: Measurement) -> Finding:
    arguments, totals = measurement.arguments, measurement.totals
    declared, rows = _declared(arguments), count(totals, "candidate_rows")
    if totals["state"] == "no_release":
        return Finding(declared, [f"{amount(rows, 'row')}; not compared, as nothing is served"])
    if totals["state"] == "new_columns":
        return Finding(declared, [f"{amount(rows, 'row')}; {_caveat(totals)}"])
    groups = _names(arguments, "group_by")
    measured = [f"{amount(rows, 'row')}, against {count(totals, 'served_rows'):,} served"]
    measured[0] += f", in {amount(count(totals, 'compared_groups'), 'group')}" if groups else ""
    shares = {word: _number(totals[f"largest_{word}_percent"]) for word in _LIMITS.values()}
    moves = [f"the largest {word} is {_percent(n)}" for word, n in shares.items() if n]
    failures = count(totals, "failures")
    if told := [f"{amount(failures, 'figure')} past a limit"] * bool(failures) + moves:
        measured.append("; ".join(told))
    if not failures:
        return Finding(declared, measured)

    evidence = sorted(measurement.evidence, key=lambda row: count(row, "place"))
    parts = [name for name in (evidence[0] if evidence else ()) if name.startswith("group_")]
    problems = {row["problem"] for row in evidence}
    return Finding(
        declared,
        measured,
        columns=[
            *(groups if len(groups) == len(parts) else parts),
            *("measure", "served", "candidate", "change", "problem"),
        ],
        rows=[[*(row[name] for name in parts), *_figures(row)] for row in evidence],
        advice=" ".join([*(text for key, text in _ADVICE.items() if key in problems), _IF_RIGHT]),
        fitting_arguments=_fitting(arguments, evidence) if len(evidence) == failures else None,
    )


def _limits_loss(arguments: Arguments) -> bool:
    given = arguments.get("measures") or "count(*)"
    measures = given.values() if isinstance(given, Mapping) else as_list(given)
    is_counted = any(
        re.fullmatch(r"(?i)\s*count\s*\(\s*(\*|\d+)\s*\)\s*", str(m)) for m in measures
    )
    return (
        is_counted and bool(read_limit(arguments.get("max_drop"))) and not arguments.get("filter")
    )


def _declared(arguments: Arguments) -> str:
    limits = (
        f"{word} by at most {arguments[name]}"
        for name, word in _LIMITS.items()
        if arguments.get(name) is not None
    )
    measures = " and ".join(_names(arguments, "measures")) or "count(*)"
    words = [f"{measures} may {' and '.join(limits)} from what is served"]
    if groups := _names(arguments, "group_by"):
        words.append(f"for each {' and '.join(groups)}")
    if arguments.get("filter"):
        words.append(f"where {arguments['filter']}")
    return ", ".join(words)


def _names(arguments: Arguments, name: str) -> list[str]:
    value = arguments.get(name)
    return [str(item) for item in (value if isinstance(value, Mapping) else as_list(value))]


def _figures(row: Row) -> list[Cell]:
    served, candidate = _number(row["served_value"]), _number(row["candidate_value"])
    change = "from 0"
    if served:
        share = 100 * (candidate - served) / abs(served)
        change = ("+" if share > 0 else "") + _percent(share)
    return [row["measure"], _plain(served), _plain(candidate), change, row["problem"]]


def _plain(number: Decimal) -> str:
    digits = f"{number:,f}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def _percent(share: Decimal) -> str:
    """With two digits at least, so that a small change does not read as none."""
    return f"{_plain(Decimal(f'{share:.1f}' if abs(share) >= 1 else f'{share:.2g}'))}%"


def _number(value: Cell) -> Decimal:
    """PostgreSQL's decimals can be NaN, which fails the check and has no size."""
    number = Decimal(str(value or 0))
    return number if number.is_finite() else Decimal(0)


def _fitting(arguments: Arguments, evidence: Sequence[Row]) -> dict[str, Any] | None:
    """Each limit keeps its kind, a number or a share, so that what passed before still does."""
    fitting = dict(arguments)
    for name, problem in (("max_drop", "dropped"), ("max_rise", "rose")):
        rows = [row for row in evidence if row["problem"] == problem]
        pairs = [(_number(r["served_value"]), _number(r["candidate_value"])) for r in rows]
        gaps = [(abs(after - before), abs(before)) for before, after in pairs]
        limit = read_limit(arguments.get(name))
        if not gaps:
            continue
        if not limit or any(100 * gap >= _WIDEST_PERCENT * whole for gap, whole in gaps):
            return None
        if limit.is_share:
            fitting[name] = f"{max(math.ceil(100 * gap / whole) for gap, whole in gaps)}%"
        else:
            fitting[name] = as_declared(max(gap for gap, _ in gaps))
    return fitting


def _caveat(totals: Row) -> str | None:
    why = "as what is served lacks a column that it reads"
    if totals.get("state") == "new_columns":
        return f"compared nothing, {why}"
    if skipped := count(totals, "skipped_measures"):
        return f"left out {amount(skipped, 'measure')}, {why}"
    is_idle = totals.get("state") == "compared" and not any(
        count(totals, name) for name in ("served_rows", "candidate_rows")
    )
    return "compared no rows, as neither side has any that it reads" if is_idle else None


def _extent(arguments: Arguments, totals: Row) -> list[float]:
    """In hundredths of a percent. A figure that was 0, or is not stored, may have moved by any."""
    worst = (totals.get(f"worst_{word}_percent") for word in _LIMITS.values())
    return [math.inf if share is None else math.ceil(100 * _number(share)) for share in worst]


def _is_loss(then: Arguments, now: Arguments, totals: Row) -> bool:
    """Not once someone has raised the limit. The totals show only if a share is still too low."""
    worst = _extent(now, totals)[0]
    was, is_now = read_limit(then.get("max_drop")), read_limit(now.get("max_drop"))
    if now.get("max_drop") is None or not worst:
        return False
    if is_now is None:
        return then.get("max_drop") == now.get("max_drop")
    size, is_share = is_now
    is_raised = size > (was.size if was and was.is_share == is_share else 0)
    return not is_raised or (is_share and 100 * size < worst < math.inf)


def _has_restored(arguments: Arguments, totals: Row) -> bool:
    """Each figure is as it is served, and it is one that takes no new rows: they go to a later
    day's group. Elsewhere, a load of a fixed size could have made up just what was lost."""
    rise = read_limit(arguments.get("max_rise"))
    is_closed = count(totals, "time_groups") or (rise and not rise.size)
    moves = (_number(totals.get(f"largest_{word}_percent")) for word in _LIMITS.values())
    return bool(is_closed) and not any(moves)


def _tightening(arguments: Arguments) -> Tightening | None:
    """For one with no limit on a drop, or with one that lets half of the model go."""
    limit = read_limit(arguments.get("max_drop", "100%"))
    if not (limit and limit.is_share and limit.size >= _WIDEST_PERCENT):
        return None
    return Tightening(
        f'max_drop: "{_TIGHT_PERCENT}%"',
        lambda totals: (
            totals.get("state") == "compared"
            and _number(totals["largest_drop_percent"]) <= _TIGHT_PERCENT
        ),
    )


def _plots(runs: Sequence[Row]) -> list[Plot]:
    rows = {"candidate": column(runs, "candidate_rows"), "served": column(runs, "served_rows")}
    moves = {word: column(runs, f"largest_{word}_percent") for word in _LIMITS.values()}
    return [Plot("Rows, against those served", rows), Plot("The largest change", moves, unit="%")]


TYPE = CheckType(
    "seamgate.drift",
    describe=describe,
    plots=_plots,
    is_loss=_is_loss,
    has_restored=_has_restored,
    is_incomplete=lambda t: t.get("state") != "compared" or bool(t.get("skipped_measures")),
    filter_argument="filter",
    reads_served=True,
    limits_loss=_limits_loss,
    caveat=_caveat,
    extent=_extent,
    tightening=_tightening,
)
