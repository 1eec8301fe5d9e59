"""Run the nights: each command is a process of its own, as it would be in a scheduler."""

import importlib.util
import json
import os
import re
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from seamgate.demo.folder import lay_out
from seamgate.demo.nights import NIGHTS, Night
from seamgate.errors import EXIT_HELD, ConfigError, missing_dbt
from seamgate.project.dbt_process import dbt_command, run_process

SERVED = "shop_published.revenue"


@dataclass(frozen=True)
class Ran:
    command: str
    exit_code: int
    output: object
    """What it printed: text, or the object that `--json` gave."""


@dataclass(frozen=True)
class Revenue:
    served_units: int
    served_through: str
    candidate_units: int
    """The sum over dbt's own fct_orders, which readers would get without the gate."""


def prepare(folder: Path) -> None:
    dbt_command()
    if importlib.util.find_spec("dbt.adapters.duckdb") is None:
        raise missing_dbt("dbt-duckdb")
    lay_out(folder)
    _run(folder, ["dbt", "deps"], 0)


def tell(folder: Path, *, as_json: bool) -> Iterator[Night | Ran | Revenue]:
    """Each night, then the commands that it runs, then the revenue after them."""
    for night in NIGHTS:
        yield night
        night.deliver(folder)
        code = EXIT_HELD if night.held_model else 0
        log = _run(folder, ["dbt", "build"], code)
        yield Ran(
            "dbt build", code, "\n".join(re.findall(r"(?:FAIL \d+ (?!in )\w+|Done\. .*)", log))
        )
        yield _seamgate(folder, ["promote"], code, as_json)
        if night.held_model:
            yield _seamgate(folder, ["explain", night.held_model], 0, as_json)
        if night.held_model and night.diff_keys:
            diff = ["diff", night.held_model, "--keys", night.diff_keys, "--samples", "3"]
            yield _seamgate(folder, diff, 0, as_json)
        yield _revenue(folder)


def folder_off_path() -> Path | None:
    """That of this seamgate and its dbt, if typing `seamgate` would not start this one."""
    folder, found = Path(dbt_command()[0]).parent, shutil.which("seamgate")
    return None if found and Path(found).resolve() == (folder / "seamgate").resolve() else folder


def overriding_variables() -> list[str]:
    """The variables that would lead dbt or seamgate out of the demo's folder."""
    pattern = "DBT_(ENGINE_)?(PROJECT_DIR|PROFILES_DIR|PROFILE|TARGET|TARGET_PATH)"
    return sorted(name for name in os.environ if re.fullmatch(pattern, name))


def _seamgate(folder: Path, args: list[str], code: int, as_json: bool) -> Ran:
    command = ["seamgate", *args]
    output = _run(folder, [*command, "--json"] if as_json else command, code)
    return Ran(" ".join(command), code, json.loads(output) if as_json else output.strip("\n"))


def _run(folder: Path, command: list[str], expected_code: int) -> str:
    program = dbt_command() if command[0] == "dbt" else [sys.executable, "-m", "seamgate"]
    # None of the user's settings: the demo must not reach their warehouse or notify their team.
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("DBT_", "SEAMGATE_"))}
    environment |= {
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        "DBT_USE_COLORS": "false",
        "PYTHONUTF8": "1",
        "PYTHONWARNINGS": "ignore",  # A library's would be taken for a part of the JSON.
    }
    exited = run_process([*program, *command[1:]], environment, cwd=folder)
    if exited.code != expected_code:
        raise ConfigError(
            f"The demo expected exit {expected_code} from `{' '.join(command)}` in {folder}, and "
            f"got {exited.code}:\n{exited.output}".rstrip()
        )
    return exited.output


def _revenue(folder: Path) -> Revenue:
    import duckdb

    with duckdb.connect(folder / "warehouse.duckdb", read_only=True) as warehouse:
        ((served, through, candidate),) = warehouse.execute(
            "select sum(revenue_units), max(ordered_on),"
            f" (select sum(amount_units) from shop.fct_orders) from {SERVED}"
        ).fetchall()
    return Revenue(served, str(through), candidate)
