"""The demo for people, as it happens, and for programs."""

import shlex
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from seamgate.demo.nights import NIGHTS, Night
from seamgate.demo.telling import SERVED, Ran, Revenue, folder_off_path, overriding_variables
from seamgate.render.terminal import Screen, plain

Steps = Iterable[Night | Ran | Revenue]

_TO_TRY = {
    "Look back, in the terminal or as one HTML page:": (
        "seamgate history fct_orders",
        "seamgate report",
        "seamgate rollback --dry-run",
    ),
    "Accept the loss on the record, build what dbt skipped, and publish:": (
        "seamgate override fct_orders --reason 'a month is enough'",
        "dbt build --select revenue",
        "seamgate promote",
        "seamgate status",
    ),
    "Then break something in seeds/, and have another night:": ("seamgate run",),
}


def show(screen: Screen, folder: Path, steps: Steps) -> None:
    for step in steps:
        if isinstance(step, Night):
            screen.heading(f"Night {NIGHTS.index(step) + 1}: {step.title}", "bold underline")
            screen.line(step.story)
        elif isinstance(step, Ran):
            code = f"  # exit {step.exit_code}" if step.exit_code else ""
            screen.line()
            screen.verbatim(f"$ {step.command}{code}", indent=2, style="bold cyan")
            screen.verbatim(str(step.output), indent=2)
        else:
            screen.line()
            screen.line(plain(_what_readers_see(step), "bold"))

    screen.heading("Your turn", "bold underline")
    screen.line("The project stays, until the demo runs again. Its README.md is a short tour.")
    screen.line()
    screen.verbatim(f"cd {shlex.quote(str(folder))}", indent=2)
    if programs := folder_off_path():
        screen.verbatim(f'export PATH={shlex.quote(str(programs))}:"$PATH"', indent=2)
    if variables := overriding_variables():
        screen.verbatim(f"unset {' '.join(variables)}", indent=2)
    # No comment follows a command: zsh takes a pasted `#` for an argument.
    for purpose, commands in _TO_TRY.items():
        screen.heading(purpose, "")
        screen.line()
        screen.verbatim("\n".join(commands), indent=2)


def as_data(folder: Path, steps: Steps) -> dict[str, Any]:
    nights: list[dict[str, Any]] = []
    for step in steps:
        if isinstance(step, Night):
            nights.append({"title": step.title, "commands": []})
        elif isinstance(step, Ran):
            nights[-1]["commands"].append(asdict(step))
        else:
            nights[-1]["revenue"] = asdict(step)
    return {"folder": str(folder), "nights": nights}


def _what_readers_see(revenue: Revenue) -> str:
    served = f"{revenue.served_units / 100:,.2f} EUR, through {revenue.served_through}"
    if revenue.served_units == revenue.candidate_units:
        return f"Readers of {SERVED} see {served}."
    return (
        f"Yesterday's revenue stands: readers still see {served}. "
        f"The held candidate adds up to {revenue.candidate_units / 100:,.2f} EUR."
    )
