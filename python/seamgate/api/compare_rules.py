from typing import Unpack

from seamgate.api.options import ProjectOptions
from seamgate.commands.compare_rules import comparison
from seamgate.project.settings import Settings
from seamgate.results import CompareRulesResult


def compare_rules(
    model: str, *, against: str | int | None = None, **project: Unpack[ProjectOptions]
) -> CompareRulesResult:
    """Run a model's published rules and its declared ones on today's input. Changes nothing."""
    version = None if against is None else str(against)
    return comparison.compare_rules(Settings.resolve(**project), model, version)
