"""seamgate history"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import project_options, respond
from seamgate.render.history import show


@click.command("history")
@click.argument("model", required=False)
@click.option(
    "--limit",
    type=int,
    default=20,
    show_default=True,
    help="Changes to show.",
)
@project_options
def command(as_json: bool, **options: Any) -> None:
    """Releases, holds, overrides, declaration and rule changes, and measurements across runs."""
    respond(seamgate.history(**options), as_json, show)
