"""seamgate probe"""

from typing import Any

import click

import seamgate
from seamgate.cli.options import project_options, respond
from seamgate.render.probe import show
from seamgate.render.terminal import progress


@click.command("probe")
@project_options
def command(as_json: bool, **options: Any) -> None:
    """Ask sources in other databases for their totals.

    For each dbt source with `seamgate_probe` in its meta, it runs one read-only aggregate on the
    target named there, and replaces the rows of that control table in the warehouse.
    """
    with progress() as on_step:
        result = seamgate.probe(on_step=on_step, **options)
    respond(result, as_json, show)
