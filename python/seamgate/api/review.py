from typing import Unpack

from seamgate.api.options import ProjectOptions, within
from seamgate.commands import review as command
from seamgate.commands.narrowing import manifest_if_any, parsed, reading
from seamgate.project.settings import Settings
from seamgate.results import ReviewResult


def review(*, stable_runs: int = 10, **project: Unpack[ProjectOptions]) -> ReviewResult:
    """Checks and models whose declarations need a second look."""
    within("--stable-runs", stable_runs, 1)
    settings = Settings.resolve(**project)
    manifest = manifest_if_any(settings) or parsed(settings)
    with reading(settings) as ledger:
        return command.review(ledger, manifest, stable_runs)
