from typing import Unpack

from seamgate.api.options import ProjectOptions, within
from seamgate.commands import review as command
from seamgate.commands.narrowing import reading
from seamgate.project.artifacts.manifest import read_manifest
from seamgate.project.settings import Settings
from seamgate.results import ReviewResult


def review(*, stable_runs: int = 10, **project: Unpack[ProjectOptions]) -> ReviewResult:
    """Checks and models whose declarations need a second look."""
    within("--stable-runs", stable_runs, 1)
    settings = Settings.resolve(**project)
    manifest = read_manifest(settings.target_path)
    with reading(settings) as ledger:
        return command.review(ledger, manifest, stable_runs)
