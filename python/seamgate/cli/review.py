"""seamgate review"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import project_options, respond
from seamgate.render.review import show


@click.command("review")
@click.option(
    "--stable-runs",
    type=int,
    default=10,
    show_default=True,
    help="Clean runs in a row that make a check stable.",
)
@project_options
def command(as_json: bool, **options: Any) -> None:
    """Checks and models whose declarations need a second look.

    Lists checks overridden three times running, warn-only checks that have long been stable, and
    published models with no check, owner, grain or max age.
    """
    respond(seamgate.review(**options), as_json, show)
