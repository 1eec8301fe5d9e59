"""dbt as a subprocess. It never outlives the call that started it."""

import importlib.util
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

from seamgate.errors import ConfigError, missing_dbt, raising_on_sigterm
from seamgate.project.artifacts.document import open_artifact
from seamgate.project.artifacts.manifest import SCHEMA
from seamgate.project.in_process import release_duckdb
from seamgate.project.settings import Settings

PATIENCE_SECONDS = 20.0
"""For dbt to cancel its queries. Kubernetes kills the whole pod after 30."""


@dataclass(frozen=True)
class Exited:
    code: int
    output: str
    """Both streams, unless they went to a log."""


def dbt_command() -> list[str]:
    """The dbt beside this seamgate, whose adapters it connects with; else the one on PATH."""
    program = shutil.which("dbt", path=Path(sys.executable).parent) or shutil.which("dbt")
    if program is None or importlib.util.find_spec("dbt") is None:
        raise missing_dbt("dbt-core")
    return [program]


def unset(*options: str) -> dict[str, str]:
    """The environment in which no variable sets these options of dbt's."""
    return {f"{prefix}{name.upper()}": "" for name in options for prefix in ("DBT_", "DBT_ENGINE_")}


def run_dbt(settings: Settings, args: Sequence[str], log: IO[str] | None = None) -> Exited:
    """On DuckDB, close the warehouse first: one process at a time has the file."""
    release_duckdb()
    command = [*dbt_command(), *args, *settings.dbt_flags()]
    return run_process(command, {**os.environ, **settings.env}, log=log)


@contextmanager
def aside(settings: Settings) -> Iterator[Settings]:
    """Settings under which dbt leaves alone the artifacts that `promote` judges."""
    with tempfile.TemporaryDirectory(prefix="seamgate-") as folder:
        parse_cache = settings.target_path / "partial_parse.msgpack"
        if parse_cache.is_file():
            shutil.copy(parse_cache, folder)
        yield replace(settings, target_path=Path(folder))


@contextmanager
def manifest_aside(settings: Settings, args: Sequence[str]) -> Iterator[Mapping[str, Any]]:
    """Run a dbt command that has to succeed, quietly, and yield its manifest as dbt wrote it."""
    with aside(settings) as apart:
        exited = run_dbt(apart, [*args, "--quiet", "--no-use-colors", "--write-json"])
        if exited.code:
            raise ConfigError(f"`dbt {args[0]}` failed:\n{exited.output.strip()}")
        with open_artifact(apart.target_path / "manifest.json", SCHEMA) as document:
            yield document


def run_process(
    command: Sequence[str],
    env: Mapping[str, str],
    *,
    cwd: Path | None = None,
    log: IO[str] | None = None,
) -> Exited:
    """The one place that starts a process. If the wait is interrupted, the process is stopped."""
    if log:
        log.flush()
    with tempfile.TemporaryFile() as kept, raising_on_sigterm():
        child = subprocess.Popen(command, cwd=cwd, env=env, stdout=log or kept, stderr=log or kept)
        try:
            child.wait()
        except BaseException as interruption:
            _stop(child, interruption)
            raise
        kept.seek(0)
        return Exited(child.returncode, kept.read().decode(errors="replace"))


def _stop(child: "subprocess.Popen[bytes]", interruption: BaseException) -> None:
    """On SIGINT dbt cancels its queries, unless a second cuts that short. SIGTERM leaves them."""
    is_told_by_terminal = type(interruption) is KeyboardInterrupt and any(map(os.isatty, (0, 2)))
    try:
        if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # Then the child ignores it too.
            child.terminate()
        elif not is_told_by_terminal:
            child.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            child.wait(PATIENCE_SECONDS)
    finally:
        child.kill()
        child.wait()
