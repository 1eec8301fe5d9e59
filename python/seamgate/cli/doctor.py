"""seamgate doctor"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import project_options, respond
from seamgate.render.setup import show_doctor
from seamgate.render.terminal import progress


@click.command("doctor")
@click.option(
    "--role",
    multiple=True,
    help="Try a grant to this role. Default: those in the published models' `grants`.",
)
@project_options
def command(as_json: bool, **options: Any) -> None:
    """Try all that seamgate relies on, in scratch schemas of your warehouse.

    It builds four small tables of its own, touches none of yours, and drops what it made.
    Exits 1 if anything fails.
    """
    with progress() as on_step:
        result = seamgate.doctor(on_step=on_step, **options)
    respond(result, as_json, show_doctor)
