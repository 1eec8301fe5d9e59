"""What `promote` needs of dbt's artifacts, where no `target` folder has outlived the runs."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from seamgate.assess.assessment import require_journal
from seamgate.assess.judged_run import Artifacts, read_project
from seamgate.errors import ConfigError, NoUsableRun
from seamgate.graph import Check, Manifest
from seamgate.ledger.horizons import read_horizon
from seamgate.ledger.journal import needed_events, read_runs
from seamgate.ledger.reader import Ledger
from seamgate.ledger.scope import Scope
from seamgate.project.artifacts.run_results import Reported, RunResults
from seamgate.project.dbt_process import dbt_aside, manifest_aside
from seamgate.project.settings import Settings, cli_vars
from seamgate.verdict.builds import NODES
from seamgate.verdict.facts import Run


def parsed(settings: Settings) -> Artifacts:
    with dbt_aside(settings, ["parse"]) as folder:
        return read_project(folder)


def with_runs(settings: Settings, ledger: Ledger, project: Artifacts) -> Artifacts:
    """Each run of this project that has ended since its last verdict; or else its newest."""
    require_journal(settings, ledger)
    manifest, variables = project.manifest, cli_vars(settings)
    ledger = ledger.within(Scope.of(manifest, variables))
    target = ledger.engine.connection.target
    events = needed_events(ledger, read_horizon(ledger, manifest), ())
    runs = read_runs(ledger, [e for e in events if e.target_name == target], manifest)
    ours = manifest.nodes.keys() | manifest.checks.keys()
    ended = sorted(
        ((run.ended_at, run) for run in runs if run.ended_at and ours & run.results.keys()),
        key=lambda pair: pair[0],
    )
    if not ended:
        raise NoUsableRun(
            f"The journal of target {target} has no run of {manifest.project} to judge. "
            "Run `dbt build`, and give both the same --target and --vars."
        )
    judged = max((row.recorded_at for row in ledger.verdicts().values()), default=datetime.min)
    if lacking := _lacking(ledger.scope, manifest, ended[-1][1]):
        error = ConfigError if ended[-1][0] > judged else NoUsableRun
        raise error(
            f"dbt's last run had {', '.join(lacking[:3])}, and this checkout does not. "
            "Promote from the commit that dbt ran, or run dbt from this one."
        )
    reported = [
        RunResults(
            run.id,
            {
                key: Reported(result.status, result.failures, result.message, None, None, None)
                for key, result in run.results.items()
            },
            variables,
        )
        for run in [run for at, run in ended if at > judged] or [ended[-1][1]]
    ]
    return replace(project, runs=reported, is_from_ledger=True)


def _lacking(scope: Scope, manifest: Manifest, run: Run) -> list[str]:
    """A promotion would retire these, and publish their groups without them."""
    ids = {key for r in run.results.values() for key in (r.node_id, *dict(r.details.reads))}
    ids -= manifest.nodes.keys() | manifest.disabled
    ours = tuple(f"{kind}{package}." for kind in NODES for package in scope.packages)
    return sorted(key for key in ids if key.startswith(ours))


def with_sql(settings: Settings, artifacts: Artifacts) -> Artifacts:
    """A failed test that stored nothing is compiled, so that its evidence can be read."""
    checks = artifacts.manifest.checks
    failed = [
        checks[key]
        for run in artifacts.runs
        for key, result in run.results.items()
        if result.status == "fail" and key in checks and not checks[key].stored_in
    ]
    sql = _compiled(settings, [check for check in failed if check.may_store and not check.is_unit])
    runs = [
        replace(run, results={key: replace(r, sql=sql.get(key)) for key, r in run.results.items()})
        for run in artifacts.runs
    ]
    return replace(artifacts, runs=runs)


def _compiled(settings: Settings, checks: Iterable[Check]) -> dict[str, str | None]:
    if names := [check.name for check in checks]:
        args = ["compile", "--select", *names, "--indirect-selection", "empty"]
        # Evidence explains a verdict, but the verdict does not wait for it.
        with suppress(ConfigError), manifest_aside(settings, args) as document:
            return {key: raw.get("compiled_code") for key, raw in document["nodes"].items()}
    return {}
