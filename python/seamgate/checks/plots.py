"""What a check charts, and helpers to get it from its totals. The report draws it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from seamgate.checks.finding import Row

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


def bars(title: str, runs: Sequence[Row], name: str) -> Plot:
    return Plot(title, {title.lower(): column(runs, name)}, stacked=True)


def column(runs: Sequence[Row], name: str) -> Values:
    return [None if (value := totals.get(name)) is None else float(value) for totals in runs]


def ratio(runs: Sequence[Row], part: str, whole: str, scale: int = 1) -> Values:
    pairs = zip(column(runs, part), column(runs, whole), strict=True)
    return [scale * a / b if a is not None and b else None for a, b in pairs]


def stack(runs: Sequence[Mapping[str, int] | None]) -> dict[str, Values]:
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
