"""seamgate override"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import by_option, project_options, respond
from seamgate.render.changes import show_override


@click.command("override")
@click.argument("models", nargs=-1, metavar="[MODEL]...")
@click.option("--check", metavar="NAME", help="Accept only this check's holds, wherever they are.")
@click.option("--reason", required=True, help="Why these builds may be published.")
@by_option
@click.option(
    "--until",
    metavar="TIME",
    help="Also cover later builds that fail the same checks no worse: 3d, or a time in UTC. "
    "`now` ends that.",
)
@project_options
def command(as_json: bool, models: tuple[str, ...], **options: Any) -> None:
    """Accept the holds of each MODEL's newest build, on the record. The next promote publishes it.

    It never publishes a failed or partial build. If it refuses one model, it overrides none.
    """
    respond(seamgate.override(*models, **options), as_json, show_override)
