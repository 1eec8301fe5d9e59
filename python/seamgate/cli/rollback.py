"""seamgate rollback"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import by_option, project_options, respond
from seamgate.render.changes import show_rollback


@click.command("rollback")
@click.argument("models", nargs=-1, metavar="[MODEL]...")
@click.option("--to", type=int, metavar="RELEASE", help="Serve what it served.")
@click.option("--reason", help="Why. Required, unless this is a dry run.")
@by_option
@click.option(
    "--dry-run", is_flag=True, help="Show what each view would serve, and change nothing."
)
@project_options
def command(as_json: bool, models: tuple[str, ...], **options: Any) -> None:
    """Serve an earlier release again. By default, undo the last one that was published.

    A model's group goes back with it. The builds that are withdrawn are not published again.
    """
    respond(seamgate.rollback(*models, **options), as_json, show_rollback)
