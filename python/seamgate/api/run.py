import shlex
from collections.abc import Sequence
from dataclasses import replace
from typing import IO, Unpack, cast

from seamgate.api.options import PathText, ProjectOptions
from seamgate.api.promoting import audience_of, finish, told_if_stopped
from seamgate.assess.judged_run import check_target
from seamgate.commands import run as command
from seamgate.commands.mentions import may_declare
from seamgate.commands.probe.declaration import META_KEY
from seamgate.commands.probe.running import run_probes, with_cut_off
from seamgate.commands.promote import promote
from seamgate.errors import ConfigError
from seamgate.progress import OnStep, unwatched
from seamgate.project.in_process import build_options
from seamgate.project.settings import OPTIONS, load_profile
from seamgate.render import probe
from seamgate.render.terminal import Screen
from seamgate.results import PromoteResult


def run(
    dbt_args: str | Sequence[str] = (),
    *,
    adopt: bool = False,
    log: IO[str] | None = None,
    summary: PathText | None = None,
    notify: str | Sequence[str] = (),
    notify_always: bool = False,
    no_values: bool = False,
    on_step: OnStep = unwatched,
    **project: Unpack[ProjectOptions],
) -> PromoteResult:
    """Probe the declared sources, check their freshness, run `dbt build`, and promote.

    What the probes and dbt have to say goes to `log`, an open file such as `sys.stderr`.
    """
    args = shlex.split(dbt_args) if isinstance(dbt_args, str) else list(map(str, dbt_args))
    args = args[1:] if args[:1] == ["build"] else args
    if refused := [word for word in args if word in ("--dry-run", "--from-ledger")]:
        raise ConfigError(f"{refused[0]} is an option of `seamgate promote`, and not of `run`.")
    # --target and its like have to reach all three steps.
    shared = {name: value for name, value in build_options(args).items() if name in OPTIONS}
    project |= cast(ProjectOptions, shared)
    audience = audience_of(summary, notify, notify_always, no_values)
    with told_if_stopped(audience, "run", project) as settings:
        check_target(settings, load_profile(settings).target_name)
        settings = with_cut_off(settings)
        probes = run_probes(settings, on_step) if may_declare(settings, META_KEY) else None
        on_step("Building with dbt", 0, 0)
        if log and probes and probes.probes:
            probe.show(Screen(log), probes)
        notices = command.check_freshness(settings, log)
        runs = command.build(settings, args, log)
        if runs[0].results:
            promotion = promote(settings, adopt=adopt, earlier=runs[:-1], on_step=on_step)
        else:
            promotion = command.of_nothing(settings)
    promotion = replace(promotion, notices=[*notices, *promotion.notices])
    return finish(promotion, command.exit_code(promotion, runs), audience)
