"""seamgate run"""

import sys
from functools import partial
from typing import Any

import click

import seamgate
from seamgate.cli.options import project_options, respond
from seamgate.cli.promoting import Promoting, adopt_option, audience_options
from seamgate.render.promotion import show
from seamgate.render.terminal import progress


class RunCommand(Promoting):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Options may be on either side of `--`. Short ones are dbt's: `-sfct` is not `-t`."""
        return super().parse_args(
            ctx, ["--help" if word == "-h" else word for word in args if word != "--"]
        )


@click.command(
    "run",
    cls=RunCommand,
    context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]},
)
@click.argument("dbt_args", nargs=-1, type=click.UNPROCESSED, metavar="[-- DBT ARGS]")
@adopt_option
@audience_options
@partial(project_options, target=["--target"])
def command(as_json: bool, **options: Any) -> None:
    """Probe the declared sources, check their freshness, run `dbt build`, and promote.

    It promotes even if dbt failed. Exits 1 if a model is held, or if dbt had a failure that no
    override accepts.
    """
    log = sys.stderr if as_json else sys.stdout
    with progress() as on_step:
        result = seamgate.run(log=log, on_step=on_step, **options)
    respond(result, as_json, show)
