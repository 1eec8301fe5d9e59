"""Every failure that the command reports as a message, with its exit code."""

EXIT_HELD = 1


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
