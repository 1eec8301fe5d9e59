"""`seamgate run`: freshness, dbt build, then whatever a standing override lets it build."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from time import monotonic
from typing import IO

from seamgate.assess.assessment import assess
from seamgate.assess.hold_rows import hold_rows
from seamgate.assess.judged_run import read_artifacts
from seamgate.commands.mentions import may_declare
from seamgate.commands.skipped import catch_up
from seamgate.commit.session import open_ledger
from seamgate.errors import EXIT_HELD, NoUsableRun, WarehouseError
from seamgate.ledger.freshness import has_freshness
from seamgate.ledger.overrides import in_force
from seamgate.plan.promotion import Promotion
from seamgate.project.artifacts.run_results import RunResults, read_run_results
from seamgate.project.dbt_process import Exited, run_dbt
from seamgate.project.in_process import build_options
from seamgate.project.settings import Settings, load_profile, load_project, packages

_SELECTING = {"select", "selector", "resource_types"}
_LAST_OUTPUT = 2000
_HOOKS_FLAG = "source_freshness_run_project_hooks"


def check_freshness(settings: Settings, log: IO[str] | None) -> list[str]:
    """The hook journals the results, and the verdict reads them. Returns what to warn of."""
    if not may_declare(settings, "error_after", "warn_after"):
        return []
    began = monotonic()
    # A default selector could leave a source out, and so could `fail_fast`.
    exited = run_dbt(settings, ["source", "freshness", "-s", "source:*", "--no-fail-fast"], log)
    if not load_project(settings).flags.get(_HOOKS_FLAG, True):
        return [f"Source freshness holds nothing, as {_HOOKS_FLAG} is off in dbt_project.yml."]
    if exited.code and not _is_journaled_since(settings, began):
        raise _unusable(
            settings, "source freshness", exited, "journaled no results, so nothing was built"
        )
    return []


def _is_journaled_since(settings: Settings, began: float) -> bool:
    with suppress(NoUsableRun), open_ledger(settings) as ledger:
        now = ledger.engine.now()
        return ledger.exists and has_freshness(ledger, now - timedelta(seconds=monotonic() - began))
    return False


def build(settings: Settings, dbt_args: Sequence[str], log: IO[str] | None) -> list[RunResults]:
    """The dbt runs that it took. The last is in run_results.json."""
    runs = [_run(settings, ["build", *dbt_args], log)]
    done: list[list[str]] = []
    while (skipped := _catch_up(settings, runs)) and skipped not in done:
        done.append(skipped)
        runs.append(_run(settings, ["build", *_unselective(dbt_args), "--select", *skipped], log))
    return runs


def of_nothing(settings: Settings) -> Promotion:
    """As when a deploy has modified no model. It is no failure in dbt either."""
    where = (packages(settings)[0], load_profile(settings).target_name)
    notices = ["dbt selected nothing to build or test."]
    return Promotion(
        *where, datetime.now(UTC).replace(tzinfo=None), None, [], [], {}, [], notices=notices
    )


def exit_code(promotion: Promotion, runs: Sequence[RunResults]) -> int:
    """A failure that no published model depends on still fails the job, as it would in dbt."""
    accepted = {hold.check_id for hold in promotion.holds if hold.override_id}
    last = {key: result.status for run in runs for key, result in run.results.items()}
    failed = {key for key, status in last.items() if status in ("fail", "error", "partial success")}
    return promotion.exit_code or (EXIT_HELD if failed - accepted else 0)


def _run(settings: Settings, args: Sequence[str], log: IO[str] | None) -> RunResults:
    before = _results_if_any(settings)
    exited = run_dbt(settings, [*args, "--write-json"], log)
    after = _results_if_any(settings)
    is_old = before and after and before.invocation_id == after.invocation_id
    if after is None or is_old or (exited.code and not after.results):
        raise _unusable(settings, args[0], exited, "wrote no results, so nothing was promoted")
    return after


def _unusable(settings: Settings, command: str, exited: Exited, outcome: str) -> NoUsableRun:
    why = f"Its own output says why.\n{exited.output[-_LAST_OUTPUT:]}"
    try:
        with suppress(NoUsableRun), open_ledger(settings) as ledger:
            ledger.engine.now()
    except WarehouseError as error:
        why = str(error)
    return NoUsableRun(
        f"`dbt {command}` ended with exit code {exited.code} and {outcome}. {why}".rstrip()
    )


def _results_if_any(settings: Settings) -> RunResults | None:
    with suppress(NoUsableRun):
        return read_run_results(settings.target_path)
    return None


def _catch_up(settings: Settings, runs: Sequence[RunResults]) -> list[str]:
    last = {key: result.status for run in runs for key, result in run.results.items()}
    if not {"skipped", "fail"} <= set(last.values()):
        return []
    artifacts = read_artifacts(settings, runs[:-1])
    with open_ledger(settings) as ledger:
        if not ledger.exists or not in_force(ledger, ledger.now()):
            return []
        holds = hold_rows(assess(settings, ledger, artifacts).judgement, {})
    # Only what this job selected: another job's skips are its own to make up.
    holds = [h for h in holds if h.build_status != "skipped" or last.get(h.unique_id) == "skipped"]
    latest = [hold for hold in holds if hold.is_latest and hold.reason == "check_failed"]
    accepted = {h.unique_id for h in latest} - {h.unique_id for h in latest if not h.override_id}
    return catch_up(artifacts.manifest, holds, accepted)


def _unselective(dbt_args: Sequence[str]) -> list[str]:
    """The user's options, without those that select and their values."""
    kept, is_selecting = [], False
    for word in dbt_args:
        if word.startswith("-"):
            is_selecting = not _SELECTING.isdisjoint(build_options([word, "value"]))
        kept += [] if is_selecting else [word]
    return kept
