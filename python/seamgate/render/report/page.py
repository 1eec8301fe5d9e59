"""The report as HTML. Whatever the ledger holds is shown as text."""

import shlex
from datetime import timedelta
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from seamgate.catalogue import REASONS
from seamgate.checks.plots import Plot
from seamgate.commands.report.gathering import Report
from seamgate.commands.report.trends import Trend
from seamgate.counts import amount
from seamgate.durations import describe_duration
from seamgate.render.report.charts import Chart, figure
from seamgate.render.terminal import cell, plain
from seamgate.render.values import without_quotation
from seamgate.render.words import release_name, when

MOST_CHARTED = 40


def _environment() -> Environment:
    return Environment(
        loader=PackageLoader("seamgate.render.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else plain(cell(value)).plain,
    )


@cache
def _chart_template() -> Template:
    return _environment().get_template("chart.svg")


def draw(plot: Plot, trend: Trend) -> Markup:
    return Markup(_chart_template().render(chart=Chart(plot, trend)))


def as_html(report: Report, *, values: bool, target: str | None = None) -> str:
    """Its commands repeat `target`, but no folder: the page may be read on another machine."""
    environment = _environment()
    environment.filters |= {
        "amount": amount,
        "duration": describe_duration,
        "figure": figure,
        "release_name": release_name,
        "shell": shlex.quote,
        "when": lambda time: Markup("<time>{}</time>").format(when(time)),
        "worded": str if values else without_quotation,
    }
    environment.globals |= {
        "REASONS": REASONS,
        "draw": draw,
        "flags": f" --target {shlex.quote(target)}" if target else "",
        "timedelta": timedelta,
        "now": report.status.now,
        "with_values": values,
    }
    return environment.get_template("report.html").render(report=report, charted=MOST_CHARTED)
