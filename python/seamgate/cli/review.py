"""seamgate review"""

import click

from seamgate.cli.options import project_options
from seamgate.commands.review import review
from seamgate.commit.session import reading
from seamgate.project.artifacts.manifest import read_manifest
from seamgate.project.settings import Settings
from seamgate.render.review import as_data, show
from seamgate.render.terminal import output


@click.command("review")
@click.option(
    "--stable-runs",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    help="Clean runs in a row that make a check stable.",
)
@project_options
def command(settings: Settings, as_json: bool, stable_runs: int) -> None:
    """Checks and models whose declarations need a second look.

    Lists checks overridden three times running, warn-only checks that have long been stable, and
    published models with no check, owner, grain or max age.
    """
    manifest = read_manifest(settings.target_path)
    with reading(settings) as ledger:
        found = review(ledger, manifest, stable_runs)
    output(found, as_json, as_data, show)
