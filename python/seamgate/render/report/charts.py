"""Draw a plot as inline SVG. It has no script and no style: the page's CSS colours it."""

import math
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

import pygal  # type: ignore[import-untyped]
from markupsafe import Markup

from seamgate.checks.plots import Plot, Values
from seamgate.commands.report.trends import Trend
from seamgate.render.terminal import plain
from seamgate.render.words import when

# About a phone's width, so that the labels stay legible there. style.css knows the height.
_FRAME = {
    "width": 340,
    "height": 160,
    "margin": 0,
    "margin_top": 20,
    "margin_right": 6,
    "margin_bottom": 4,
    "spacing": 8,
    "show_legend": False,
    "truncate_label": -1,
    "disable_xml_declaration": True,
    "no_data_text": "",
    "css": [],
    "js": [],
}
_MOST_DOTS = 60
_DATES = 4


class Layer(NamedTuple):
    css_class: str
    points: list[Any]
    has_dots: bool = False


def draw(plot: Plot, trend: Trend) -> Markup:
    ticks = _ticks(plot)
    low, high = ticks[0], ticks[-1]
    layers = list(_bars(plot, trend, high) if plot.stacked else _lines(plot, trend, low, high))
    marks = [{"label": str(n), "value": mark.run - 0.5} for n, mark in enumerate(trend.marks, 1)]
    chart = (pygal.Histogram if plot.stacked else pygal.XY)(
        **_FRAME,
        range=(low, high),
        x_labels=[*_dates(trend), *marks],
        x_labels_major=[mark["label"] for mark in marks],
        y_labels=[{"label": _short(tick, ticks) + plot.unit, "value": tick} for tick in ticks],
    )
    for layer in layers:
        chart.add("", layer.points, show_dots=layer.has_dots, allow_interruptions=True)
    chart.add_xml_filter(lambda root: _stripped(root, layers, plot.title))
    return Markup(chart.render(is_unicode=True))


def figure(value: float | None, unit: str = "") -> str:
    if value is None:
        return "not measured"
    decimals = 8 if abs(value) < 0.001 else 4  # One identifier in millions is still not none.
    return f"{value:,.{decimals}f}".rstrip("0").rstrip(".") + unit


def _lines(plot: Plot, trend: Trend, low: float, high: float) -> Iterator[Layer]:
    count = len(trend.runs)
    yield Layer("frame", _boxes([(0, count - 1, low, high)]))
    for status in ("warn", "fail"):
        runs = (run for run, row in enumerate(trend.runs) if row.status == status)
        yield Layer(status, _boxes([(run, run, low, high) for run in runs]))
    if plot.band:
        bounds = enumerate(zip(*plot.band, strict=True))
        yield Layer("band", _boxes([(run, run, a, b) for run, (a, b) in bounds if b is not None]))
    for number, (name, values) in reversed(list(enumerate(plot.series.items()))):
        points = [
            {"value": (run, value), "tooltip": _tip(trend, run, name, value, plot.unit)}
            for run, value in enumerate(values)
        ]
        # A line needs two neighbours, so a run between gaps shows only as a dot.
        has_dots = count <= _MOST_DOTS or None in values
        yield Layer("compared" if number else "found", points, has_dots)


def _boxes(boxes: Sequence[tuple[int, int, float | None, float | None]]) -> list[Any]:
    """Outlines from a first run to a last, and from one height to another."""
    points: list[Any] = []
    for first, last, low, high in boxes:
        left, right = first - 0.5, last + 0.5
        points += [(left, low), (right, low), (right, high), (left, high), None]
    return points


def _bars(plot: Plot, trend: Trend, high: float) -> Iterator[Layer]:
    count = len(trend.runs)
    yield Layer("frame", [(high, -0.5, count - 0.5)])
    for status in ("warn", "fail"):
        runs = (run for run, row in enumerate(trend.runs) if row.status == status)
        yield Layer(status, [(high, run - 0.5, run + 0.5) for run in runs])
    # All bars start at zero, so the top of the stack is drawn first and the rest over it.
    half = min(0.36, count / 24)
    tops = _heights(plot)
    # A stub tells a zero that was measured from a run that stored nothing.
    zeros = [run for run, row in enumerate(trend.runs) if row.totals and not tops[run]]
    yield Layer("zero", [(high / 50, run - half, run + half) for run in zeros])
    for number, (name, values) in reversed(list(enumerate(plot.series.items()))):
        bars = [
            {
                "value": (tops[run], run - half, run + half),
                "tooltip": _tip(trend, run, name, value, plot.unit),
            }
            for run, value in enumerate(values)
            if value
        ]
        yield Layer(f"part part-{number}", bars)
        tops = [top - (value or 0) for top, value in zip(tops, values, strict=True)]


def _heights(plot: Plot) -> list[float]:
    return [sum(filter(None, parts)) for parts in zip(*plot.series.values(), strict=True)]


def _tip(trend: Trend, run: int, name: str, value: float | None, unit: str) -> str:
    return plain(f"{when(trend.runs[run].measured_at)}\n{name}: {figure(value, unit)}").plain


def _ticks(plot: Plot) -> list[float]:
    """Round steps that enclose the data, where pygal's own are powers of two within it."""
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


def _dates(trend: Trend) -> list[dict[str, Any]]:
    """Evenly spread, and away from the edges, where a label would be cut."""
    times = [row.measured_at for row in trend.runs]
    is_one_day = len(times) > 1 and times[-1] - times[0] < timedelta(hours=20)
    places = sorted({int((n + 0.5) * len(times) / _DATES) for n in range(_DATES)})
    return [
        {"label": f"{t:%H:%M}" if is_one_day else f"{t:%b} {t.day}", "value": run}
        for run in places
        if (t := times[run])
    ]


def _stripped(root: Any, layers: Sequence[Layer], title: str) -> Any:
    """Without what serves pygal's own script and style, and with a class for each layer."""
    for parent in list(root.iter()):
        for node in list(parent):
            is_unused = callable(node.tag) or node.tag in ("defs", "desc")  # Callable: a comment.
            is_label = node.tag == "title" and parent.get("class") == "guides"
            kinds = node.get("class", "").split()
            if (
                is_unused
                or is_label
                or {"tooltip-overlay", "text-overlay", "background"} & {*kinds}
            ):
                parent.remove(node)
            elif "series" in kinds:
                node.set("class", layers[int(kinds[1].removeprefix("serie-"))].css_class)
            elif node.tag in ("rect", "circle"):
                sizes = {k: f"{float(v):.1f}" for k, v in node.attrib.items() if k != "class"}
                node.attrib.clear()
                node.attrib.update(sizes)
    del root.attrib["id"]
    root.set("role", "img")
    root.find("title").text = title
    return root
