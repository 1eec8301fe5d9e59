"""seamgate override"""

import click

from seamgate.cli.options import by_option, project_options
from seamgate.commands.override import override
from seamgate.commands.signature import signature
from seamgate.project.settings import Settings
from seamgate.render.changes import override_data, show_override
from seamgate.render.terminal import output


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
def command(
    settings: Settings, as_json: bool, model: str, reason: str, by: str | None, until: str | None
) -> None:
    """Accept the holds of MODEL's newest build, on the record. The next promote publishes it.

    It never publishes a failed or partial build.
    """
    done = override(settings, model, signature(by, reason), until)
    output(done, as_json, override_data, show_override)
