"""seamgate state"""

from pathlib import Path
from typing import Any

import click

import seamgate
from seamgate.cli.options import project_options, respond
from seamgate.render.setup import show_state


@click.command("state")
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(path_type=Path),
    metavar="DIR",
    help="The folder to write manifest.json in.",
)
@project_options
def command(as_json: bool, **options: Any) -> None:
    """Write a manifest.json in which the published models are their stable views.

    With `dbt build --defer --state DIR`, a pull request reads what is served, and never a held
    candidate. Give it production's --target. It does not connect to the warehouse.
    """
    respond(seamgate.state(**options), as_json, show_state)
