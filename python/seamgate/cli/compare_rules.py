import click

from seamgate.cli.options import project_options
from seamgate.commands.compare_rules.comparison import compare_rules
from seamgate.project.settings import Settings
from seamgate.render.comparison import as_data, show
from seamgate.render.terminal import Screen, print_json


@click.command()
@click.argument("model")
@click.option("--against", metavar="VERSION", help="An earlier version in the ledger instead.")
@project_options
def command(settings: Settings, as_json: bool, model: str, against: str | None) -> None:
    """Run MODEL's published rules and its declared ones on today's input.

    Shows how many identifiers move between states, and by which rule. Changes nothing.
    """
    comparison = compare_rules(settings, model, against)
    if as_json:
        print_json(as_data(comparison))
    else:
        show(Screen(), comparison)
