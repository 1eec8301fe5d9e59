from collections.abc import Sequence
from typing import Unpack

from seamgate.api.options import ProjectOptions
from seamgate.commands.probe.running import Probed, run_probes
from seamgate.progress import OnStep, unwatched
from seamgate.project.settings import Settings
from seamgate.results import ProbedSource, ProbeResult


def probe(*, on_step: OnStep = unwatched, **project: Unpack[ProjectOptions]) -> ProbeResult:
    """Ask sources in other databases for their totals, and fill their control tables."""
    return probed(run_probes(Settings.resolve(**project), on_step, always_parse=True))


def probed(found: Sequence[Probed]) -> ProbeResult:
    return ProbeResult(tuple(map(_source, found)))


def _source(found: Probed) -> ProbedSource:
    starts = [row.start.isoformat() for row in found.rows if row.start]
    return ProbedSource(
        found.probe.name,
        str(found.probe.control),
        found.probe.target,
        found.probe.table,
        len(found.rows),
        sum(row.row_count for row in found.rows),
        min(starts, default=None),
        max(starts, default=None),
        found.probed_at.isoformat(),
        found.probe.grid.unit,
    )
