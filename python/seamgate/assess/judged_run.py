"""Match dbt's artifacts with the journal, and refuse a run that cannot be judged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from seamgate.assess.refusals import check_project
from seamgate.contract import as_list
from seamgate.errors import ConfigError, NoUsableRun
from seamgate.graph import Manifest
from seamgate.ledger.journal import Event, timing
from seamgate.ledger.rows import MeasurementRow
from seamgate.project.artifacts.document import open_artifact
from seamgate.project.artifacts.exposures import Exposure, parse_exposures
from seamgate.project.artifacts.manifest import SCHEMA, parse_manifest
from seamgate.project.artifacts.run_results import (
    Reported,
    RunResults,
    read_run_results,
    with_compiled_sql,
)
from seamgate.project.connection import declared_vars
from seamgate.project.settings import Settings
from seamgate.verdict.facts import Details, Result, Run


@dataclass(frozen=True)
class Artifacts:
    manifest: Manifest
    runs: Sequence[RunResults]
    """The last is in run_results.json. Any before it are earlier steps of one `seamgate run`."""
    retests: Sequence[RunResults] = ()
    """What this promotion has run again. The journal has their results, and these their SQL."""
    measured: Mapping[tuple[str, str], MeasurementRow] = field(default_factory=dict)
    """By check and run: what was read before those replaced the checks' stored failures."""
    exposures: Mapping[str, Sequence[Exposure]] = field(default_factory=dict)
    is_from_ledger: bool = False
    """Whether the runs are the journal's own, and the manifest is from a parse."""

    @property
    def run_ids(self) -> list[str]:
        return [run.invocation_id for run in self.runs]


def read_artifacts(settings: Settings, earlier: Sequence[RunResults] = ()) -> Artifacts:
    reported = read_run_results(settings.target_path)
    with open_artifact(settings.target_path / "manifest.json", SCHEMA) as document:
        return artifacts_of(document, [*earlier, with_compiled_sql(reported, document)])


def artifacts_of(document: Mapping[str, Any], runs: Sequence[RunResults]) -> Artifacts:
    manifest = parse_manifest(document)
    check_project(manifest)
    return Artifacts(manifest, runs, exposures=parse_exposures(document))


def check_target(settings: Settings, target: str) -> None:
    listed = as_list(declared_vars(settings).get("seamgate_targets"))
    names = [name.strip().lower() for name in ",".join(map(str, listed)).split(",")]
    if listed and target.lower() not in names and "{" not in "".join(names):
        raise ConfigError(
            f"Target {target} does not publish: the var seamgate_targets lists {', '.join(names)}."
        )


def not_journaled(settings: Settings, target: str) -> Exception:
    check_target(settings, target)
    return NoUsableRun(
        f"The run in {settings.target_path} is not in the journal of target {target}. It ran on "
        "another target, selected nothing, or had --use-v2-parser, under which dbt runs no hook. "
        "Pass dbt's --target, or run `dbt build` on this one."
    )


def as_reported(
    run: Run, began: Event, reported: RunResults, manifest: Manifest, target: str
) -> Run:
    """The journaled run, with the statuses in run_results.json, which is what is judged."""
    if began.target_name != target:
        raise NoUsableRun(
            f"The run is from target {began.target_name}, not {target}. Pass the same --target."
        )
    if manifest.invocation_id != run.id:
        _check_unchanged(run, reported, manifest)
    if run.ended_at is None:  # The closing hook did not run, but dbt wrote its results.
        times = [r.completed_at for r in reported.results.values() if r.completed_at]
        run = replace(run, ended_at=max(map(began.on_warehouse_clock, times), default=run.began_at))
    results = {
        key: replace(result, status="began")
        if result.status not in ("began", "ephemeral")
        else result
        for key, result in run.results.items()
        if key in manifest.nodes
    }
    for key, said in reported.results.items():
        known = run.results.get(key)
        if known is None or known.status == "began":
            known = _unjournaled(key, said, run, began, manifest)
        if known.status != "ephemeral":
            results[key] = replace(known, status=said.status, failures=said.failures)
    return replace(run, results=results, partial=run.partial or reported.partial)


def _unjournaled(key: str, said: Reported, run: Run, began: Event, manifest: Manifest) -> Result:
    times = timing(began, run.ended_at, said.status, said.started_at, said.completed_at)
    result = Result(key, run.id, said.status, *times, message=said.message)
    if check := manifest.checks.get(key):
        return replace(result, fingerprint=check.fingerprint)
    node = manifest.nodes.get(key)
    details = Details(parents=node.parents, contract=node.contract) if node else Details()
    return replace(result, details=details)


def _check_unchanged(run: Run, reported: RunResults, manifest: Manifest) -> None:
    """A manifest from another dbt command serves as long as it describes what ran."""
    for key in reported.results:
        ran, node = run.results.get(key), manifest.nodes.get(key)
        now = node or manifest.checks.get(key)
        if key in manifest.unguarding:
            continue
        is_same = ran and now and (ran.fingerprint or "") == now.fingerprint
        if is_same and ran and node:
            was, declared = ran.details.contract, node.contract
            is_same = (was and was.fingerprint) == (declared and declared.fingerprint)
        if not is_same:
            raise NoUsableRun(
                f"manifest.json is not from the run in run_results.json, and {key} differs "
                "between them. Run dbt again."
            )
