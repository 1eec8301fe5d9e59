"""seamgate reset-candidate"""

import click

from seamgate.cli.options import by_option, project_options
from seamgate.commands.reset_candidate import reset_candidate
from seamgate.commands.signature import signature
from seamgate.project.settings import Settings
from seamgate.render.changes import reset_data, show_reset
from seamgate.render.terminal import output, progress


@click.command("reset-candidate")
@click.argument("model")
@click.option("--reason", help="Why.")
@by_option
@project_options
def command(
    settings: Settings, as_json: bool, model: str, reason: str | None, by: str | None
) -> None:
    """Put an incremental model or a snapshot back to its published release.

    What the candidate held is kept whole, and never expires.
    """
    with progress() as on_step:
        done = reset_candidate(settings, model, signature(by, reason), on_step)
    output(done, as_json, reset_data, show_reset)
