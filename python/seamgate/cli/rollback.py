"""seamgate rollback"""

import click

from seamgate.cli.options import by_option, project_options
from seamgate.commands.rollback import rollback
from seamgate.commands.signature import signature
from seamgate.project.settings import Settings
from seamgate.render.changes import rollback_data, show_rollback
from seamgate.render.terminal import output


@click.command("rollback")
@click.argument("models", nargs=-1, metavar="[MODEL]...")
@click.option("--to", type=click.IntRange(0), metavar="RELEASE", help="Serve what it served.")
@click.option("--reason", required=True, help="Why.")
@by_option
@project_options
def command(
    settings: Settings,
    as_json: bool,
    models: tuple[str, ...],
    to: int | None,
    reason: str,
    by: str | None,
) -> None:
    """Serve an earlier release again. By default, undo the last one that was published.

    A model's group goes back with it. The builds that are withdrawn are not published again.
    """
    done = rollback(settings, models, to, signature(by, reason))
    output(done, as_json, rollback_data, show_rollback)
