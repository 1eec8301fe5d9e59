from typing import Unpack

from seamgate.api.options import ProjectOptions
from seamgate.commands import reset_candidate as command
from seamgate.commands.signature import signature
from seamgate.progress import OnStep, unwatched
from seamgate.project.settings import Settings
from seamgate.results import ResetResult


def reset_candidate(
    model: str,
    *,
    reason: str | None = None,
    by: str | None = None,
    on_step: OnStep = unwatched,
    **project: Unpack[ProjectOptions],
) -> ResetResult:
    """Put an incremental model or a snapshot back to its published release."""
    settings = Settings.resolve(**project)
    return command.reset_candidate(settings, model, signature(by, reason), on_step)
