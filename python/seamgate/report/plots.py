"""What is charted for each kind of check. `charts` draws it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from seamgate.checks.finding import Row
from seamgate.checks.rule_failures import by_reason
from seamgate.report.equation import equation
from seamgate.report.trends import Trend

MOST_STACKED = 6
Values = Sequence[float | None]
"""One for each run. None where it was not measured."""


@dataclass(frozen=True)
class Plot:
    title: str
    series: Mapping[str, Values]
    """Lines, of which the first is what was found and the second what it is compared with."""
    stacked: bool = False
    """Bars instead, one series on top of the other."""
    band: tuple[Values, Values] | None = None
    from_zero: bool = True
    unit: str = ""


def plots(trend: Trend) -> list[Plot]:
    """None for a check that has stored no totals."""
    totals = [row.totals for row in trend.runs]
    plotter = _PLOTTERS.get(trend.last.check_type)
    return plotter(totals) if plotter and any(totals) else []


def _cardinality(runs: Sequence[Row]) -> list[Plot]:
    fan_out = {
        "most per key": _column(runs, "observed_max_matches"),
        "rows out per row in": _ratio(runs, "predicted_rows", "left_rows"),
    }
    return [Plot("Fan-out", fan_out), _bars("Unmatched left rows", runs, "unmatched_left_rows")]


def _reconciliation(runs: Sequence[Row]) -> list[Plot]:
    states = _stack([equation(totals).states if totals else None for totals in runs])
    return [
        Plot("Identifiers by state", states, stacked=True),
        _bars("Identifiers that break it", runs, "failures"),
    ]


def _source_count(runs: Sequence[Row]) -> list[Plot]:
    sides = {"landed": _column(runs, "landed_rows"), "source": _column(runs, "source_rows")}
    return [
        Plot("Source against landed", sides, from_zero=False),
        _bars("Rows missing or surplus", runs, "failures"),
    ]


def _volume_band(runs: Sequence[Row]) -> list[Plot]:
    rows = {"rows": _column(runs, "actual_rows"), "usual": _column(runs, "expected_rows")}
    band = (_column(runs, "lower_bound"), _column(runs, "upper_bound"))
    return [Plot("The band", rows, band=band), _bars("Rows outside it", runs, "failures")]


def _rule_failures(runs: Sequence[Row]) -> list[Plot]:
    reasons = _stack([by_reason(totals) if totals else None for totals in runs])
    share = _ratio(runs, "failures", "identifiers", 100)
    return [
        Plot("Rejections by reason", reasons or {"none": _column(runs, "failures")}, stacked=True),
        Plot("Share of all identifiers", {"share": share}, unit="%"),
    ]


_PLOTTERS: dict[str, Callable[[Sequence[Row]], list[Plot]]] = {
    "seamgate.cardinality": _cardinality,
    "seamgate.reconciliation": _reconciliation,
    "seamgate.source_count": _source_count,
    "seamgate.volume_band": _volume_band,
    "seamgate.rule_failures": _rule_failures,
}


def _bars(title: str, runs: Sequence[Row], name: str) -> Plot:
    return Plot(title, {title.lower(): _column(runs, name)}, stacked=True)


def _column(runs: Sequence[Row], name: str) -> Values:
    return [None if (value := totals.get(name)) is None else float(value) for totals in runs]


def _ratio(runs: Sequence[Row], part: str, whole: str, scale: int = 1) -> Values:
    pairs = zip(_column(runs, part), _column(runs, whole), strict=True)
    return [scale * a / b if a is not None and b else None for a, b in pairs]


def _stack(runs: Sequence[Mapping[str, int] | None]) -> dict[str, Values]:
    """The largest first. There are only so many colours that can be told apart."""
    sizes: Counter[str] = Counter()
    for counts in runs:
        sizes.update(counts)
    names = [name for name, _ in sizes.most_common()]
    own = names if len(names) <= MOST_STACKED else names[: MOST_STACKED - 1]
    groups = {name: [name] for name in own}
    if rest := names[len(own) :]:
        groups[f"{len(rest)} others"] = rest
    return {
        label: [None if run is None else sum(run.get(name, 0) for name in group) for run in runs]
        for label, group in groups.items()
    }
