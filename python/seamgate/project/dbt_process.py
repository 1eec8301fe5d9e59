"""dbt as a subprocess."""

import importlib.util
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from seamgate.errors import ConfigError, missing_dbt
from seamgate.project.settings import Settings


def dbt_command() -> list[str]:
    """The dbt beside this seamgate, whose adapters it connects with; else the one on PATH."""
    program = shutil.which("dbt", path=Path(sys.executable).parent) or shutil.which("dbt")
    if program is None or importlib.util.find_spec("dbt") is None:
        raise missing_dbt("dbt-core")
    return [program]


def run_dbt(settings: Settings, args: Sequence[str], *, to_stderr: bool = False) -> int:
    """Run a dbt command in plain view, and return its exit code."""
    command = [*dbt_command(), *args, *settings.dbt_flags()]
    return subprocess.run(command, stdout=sys.stderr if to_stderr else None, check=False).returncode


@contextmanager
def dbt_aside(settings: Settings, args: Sequence[str]) -> Iterator[Path]:
    """Run a dbt command that builds nothing, quietly, and yield the folder of its artifacts.

    The folder is temporary, so the artifacts that `promote` judges are left as they are.
    """
    with tempfile.TemporaryDirectory(prefix="seamgate-") as folder:
        parse_cache = settings.target_path / "partial_parse.msgpack"
        if parse_cache.is_file():
            shutil.copy(parse_cache, folder)
        aside = replace(settings, target_path=Path(folder))
        command = [*dbt_command(), *args, "--quiet", "--no-use-colors", *aside.dbt_flags()]
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
        if finished.returncode:
            output = (finished.stdout + finished.stderr).strip()
            raise ConfigError(f"`dbt {args[0]}` failed:\n{output}")
        yield aside.target_path
