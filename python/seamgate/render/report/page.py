"""The report as HTML. Whatever the ledger holds is shown as text."""

import shlex
from datetime import timedelta

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from seamgate.catalogue import REASONS
from seamgate.checks.keys import amount
from seamgate.commands.report.gathering import Report
from seamgate.durations import describe_duration
from seamgate.render.report.charts import draw, figure
from seamgate.render.terminal import cell, plain
from seamgate.render.values import without_quotation
from seamgate.render.words import release_name, when

MOST_CHARTED = 40


def as_html(report: Report, *, values: bool) -> str:
    environment = Environment(
        loader=PackageLoader("seamgate.render.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else plain(cell(value)).plain,
    )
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
        "timedelta": timedelta,
        "now": report.status.now,
        "with_values": values,
    }
    return environment.get_template("report.html").render(report=report, charted=MOST_CHARTED)
