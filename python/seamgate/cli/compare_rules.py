"""seamgate compare-rules"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import project_options, respond
from seamgate.render.comparison import show


@click.command()
@click.argument("model")
@click.option("--against", metavar="VERSION", help="An earlier version in the ledger instead.")
@project_options
def command(as_json: bool, **options: Any) -> None:
    """Run MODEL's published rules and its declared ones on today's input.

    Shows how many identifiers move between states, and by which rule. Changes nothing.
    """
    respond(seamgate.compare_rules(**options), as_json, show)
