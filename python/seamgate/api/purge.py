from typing import Unpack

from seamgate.api.options import ProjectOptions, named
from seamgate.commands.purge import purging as command
from seamgate.commands.signature import signature
from seamgate.errors import ConfigError
from seamgate.project.settings import Settings
from seamgate.results import PurgeResult


def purge(
    *models: str,
    reason: str,
    by: str | None = None,
    dry_run: bool = False,
    **project: Unpack[ProjectOptions],
) -> PurgeResult:
    """Drop every copy of these models' rows but the release that is served, on the record."""
    if not named(models):
        raise ConfigError("Name the models to purge.")
    settings = Settings.resolve(**project)
    return command.purge(settings, named(models), signature(by, reason or ""), dry_run=dry_run)
