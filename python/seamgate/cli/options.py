"""The options that every command takes."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from seamgate.project.settings import Settings

Command = Callable[..., Any]


def _dbt_option(
    name: str, help: str, *aliases: str, **details: Any
) -> Callable[[Command], Command]:
    variable = name.upper().replace("-", "_")
    variables = [f"DBT_ENGINE_{variable}", f"DBT_{variable}"]
    return click.option(f"--{name}", *aliases, envvar=variables, help=help, **details)


_FOLDER = {"type": click.Path(path_type=Path), "metavar": "FOLDER"}
DBT_OPTIONS: dict[str, Callable[[Command], Command]] = {
    "project_dir": _dbt_option("project-dir", "The dbt project.", **_FOLDER),
    "profiles_dir": _dbt_option("profiles-dir", "Where profiles.yml is.", **_FOLDER),
    "profile": _dbt_option("profile", "The dbt profile."),
    "target": _dbt_option("target", "The dbt target.", "-t"),
    "target_path": _dbt_option("target-path", "Where dbt writes its artifacts.", **_FOLDER),
    "vars": click.option("--vars", metavar="YAML", help="dbt's vars."),
}
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
by_option = click.option("--by", metavar="WHO", help="Who answers for it. Default: your user name.")


def dbt_options(command: Command) -> Command:
    for option in reversed(DBT_OPTIONS.values()):
        command = option(command)
    return command


def project_options(command: Command) -> Command:
    """Add dbt's options and --json. The command receives `settings` and `as_json`."""

    @functools.wraps(command)
    def with_settings(**given: Any) -> Any:
        settings = Settings.resolve(**{name: given.pop(name) for name in DBT_OPTIONS})
        return command(settings=settings, **given)

    return dbt_options(json_option(with_settings))
