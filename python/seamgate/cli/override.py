"""seamgate override"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import by_option, project_options, respond
from seamgate.render.changes import show_override


@click.command("override")
@click.argument("model")
@click.option("--reason", required=True, help="Why this build may be published.")
@by_option
@click.option(
    "--until",
    metavar="TIME",
    help="Also cover later builds that fail the same checks no worse: 3d, or a time in UTC.",
)
@project_options
def command(as_json: bool, **options: Any) -> None:
    """Accept the holds of MODEL's newest build, on the record. The next promote publishes it.

    It never publishes a failed or partial build.
    """
    respond(seamgate.override(**options), as_json, show_override)
