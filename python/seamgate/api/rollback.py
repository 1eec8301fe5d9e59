from typing import Unpack

from seamgate.api.options import ProjectOptions, named, within
from seamgate.commands.rollback import switching as command
from seamgate.commands.signature import signature
from seamgate.errors import ConfigError
from seamgate.project.settings import Settings
from seamgate.results import RollbackResult


def rollback(
    *models: str,
    reason: str | None = None,
    to: int | None = None,
    by: str | None = None,
    dry_run: bool = False,
    **project: Unpack[ProjectOptions],
) -> RollbackResult:
    """Serve an earlier release again. By default, undo the last one that was published."""
    release = None if to is None else within("--to", to, 0)
    if reason is None and not dry_run:
        raise ConfigError(
            "A rollback goes on the record: give --reason. Only --dry-run needs none."
        )
    signed = None if dry_run else signature(by, reason)
    return command.rollback(Settings.resolve(**project), named(models), release, signed)
