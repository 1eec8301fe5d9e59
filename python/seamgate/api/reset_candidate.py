import shlex
from typing import Unpack

from seamgate.api.options import ProjectOptions
from seamgate.commands import reset_candidate as command
from seamgate.commands.signature import signature
from seamgate.progress import OnStep, unwatched
from seamgate.project.settings import Settings
from seamgate.results import (
    ResetResult,
)


def reset_candidate(
    model: str,
    *,
    reason: str | None = None,
    by: str | None = None,
    on_step: OnStep = unwatched,
    **project: Unpack[ProjectOptions],
) -> ResetResult:
    """Put an incremental model or a snapshot back to its published release."""
    done = command.reset_candidate(
        Settings.resolve(**project), model, signature(by, reason), on_step
    )
    served, kept = done.release, done.kept
    window = (done.lost[0][0], done.lost[-1][1]) if done.lost else None
    build = ["dbt", "build", "--select", f"@{done.selector}"]
    build += ["--event-time-start", window[0], "--event-time-end", window[1]] if window else []
    return ResetResult(
        served.model,
        served.unique_id,
        served.release,
        kept.address,
        kept.row_count,
        window,
        done.dropped_columns,
        (shlex.join(build) + done.flags, f"seamgate promote{done.flags}"),
        served,
        kept,
    )
