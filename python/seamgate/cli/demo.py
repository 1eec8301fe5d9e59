from pathlib import Path

import click

from seamgate.cli.options import json_option
from seamgate.demo.output import as_data, show
from seamgate.demo.telling import prepare, tell
from seamgate.render.terminal import Screen, print_json


@click.command()
@click.argument("folder", default="seamgate-demo", type=click.Path(path_type=Path))
@json_option
def command(folder: Path, as_json: bool) -> None:
    """Tell four nights on a copy of the example project, with real dbt on DuckDB.

    The copy goes in FOLDER (default: seamgate-demo). An earlier demo there is replaced; anything
    else is left alone. Your own dbt project, profiles and warehouse are never touched.
    """
    folder = folder.resolve()
    prepare(folder)
    steps = tell(folder, as_json=as_json)
    if as_json:
        print_json(as_data(folder, steps))
    else:
        show(Screen(), folder, steps)
