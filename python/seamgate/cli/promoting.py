"""What `promote` and `run` share."""

import re
from pathlib import Path

import click

from seamgate.cli.options import Command, no_values_option

adopt_option = click.option(
    "--adopt",
    is_flag=True,
    help="Take over tables that stand where views go, and keep them to roll back to.",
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
        help="An Apprise URL for holds, warnings and errors. Repeatable. Or set SEAMGATE_NOTIFY.",
    ),
    click.option(
        "--notify-always",
        is_flag=True,
        help="Notify when all is well, too. Or set SEAMGATE_NOTIFY_ALWAYS.",
    ),
    no_values_option,
)


class Promoting(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Take `--notify A B` as two URLs. A stray one would be printed in an error."""
        words: list[str] = []
        for word in args:
            last = "".join(words[-1:])
            if re.match(r"\w+://", word) and last != "--notify":
                if words[-2:-1] != ["--notify"] and not last.startswith("--notify="):
                    raise click.UsageError("A URL needs --notify before it.", ctx)
                words.append("--notify")
            words.append(word)
        return super().parse_args(ctx, words)


def audience_options(command: Command) -> Command:
    for option in reversed(_AUDIENCE_OPTIONS):
        command = option(command)
    return command
