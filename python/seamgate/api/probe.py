from typing import Unpack

from seamgate.api.options import ProjectOptions
from seamgate.commands.probe.running import run_probes
from seamgate.progress import OnStep, unwatched
from seamgate.project.settings import Settings
from seamgate.results import ProbeResult


def probe(*, on_step: OnStep = unwatched, **project: Unpack[ProjectOptions]) -> ProbeResult:
    """Ask sources in other databases for their totals, and fill their control tables."""
    return run_probes(Settings.resolve(**project), on_step)
