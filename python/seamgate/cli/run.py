"""seamgate run"""

import click

from seamgate.cli.options import project_options
from seamgate.cli.promoting import Promoting, adopt_option, audience_options, finish
from seamgate.commands import run as nightly
from seamgate.commands.probe.running import run_probes
from seamgate.commands.promote import promote
from seamgate.notify.audience import Audience
from seamgate.project.settings import Settings
from seamgate.render.probe import print_results
from seamgate.render.terminal import Screen, progress


class Run(Promoting):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """--target and its like must reach all three steps, on whichever side of `--` they are."""
        return super().parse_args(ctx, [word for word in args if word != "--"])


@click.command("run", cls=Run, context_settings={"ignore_unknown_options": True})
@click.argument("dbt_args", nargs=-1, type=click.UNPROCESSED, metavar="[-- DBT ARGS]")
@adopt_option
@audience_options
@project_options
def command(
    settings: Settings, audience: Audience, as_json: bool, adopt: bool, dbt_args: tuple[str, ...]
) -> None:
    """Probe the declared sources, run `dbt build`, and promote, even if dbt failed.

    Exits 1 if a model is held, or if dbt had a failure that no override accepts.
    """
    with progress() as on_step:
        probed = run_probes(settings, on_step)
    if probed:
        print_results(Screen(stderr=as_json), probed)
    args = dbt_args[1:] if dbt_args[:1] == ("build",) else dbt_args
    runs = nightly.build(settings, args, to_stderr=as_json)
    with progress() as on_step:
        promotion = promote(settings, adopt=adopt, earlier=runs[:-1], on_step=on_step)
    finish(promotion, nightly.exit_code(promotion, runs), audience, as_json)
