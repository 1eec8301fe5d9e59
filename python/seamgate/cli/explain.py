"""seamgate explain"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import project_options, respond
from seamgate.render.explanation import show


@click.command("explain")
@click.argument("model")
@project_options
def command(as_json: bool, **options: Any) -> None:
    """Why MODEL is held: the chain to the cause, the offending keys, and what to do next.

    For a model that is not held, it shows what its checks measured.
    """
    respond(seamgate.explain(**options), as_json, show)
