"""seamgate report"""

from pathlib import Path

import click

from seamgate.cli.options import project_options
from seamgate.cli.promoting import no_values_option
from seamgate.commands.report.gathering import gather
from seamgate.commit.session import reading
from seamgate.project.settings import Settings
from seamgate.render.report.output import as_data, show, write
from seamgate.render.terminal import output


@click.command("report")
@click.option(
    "--output",
    "-o",
    "file",
    type=click.Path(path_type=Path, readable=False),
    metavar="FILE",
    help="Where to write it. Default: seamgate_report.html, beside dbt's artifacts.",
)
@click.option(
    "--runs",
    type=click.IntRange(1, 200),
    default=30,
    show_default=True,
    help="Runs to chart for each check.",
)
@no_values_option
@project_options
def command(
    settings: Settings, as_json: bool, file: Path | None, runs: int, no_values: bool
) -> None:
    """Write one offline HTML file: what is served, what is held, and the checks' history.

    Exits 0 once it is written, whatever it shows.
    """
    with reading(settings) as ledger:
        report = gather(ledger, runs)
    file = file or settings.target_path / "seamgate_report.html"
    output(write(report, file, values=not no_values), as_json, as_data, show)
