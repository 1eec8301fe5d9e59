"""seamgate suggest"""

import sys
from typing import Any

import click

import seamgate
from seamgate.cli.options import project_options
from seamgate.render.suggestions import show
from seamgate.render.terminal import Screen, print_json, progress


@click.command("suggest")
@click.option("--select", "-s", multiple=True, help="Models to read, as dbt selects them.")
@click.option("--exclude", multiple=True, help="Models to leave out, as dbt selects them.")
@click.option("--write", is_flag=True, help="Add the tests to the project's YAML files.")
@click.option(
    "--severity",
    type=click.Choice(["warn", "error"], case_sensitive=False),
    default="warn",
    help="That of the new tests. Default: warn.",
)
@click.option("--check", is_flag=True, help="Measure nothing, and exit 1 if a join is undeclared.")
@click.argument("more", nargs=-1, metavar="")
@project_options
def command(
    as_json: bool,
    select: tuple[str, ...],
    exclude: tuple[str, ...],
    more: tuple[str, ...],
    **options: Any,
) -> None:
    """Find undeclared joins, measure them, and print or write their YAML.

    The YAML goes to stdout, and an account of every join to stderr. It only reads the warehouse.
    """
    # dbt takes `--select a b`, which click cannot tell from `--exclude a b`.
    if more and select and exclude:
        raise click.UsageError('With both --select and --exclude, quote each list: -s "a b".')
    select, exclude = (select, exclude + more) if exclude else (select + more, exclude)
    screen = Screen(sys.stderr)
    with progress() as on_terminal:

        def on_step(doing: str, done: int, total: int) -> None:
            on_terminal(doing, done, total)
            if not sys.stderr.isatty() and doing.startswith("Measuring"):
                screen.line(f"[{done + 1}/{total}] {doing}")

        result = seamgate.suggest(select=select, exclude=exclude, on_step=on_step, **options)
    if as_json:
        print_json(result.as_json())
    else:
        click.echo(result.yaml, nl=False)
    show(screen, result)
    sys.exit(result.exit_code)
