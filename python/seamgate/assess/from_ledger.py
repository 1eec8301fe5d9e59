"""What `promote` needs of dbt's artifacts, where no `target` folder has outlived the runs."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from seamgate.assess.assessment import require_journal
from seamgate.assess.judged_run import Artifacts, artifacts_of
from seamgate.commit.session import open_ledger
from seamgate.errors import ConfigError, NoUsableRun
from seamgate.graph import Manifest
from seamgate.ledger.horizons import read_horizon
from seamgate.ledger.journal import needed_events, read_runs
from seamgate.ledger.reader import Ledger
from seamgate.ledger.scope import Scope
from seamgate.project.artifacts.run_results import Reported, RunResults
from seamgate.project.dbt_process import manifest_aside
from seamgate.project.settings import Settings, cli_vars
from seamgate.verdict.builds import NODES
from seamgate.verdict.facts import Run


def journaled(settings: Settings) -> Artifacts:
    with manifest_aside(settings, ["parse"]) as document:
        project = artifacts_of(document, [])
    with open_ledger(settings) as ledger:
        runs = _unjudged(settings, ledger, project.manifest)
    # With the connection closed, as dbt needs a DuckDB file to itself.
    sql, variables = _failed_sql(settings, project.manifest, runs), cli_vars(settings)
    reported = [
        RunResults(
            run.id,
            {
                key: Reported(
                    result.status, result.failures, result.message, None, None, sql.get(key)
                )
                for key, result in run.results.items()
            },
            variables,
        )
        for run in runs
    ]
    return replace(project, runs=reported, is_from_ledger=True)


def _unjudged(settings: Settings, ledger: Ledger, manifest: Manifest) -> list[Run]:
    """Each run of this project that has ended since its last verdict; or else its newest."""
    require_journal(settings, ledger)
    ledger = ledger.within(Scope.of(manifest, cli_vars(settings)))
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
    return [run for at, run in ended if at > judged] or [ended[-1][1]]


def _lacking(scope: Scope, manifest: Manifest, run: Run) -> list[str]:
    """A promotion would retire these, and publish their groups without them."""
    ids = {key for r in run.results.values() for key in (r.node_id, *dict(r.details.reads))}
    ids -= manifest.nodes.keys() | manifest.disabled
    ours = tuple(f"{kind}{package}." for kind in NODES for package in scope.packages)
    return sorted(key for key in ids if key.startswith(ours))


def _failed_sql(
    settings: Settings, manifest: Manifest, runs: Iterable[Run]
) -> dict[str, str | None]:
    """A failed test that stored nothing is compiled, so that its evidence can be read."""
    failed = {key for run in runs for key, result in run.results.items() if result.status == "fail"}
    checks = (check for key, check in manifest.checks.items() if key in failed)
    if names := [c.name for c in checks if c.may_store and not (c.stored_in or c.is_unit)]:
        args = ["compile", "--select", *names, "--indirect-selection", "empty"]
        # Evidence explains a verdict, but the verdict does not wait for it.
        with suppress(ConfigError), manifest_aside(settings, args) as document:
            return {key: raw.get("compiled_code") for key, raw in document["nodes"].items()}
    return {}
