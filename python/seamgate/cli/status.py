"""seamgate status"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import project_options, respond
from seamgate.render.status import show


@click.command("status")
@project_options
def command(as_json: bool, **options: Any) -> None:
    """What is served, how old it is, and what is held.

    Exits 1 if any model is held, or is past its seamgate_max_age.
    """
    respond(seamgate.status(**options), as_json, show)
