from pathlib import Path
from typing import Unpack

from seamgate.api.options import PathText, ProjectOptions
from seamgate.commands.state import write_state
from seamgate.project.settings import Settings
from seamgate.results import StateResult


def state(*, output: PathText, **project: Unpack[ProjectOptions]) -> StateResult:
    """Write a manifest.json in which the published models are their stable views."""
    return write_state(Settings.resolve(**project), Path(output))
