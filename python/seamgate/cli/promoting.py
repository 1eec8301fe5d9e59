"""What `promote` and `run` share."""

import functools
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

import click

from seamgate.cli.options import Command
from seamgate.notify.audience import Audience
from seamgate.plan.promotion import Promotion
from seamgate.render.promotion import as_data, show
from seamgate.render.terminal import Screen, output

adopt_option = click.option(
    "--adopt",
    is_flag=True,
    help="Take over tables that stand where views go, and keep them to roll back to.",
)
no_values_option = click.option(
    "--no-values",
    is_flag=True,
    envvar="SEAMGATE_NO_VALUES",
    show_envvar=True,
    help="Leave out failing rows, and database errors, which can quote them.",
)
_AUDIENCE_OPTIONS = (
    click.option(
        "--summary",
        type=click.Path(path_type=Path, readable=False),
        metavar="FILE",
        help="Append the outcome to this file, as Markdown.",
    ),
    click.option(
        "--notify",
        multiple=True,
        metavar="URL",
        envvar="SEAMGATE_NOTIFY",
        show_envvar=True,
        help="Send holds, warnings and errors to this Apprise URL. May be repeated.",
    ),
    click.option(
        "--notify-always",
        is_flag=True,
        envvar="SEAMGATE_NOTIFY_ALWAYS",
        show_envvar=True,
        help="Notify when all is well, too.",
    ),
    no_values_option,
)


class Promoting(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Take `--notify A B` as two URLs. As a stray argument, B would be printed in an error."""
        words: list[str] = []
        for word in args:
            is_after_url = words[-2:-1] == ["--notify"] or "".join(words[-1:]).startswith(
                "--notify="
            )
            if is_after_url and "://" in word and not word.startswith("-"):
                words.append("--notify")
            words.append(word)
        return super().parse_args(ctx, words)


def audience_options(command: Command) -> Command:
    """The command receives `audience`, which is also told if it stops with an error.

    Put it above `project_options`, whose errors it then sees too.
    """

    @functools.wraps(command)
    def with_audience(
        summary: Path | None,
        notify: tuple[str, ...],
        notify_always: bool,
        no_values: bool,
        **given: Any,
    ) -> Any:
        urls = () if given.get("dry_run") else tuple(dict.fromkeys(notify))
        audience = Audience(summary, urls, notify_always, values=not no_values)
        try:
            return command(audience=audience, **given)
        except Exception as error:
            folder = Path(given["project_dir"] or ".").resolve().name
            where = f"{folder} on {given['target']}" if given["target"] else folder
            _warn(audience.tell_stop(str(click.get_current_context().info_name), where, error))
            raise

    decorated: Command = with_audience
    for option in reversed(_AUDIENCE_OPTIONS):
        decorated = option(decorated)
    return decorated


def finish(promotion: Promotion, exit_code: int, audience: Audience, as_json: bool) -> NoReturn:
    output(promotion, as_json, as_data, show)
    sys.stdout.flush()
    _warn(promotion.notices)
    _warn(audience.tell_promotion(promotion, exit_code))
    sys.exit(exit_code)


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        Screen(stderr=True).line(f"Warning: {warning}")
