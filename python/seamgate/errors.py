"""Every failure that the command reports as a message, with its exit code."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

EXIT_HELD = 1
EXIT_INTERRUPTED = 130
EXIT_TERMINATED = 143


class SeamgateError(Exception):
    """A failure whose text is written for the user."""

    exit_code: int


class ConfigError(SeamgateError):
    """Wrong usage or configuration."""

    exit_code = 2


class NoUsableRun(SeamgateError):
    """dbt's artifacts do not describe a run that can be judged."""

    exit_code = 3


class WarehouseError(SeamgateError):
    """The warehouse refused; nothing was lost."""

    exit_code = 4


class StatementError(WarehouseError):
    """One statement failed. The driver's own error is the cause."""


class Terminated(KeyboardInterrupt):
    """SIGTERM, which stops dbt and cancels queries as Ctrl-C does."""


@contextmanager
def raising_on_sigterm() -> Iterator[None]:
    """A program with a handler of its own keeps it."""

    def terminate(*_: object) -> NoReturn:
        raise Terminated

    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def missing_dbt(package: str, extra: str = "duckdb") -> ConfigError:
    advice = f"Install it beside seamgate: pip install {package}"
    if extra in ("duckdb", "postgres", "trino", "snowflake", "bigquery", "spark"):
        advice = (
            "Install seamgate where your dbt is, or with the extra that brings a tested one: "
            f"seamgate[{extra}]"
        )
    return ConfigError(f"{package} is not installed in this Python environment. {advice}")
