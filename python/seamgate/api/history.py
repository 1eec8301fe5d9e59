from typing import Unpack

from seamgate.api.options import ProjectOptions, within
from seamgate.commands import history as command
from seamgate.commands.narrowing import manifest_if_any, reading
from seamgate.commands.present import find_model
from seamgate.project.settings import Settings
from seamgate.results import HistoryResult


def history(
    model: str | None = None, *, limit: int = 20, **project: Unpack[ProjectOptions]
) -> HistoryResult:
    """The last `limit` changes: releases, holds, overrides, declarations and measurements."""
    within("--limit", limit, 1, 10_000)
    settings = Settings.resolve(**project)
    with reading(settings) as ledger:
        key = model and find_model(model, ledger.verdicts(), manifest_if_any(settings))[0]
        return command.history(ledger, key, limit)
