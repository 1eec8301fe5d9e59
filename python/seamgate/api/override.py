from datetime import datetime
from typing import Unpack

from seamgate.api.options import ProjectOptions, named
from seamgate.commands import override as command
from seamgate.commands.signature import signature
from seamgate.errors import ConfigError
from seamgate.project.settings import Settings
from seamgate.results import OverrideResult


def override(
    *models: str,
    reason: str,
    check: str | None = None,
    by: str | None = None,
    until: str | datetime | None = None,
    **project: Unpack[ProjectOptions],
) -> OverrideResult:
    """Accept the holds of these models' newest builds, or all those of one check, on the record.

    The next promote publishes them.
    """
    if not named(models) and check is None:
        raise ConfigError("Name the models to override, or a check with --check.")
    settings, signed = Settings.resolve(**project), signature(by, reason or "")
    lasting = None if until is None else str(until)
    return command.override(settings, named(models), check, signed, lasting)
