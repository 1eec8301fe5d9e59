"""Run a project's probes, one after another."""

import os
from dataclasses import replace
from datetime import UTC, datetime

from seamgate.commands.probe.control_table import replace_rows
from seamgate.commands.probe.counting import count_source
from seamgate.commands.probe.declaration import Probe, read_probes
from seamgate.engines import open_engine
from seamgate.errors import ConfigError, WarehouseError
from seamgate.progress import OnStep
from seamgate.project.dbt_process import manifest_aside
from seamgate.project.settings import Settings
from seamgate.results import ProbedSource, ProbeResult

STARTED_AT = "SEAMGATE_RUN_STARTED_AT"
"""The variable that gives the probes and the checks of one run the same cut-off."""


def run_probes(settings: Settings, on_step: OnStep) -> ProbeResult:
    """Fill every declared control table. The first probe that fails ends it, and loses nothing."""
    cut_off = _cut_off(settings)
    on_step("Reading the project with dbt", 0, 1)
    with manifest_aside(settings, ["parse"]) as manifest:
        probes = read_probes(manifest)
    results = []
    for done, probe in enumerate(probes):
        on_step(f"Counting {probe.table} on {probe.target}", done, len(probes))
        try:
            results.append(_run(settings, probe, cut_off))
        except (ConfigError, WarehouseError) as error:
            raise type(error)(
                f"Could not probe for {probe.name}, which is left as it was. {error}"
            ) from None
    return ProbeResult(tuple(results))


def _run(settings: Settings, probe: Probe, cut_off: datetime) -> ProbedSource:
    probed_at = datetime.now(UTC)
    rows = count_source(settings, probe, cut_off)
    with open_engine(settings, create=True) as warehouse:
        replace_rows(warehouse, probe, rows, probed_at)
    starts = [row.start.isoformat() for row in rows if row.start]
    return ProbedSource(
        probe.name,
        str(probe.control),
        probe.target,
        probe.table,
        len(rows),
        sum(row.row_count for row in rows),
        min(starts, default=None),
        max(starts, default=None),
        probed_at.isoformat(),
        probe.grid.unit,
    )


def with_cut_off(settings: Settings) -> Settings:
    """Settings under which every probe and every dbt process takes the same cut-off."""
    text = {**os.environ, **settings.env}.get(STARTED_AT)
    text = text or datetime.now(UTC).isoformat(timespec="seconds")
    return replace(settings, env={**settings.env, STARTED_AT: text})


def _cut_off(settings: Settings) -> datetime:
    text = with_cut_off(settings).env[STARTED_AT]
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or moment.tzinfo is None:
        raise ConfigError(
            f"{STARTED_AT} is {text!r}. It must be a time such as 2025-03-09T06:00:00+00:00."
        )
    return moment
