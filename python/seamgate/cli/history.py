"""seamgate history"""

import click

from seamgate.cli.options import project_options
from seamgate.commands.history import history
from seamgate.commands.present import find_model, manifest_if_any
from seamgate.commit.session import reading
from seamgate.project.settings import Settings
from seamgate.render.history import as_data, show
from seamgate.render.terminal import output


@click.command("history")
@click.argument("model", required=False)
@click.option(
    "--limit",
    type=click.IntRange(1, 10_000),
    default=20,
    show_default=True,
    help="Changes to show.",
)
@project_options
def command(settings: Settings, as_json: bool, model: str | None, limit: int) -> None:
    """Releases, holds, overrides, declaration and rule changes, and measurements across runs."""
    with reading(settings) as ledger:
        key = model and find_model(model, ledger.verdicts(), manifest_if_any(settings))[0]
        found = history(ledger, key, limit)
    output(found, as_json, as_data, show)
