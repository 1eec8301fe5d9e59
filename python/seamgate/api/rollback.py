from typing import Unpack

from seamgate.api.options import ProjectOptions, within
from seamgate.commands import rollback as command
from seamgate.commands.signature import signature
from seamgate.project.settings import Settings
from seamgate.results import (
    RollbackResult,
    RolledBackModel,
)


def rollback(
    *models: str,
    reason: str,
    to: int | None = None,
    by: str | None = None,
    **project: Unpack[ProjectOptions],
) -> RollbackResult:
    """Serve an earlier release again. By default, undo the last one that was published."""
    release = None if to is None else within("--to", to, 0)
    done = command.rollback(
        Settings.resolve(**project), models, release, signature(by, reason or "")
    )
    served = tuple(RolledBackModel(row.model, row.unique_id, row.origin, row) for row in done.rows)
    return RollbackResult(done.release, served, tuple(done.left))
