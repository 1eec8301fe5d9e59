"""Lay a plot out as boxes, lines and dots, for templates/chart.svg."""

import math
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

from seamgate.checks.plots import Plot, Values
from seamgate.commands.report.trends import Trend
from seamgate.render.words import when

_MOST_DOTS = 60
_DATES = 4
_DIGIT_WIDTH = 7


class Label(NamedTuple):
    at: float
    text: str


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    tip: str


class Dot(NamedTuple):
    x: float
    y: float
    tip: str


class Layer(NamedTuple):
    css_class: str
    boxes: Sequence[Box] = ()
    lines: Sequence[str] = ()
    dots: Sequence[Dot] = ()


class Chart:
    """Each run has a column of the same width. Coordinates are SVG's: y grows downwards."""

    # About a phone's width, so that the labels stay legible there.
    width, height = 340, 160
    top, right, bottom = 20, 334, 140

    def __init__(self, plot: Plot, trend: Trend) -> None:
        self._plot, self._trend, ticks = plot, trend, _ticks(plot)
        self._low, self._high = ticks[0], ticks[-1]
        texts = [_short(tick, ticks) + plot.unit for tick in ticks]
        self.title = plot.title
        self.left = 8 + _DIGIT_WIDTH * max(map(len, texts))
        self.ticks = [Label(self._y(tick), text) for tick, text in zip(ticks, texts, strict=True)]
        self.dates = [Label(self._x(run), text) for run, text in _dates(trend)]
        self.marks = [Label(self._x(m.run - 0.5), str(n)) for n, m in enumerate(trend.marks, 1)]
        self.layers = [*self._shading(), *(self._bars() if plot.stacked else self._lines())]

    def _x(self, run: float) -> float:
        return round(self.left + (run + 0.5) * (self.right - self.left) / len(self._trend.runs), 1)

    def _y(self, value: float) -> float:
        share = (value - self._low) / (self._high - self._low)
        return round(self.bottom - share * (self.bottom - self.top), 1)

    def _box(self, run: int, low: float, high: float, half: float = 0.5, tip: str = "") -> Box:
        x, y = self._x(run - half), self._y(high)
        return Box(x, y, round(self._x(run + half) - x, 1), round(self._y(low) - y, 1), tip)

    def _tip(self, run: int, name: str, value: float) -> str:
        return (
            f"{when(self._trend.runs[run].measured_at)}\n{name}: {figure(value, self._plot.unit)}"
        )

    def _shading(self) -> Iterator[Layer]:
        for status in ("warn", "fail"):
            runs = (run for run, row in enumerate(self._trend.runs) if row.status == status)
            yield Layer(status, [self._box(run, self._low, self._high) for run in runs])
        bounds = enumerate(zip(*self._plot.band or (), strict=True))
        yield Layer(
            "band", [self._box(run, a, b) for run, (a, b) in bounds if not (a is None or b is None)]
        )

    def _lines(self) -> Iterator[Layer]:
        for number, (name, values) in reversed(list(enumerate(self._plot.series.items()))):
            dots = [
                None if v is None else Dot(self._x(run), self._y(v), self._tip(run, name, v))
                for run, v in enumerate(values)
            ]
            lines = [
                "M" + " ".join(f"{dot.x} {dot.y}" for dot in stretch if dot)
                for is_measured, stretch in groupby(dots, bool)
                if is_measured
            ]
            # A line needs two neighbours, so a run between gaps shows only as a dot.
            shown = list(filter(None, dots)) if len(dots) <= _MOST_DOTS or None in dots else []
            yield Layer("compared" if number else "found", lines=lines, dots=shown)

    def _bars(self) -> Iterator[Layer]:
        runs, heights = self._trend.runs, _heights(self._plot)
        half = min(0.36, len(runs) / 24)
        # A stub tells a zero that was measured from a run that stored nothing.
        zeros = (run for run, row in enumerate(runs) if row.totals and not heights[run])
        yield Layer("zero", [self._box(run, 0, self._high / 50, half) for run in zeros])
        floors = [0.0] * len(runs)
        for number, (name, values) in enumerate(self._plot.series.items()):
            bars = [
                self._box(run, floors[run], floors[run] + value, half, self._tip(run, name, value))
                for run, value in enumerate(values)
                if value
            ]
            yield Layer(f"part part-{number}", bars)
            floors = [floor + (value or 0) for floor, value in zip(floors, values, strict=True)]


def figure(value: float | None, unit: str = "") -> str:
    if value is None:
        return "not measured"
    decimals = 8 if abs(value) < 0.001 else 4  # One identifier in millions is still not none.
    return f"{value:,.{decimals}f}".rstrip("0").rstrip(".") + unit


def _heights(plot: Plot) -> list[float]:
    return [sum(filter(None, parts)) for parts in zip(*plot.series.values(), strict=True)]


def _ticks(plot: Plot) -> list[float]:
    """Round steps that enclose the data."""
    columns: list[Values] = [*plot.series.values(), *(plot.band or ())]
    values = [v for column in ([_heights(plot)] if plot.stacked else columns) for v in column]
    known = [value for value in values if value is not None] or [0]
    low, high = min(0, *known) if plot.from_zero else min(known), max(known)
    least = max((high - low) / 4, 0.01 if plot.unit and high else 1)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * times for times in (1, 2, 5, 10) if power * times >= least)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _short(tick: float, ticks: Sequence[float]) -> str:
    """With a suffix, as long as neighbouring ticks still differ within two decimals."""
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if tick and ticks[-1] >= size and ticks[1] - ticks[0] >= size / 100:
            return figure(round(tick / size, 2)) + suffix
    return figure(round(tick, 4))


def _dates(trend: Trend) -> list[tuple[int, str]]:
    """Evenly spread, and away from the edges, where a label would be cut."""
    times = [row.measured_at for row in trend.runs]
    is_one_day = len(times) > 1 and times[-1] - times[0] < timedelta(hours=20)
    places = sorted({int((n + 0.5) * len(times) / _DATES) for n in range(_DATES)})
    return [
        (run, f"{t:%H:%M}" if is_one_day else f"{t:%b} {t.day}")
        for run in places
        if (t := times[run])
    ]
