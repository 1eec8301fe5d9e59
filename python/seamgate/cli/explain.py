"""seamgate explain"""

import click

from seamgate.cli.options import project_options
from seamgate.commands.explain import explain
from seamgate.commit.session import reading
from seamgate.project.settings import Settings
from seamgate.render.explanation import as_data, show
from seamgate.render.terminal import output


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
