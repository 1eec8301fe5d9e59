"""seamgate diff"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import no_values_option, project_options, respond
from seamgate.render.diff import show
from seamgate.render.terminal import progress


@click.command("diff")
@click.argument("model")
@click.option("--from", "from_", default="served", metavar="RELEASE", help="Default: served.")
@click.option("--to", default="candidate", metavar="RELEASE", help="Default: candidate.")
@click.option("--keys", multiple=True, metavar="COL,...", help="Match rows by these columns.")
@click.option("--exclude", multiple=True, metavar="COL,...", help="Do not compare these columns.")
@click.option("--samples", type=int, default=5, help="Rows to show of each kind. Default: 5.")
@no_values_option
@project_options
def command(as_json: bool, **options: Any) -> None:
    """How MODEL's candidate differs from what is served: its columns, and its rows.

    RELEASE is a release's number, served, candidate, or quarantine for the last build that was
    held. The warehouse compares the rows. Exits 0 whether they differ or not.
    """
    with progress() as on_step:
        on_step("Comparing", 0, 1)
        result = seamgate.diff(**options)
    respond(result, as_json, show)
