"""seamgate explain"""

import click

from seamgate.cli.options import project_options
from seamgate.inspect.explanation import explain
from seamgate.publish.session import reading
from seamgate.render.explanation import as_data, show
from seamgate.render.terminal import output
from seamgate.settings import Settings


@click.command("explain")
@click.argument("model")
@project_options
def command(settings: Settings, as_json: bool, model: str) -> None:
    """Why MODEL is held: the chain to the cause, the offending keys, and what to do next.

    For a model that is not held, it shows what its checks measured.
    """
    with reading(settings) as ledger:
        explanation = explain(settings, ledger, model)
    output(explanation, as_json, as_data, show)
