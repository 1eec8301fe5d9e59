"""seamgate probe"""

import click

from seamgate.cli.options import project_options
from seamgate.commands.probe.running import run_probes
from seamgate.project.settings import Settings
from seamgate.render.probe import as_objects, print_results
from seamgate.render.terminal import Screen, print_json, progress


@click.command("probe")
@project_options
def command(settings: Settings, as_json: bool) -> None:
    """Ask sources in other databases for their totals.

    For each dbt source with `seamgate_probe` in its meta, it runs one read-only aggregate on the
    target named there, and replaces the rows of that control table in the warehouse.
    """
    with progress() as on_step:
        results = run_probes(settings, on_step, always_parse=True)
    if as_json:
        print_json({"probes": as_objects(results)})
    elif results:
        print_results(Screen(), results)
    else:
        Screen().line("Nothing to probe: no source has `seamgate_probe` in its meta.")
