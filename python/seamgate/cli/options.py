"""What every command shares: its options, and how it answers."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from seamgate.render.terminal import Screen, print_json
from seamgate.results import CommandResult

Command = Callable[..., Any]
Answer = TypeVar("Answer", bound=CommandResult)


_FOLDER: dict[str, Any] = {"type": click.Path(path_type=Path), "metavar": "FOLDER"}
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
by_option = click.option("--by", metavar="WHO", help="Who answers for it. Default: your user name.")
no_values_option = click.option(
    "--no-values",
    is_flag=True,
    help="Leave out failing rows, and errors that may quote them. Or set SEAMGATE_NO_VALUES.",
)


def project_options(command: Command, *, target: Sequence[str] = ("--target", "-t")) -> Command:
    """Add dbt's options and --json."""
    for option in (
        json_option,
        click.option("--vars", metavar="YAML", help="dbt's vars."),
        click.option("--target-path", help="Where dbt writes its artifacts.", **_FOLDER),
        click.option(*target, help="The dbt target."),
        click.option("--profile", help="The dbt profile."),
        click.option("--profiles-dir", help="Where profiles.yml is.", **_FOLDER),
        click.option("--project-dir", help="The dbt project.", **_FOLDER),
    ):
        command = option(command)
    return command


def respond(result: Answer, as_json: bool, show: Callable[[Screen, Answer], None]) -> NoReturn:
    if as_json:
        print_json(result.as_json())
    else:
        show(Screen(), result)
        # A printed command leaves them out, as they may hold secrets.
        has_next = result.exit_code != 0 or bool(getattr(result, "next", None))
        if has_next and click.get_current_context().params["vars"]:
            Screen().line("Give each command the same --vars.")
    sys.stdout.flush()
    for notice in result.problems:
        Screen(sys.stderr).line(f"Warning: {notice}")
    sys.exit(result.exit_code)
