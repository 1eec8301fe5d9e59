"""seamgate promote"""

import click

from seamgate.cli.options import project_options
from seamgate.cli.promoting import Promoting, adopt_option, audience_options, finish
from seamgate.commands.promote import promote
from seamgate.notify.audience import Audience
from seamgate.project.settings import Settings
from seamgate.render.terminal import progress


@click.command("promote", cls=Promoting)
@click.option("--dry-run", is_flag=True, help="Show the verdicts, and change nothing.")
@adopt_option
@audience_options
@project_options
def command(
    settings: Settings, audience: Audience, as_json: bool, dry_run: bool, adopt: bool
) -> None:
    """Judge the last dbt run: publish what passed, hold and quarantine the rest.

    Run it after dbt, whether dbt failed or not. Exits 1 if a published model that the run built,
    skipped or tested is held.
    """
    with progress() as on_step:
        promotion = promote(settings, adopt=adopt, dry_run=dry_run, on_step=on_step)
    finish(promotion, promotion.exit_code, audience, as_json)
