"""seamgate promote"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import project_options, respond
from seamgate.cli.promoting import Promoting, adopt_option, audience_options
from seamgate.render.promotion import show
from seamgate.render.terminal import progress


@click.command("promote", cls=Promoting)
@click.option("--dry-run", is_flag=True, help="Show the verdicts, and change nothing.")
@click.option(
    "--from-ledger",
    is_flag=True,
    help="Need no target folder: parse the project, and judge every run that the journal has.",
)
@adopt_option
@audience_options
@project_options
def command(as_json: bool, **options: Any) -> None:
    """Judge the last dbt run: publish what passed, hold and quarantine the rest.

    Run it after dbt, whether dbt failed or not. Exits 1 if a published model that the run built,
    skipped or tested is held.
    """
    with progress() as on_step:
        result = seamgate.promote(on_step=on_step, **options)
    respond(result, as_json, show)
