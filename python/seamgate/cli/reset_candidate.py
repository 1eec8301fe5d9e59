"""seamgate reset-candidate"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import by_option, project_options, respond
from seamgate.render.changes import show_reset
from seamgate.render.terminal import progress


@click.command("reset-candidate")
@click.argument("model")
@click.option("--reason", help="Why.")
@by_option
@project_options
def command(as_json: bool, **options: Any) -> None:
    """Put an incremental model or a snapshot back to its published release.

    What the candidate held is kept whole, and never expires.
    """
    with progress() as on_step:
        result = seamgate.reset_candidate(on_step=on_step, **options)
    respond(result, as_json, show_reset)
