"""The seamgate command. Each subcommand is a module here that only parses, calls and prints."""

import atexit
import gc
import importlib
import io
import logging
import sys
from typing import Any

import click

from seamgate.errors import (
    EXIT_INTERRUPTED,
    EXIT_TERMINATED,
    SeamgateError,
    Terminated,
    raising_on_sigterm,
)

# Listed here so that --help imports none of them. Each module's click command is `command`.
COMMANDS = {
    "promote": "Judge the last dbt run: publish what passed, hold the rest.",
    "run": "Probe, check freshness, dbt build, promote.",
    "status": "What is served, how old it is, and what is held.",
    "explain": "Why a model is held, and what to do next.",
    "diff": "How a candidate's rows differ from those that are served.",
    "history": "Releases, holds, overrides and changes, across runs.",
    "override": "Accept builds' holds, on the record.",
    "rollback": "Serve an earlier release again.",
    "reset-candidate": "Put an incremental model or snapshot back to its release.",
    "purge": "Drop every copy of a model's rows but the one that is served.",
    "review": "Checks and models whose declarations need a second look.",
    "suggest": "Find undeclared joins, measure them, and print their YAML.",
    "report": "Write one HTML file that shows the state and its history.",
    "probe": "Ask sources in other databases for their totals.",
    "compare-rules": "Run the published rules and the new ones on today's input.",
    "state": "Write a manifest in which published models are their stable views.",
    "doctor": "Try all that seamgate relies on, in your own warehouse.",
    "demo": "Tell four nights on the example project.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"seamgate.cli.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        words = list(ctx.args)
        try:
            with raising_on_sigterm():
                return super().invoke(ctx)
        except SeamgateError as error:
            from seamgate.render.terminal import Screen, print_json

            for problem in getattr(error, "__notes__", ()):
                Screen(sys.stderr).line(f"Warning: {problem}")
            Screen(sys.stderr).verbatim(f"Error: {error}")
            if "--json" in words:
                print_json({"error": str(error), "exit_code": error.exit_code})
            ctx.exit(error.exit_code)
        except click.UsageError as error:
            if "--json" in words:
                from seamgate.render.terminal import print_json

                print_json({"error": error.format_message(), "exit_code": error.exit_code})
            raise
        except KeyboardInterrupt as stop:  # click would exit 1, which says that a model is held.
            click.echo("Interrupted.", err=True)
            ctx.exit(EXIT_TERMINATED if isinstance(stop, Terminated) else EXIT_INTERRUPTED)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="seamgate")
def main() -> None:
    """Publish the dbt models that passed their checks; quarantine the rest.

    Exit codes: 0 done; 1 a model is held; 2 wrong usage or configuration; 3 no usable run;
    4 the warehouse refused, and nothing was lost.
    """
    # dbt's imports and a manifest are many objects and few cycles. Searching them for garbage, as
    # they are made and again at exit, takes a fifth of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # A key may have letters that its encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.getLogger("sqlglot").disabled = True  # SQL that it cannot read is reported as such.
