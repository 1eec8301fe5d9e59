"""Every failure that the command reports as a message, with its exit code."""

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
    """SIGTERM came while dbt was running. dbt has been stopped."""


def missing_dbt(package: str, extra: str = "duckdb") -> ConfigError:
    advice = f"Install it beside seamgate: pip install {package}"
    if extra in ("duckdb", "postgres", "trino"):
        advice = (
            "Install seamgate where your dbt is, or with the extra that brings a tested one: "
            f"seamgate[{extra}]"
        )
    return ConfigError(f"{package} is not installed in this Python environment. {advice}")
