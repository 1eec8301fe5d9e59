"""seamgate status"""

import sys
from functools import partial

import click

from seamgate.cli.options import project_options
from seamgate.commands.status import status
from seamgate.commit.session import reading
from seamgate.project.settings import Settings
from seamgate.render.status import as_data, show
from seamgate.render.terminal import output


@click.command("status")
@project_options
def command(settings: Settings, as_json: bool) -> None:
    """What is served, how old it is, and what is held.

    Exits 1 if any model is held, or is past its seamgate_max_age.
    """
    with reading(settings) as ledger:
        found = status(ledger)
    output(found, as_json, as_data, partial(show, flags=settings.flags))
    sys.exit(found.exit_code)
