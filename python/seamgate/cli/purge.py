"""seamgate purge"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import by_option, project_options, respond
from seamgate.render.changes import show_purge


@click.command("purge")
@click.argument("models", nargs=-1, required=True, metavar="MODEL...")
@click.option("--reason", required=True, help="Why. It is kept for good, so name no person.")
@by_option
@click.option("--dry-run", is_flag=True, help="Show what would go, and change nothing.")
@project_options
def command(as_json: bool, models: tuple[str, ...], **options: Any) -> None:
    """Drop every copy of these models' rows but the release that is served, on the record.

    Older releases, quarantines, what resets set aside and the values in the ledger all go, with
    those of the models' unpublished ancestors. Afterwards there is nothing to roll back to.
    """
    respond(seamgate.purge(*models, **options), as_json, show_purge)
