from typing import Unpack

from seamgate.api.options import ProjectOptions
from seamgate.commands import explain as command
from seamgate.commands.narrowing import reading
from seamgate.project.settings import Settings
from seamgate.results import ExplainResult


def explain(model: str, **project: Unpack[ProjectOptions]) -> ExplainResult:
    """Why a model is held, and what to do next. If it is not, what its checks measured."""
    settings = Settings.resolve(**project)
    with reading(settings) as ledger:
        return command.explain(settings, ledger, model)
