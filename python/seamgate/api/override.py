import shlex
from datetime import datetime
from typing import Unpack

from seamgate.api.options import ProjectOptions
from seamgate.commands import override as command
from seamgate.commands.signature import signature
from seamgate.project.settings import Settings
from seamgate.results import (
    ModelHold,
    OverrideResult,
)


def override(
    model: str,
    *,
    reason: str,
    by: str | None = None,
    until: str | datetime | None = None,
    **project: Unpack[ProjectOptions],
) -> OverrideResult:
    """Accept the holds of a model's newest build, on the record. The next promote publishes it."""
    settings = Settings.resolve(**project)
    done = command.override(
        settings, model, signature(by, reason or ""), None if until is None else str(until)
    )
    commands = [*(shlex.join(["dbt", *args]) for args in done.dbt_commands), "seamgate promote"]
    return OverrideResult(
        done.id,
        done.name,
        done.unique_id,
        *done.signature,
        done.until,
        tuple(map(ModelHold.of, done.accepted)),
        tuple(line + done.flags for line in commands),
    )
