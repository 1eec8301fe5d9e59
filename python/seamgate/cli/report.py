"""seamgate report"""

from pathlib import Path
from typing import Any

import click

import seamgate
from seamgate.cli.options import no_values_option, project_options, respond


@click.command("report")
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help="Where to write it. Default: seamgate_report.html, beside dbt's artifacts.",
)
@click.option(
    "--runs",
    type=int,
    default=30,
    show_default=True,
    help="Runs to chart for each check.",
)
@no_values_option
@project_options
def command(as_json: bool, **options: Any) -> None:
    """Write one offline HTML file: what is served, what is held, and the checks' history.

    Exits 0 once it is written, whatever it shows.
    """
    respond(
        seamgate.report(**options), as_json, lambda screen, r: screen.verbatim(f"Wrote {r.file}")
    )
