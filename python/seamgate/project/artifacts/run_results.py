"""Read run_results.json: the run that is being judged."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from seamgate.errors import NoUsableRun
from seamgate.project.artifacts.document import open_artifact

SCHEMA = "run-results/v6"
COMMANDS = ("build", "run", "test", "seed", "snapshot", "retry")
REUSED = "reused"
"""dbt 2.0 left the node as it was, so the run has no result of it."""
_KINDS = ("model", "seed", "snapshot", "test", "unit_test")


@dataclass(frozen=True, slots=True)
class Reported:
    status: str
    failures: int | None
    message: str | None
    started_at: datetime | None
    completed_at: datetime | None
    """Both in UTC, on the clock of the machine that ran dbt."""
    sql: str | None
    """Of a test that did not pass, where dbt gives it."""


@dataclass(frozen=True)
class RunResults:
    invocation_id: str
    results: Mapping[str, Reported]
    vars: Mapping[str, Any] = field(default_factory=dict)
    """dbt's `--vars`."""
    partial: str | None = None
    """`sample` or `empty`, if it ran with that flag. dbt 2.0 does not tell its hooks."""
    command_line: str = ""


def read_run_results(target_path: Path) -> RunResults:
    path = target_path / "run_results.json"
    with open_artifact(path, SCHEMA) as document:
        command = document["args"].get("which") or document["args"]["command"]
        if command not in COMMANDS:
            command = "docs generate" if command == "generate" else command
            raise NoUsableRun(
                f"{path} is from `dbt {command}`, which neither builds nor tests. Run `dbt build` "
                "or `dbt test`, and promote before any other dbt command overwrites the file."
            )
        results = {
            result["unique_id"]: _reported(result)
            for result in document["results"]
            if result["unique_id"].split(".")[0] in _KINDS and result["status"].lower() != REUSED
        }
        given = document["args"].get("vars") or {}
        partial = next((flag for flag in ("empty", "sample") if document["args"].get(flag)), None)
        line = document["args"].get("invocation_command") or ""
        return RunResults(str(document["metadata"]["invocation_id"]), results, given, partial, line)


def plain_status(unique_id: str, status: str, message: str | None) -> str:
    """dbt 2.0 says `warn` of a model that it built whole, and a bare `error` of a unit test
    whose rows differ."""
    kind = unique_id.partition(".")[0]
    if (kind, status, message) == ("unit_test", "error", "Error"):
        return "fail"
    return "success" if kind in ("model", "seed", "snapshot") and status == "warn" else status


def with_compiled_sql(ran: RunResults, manifest: Mapping[str, Any]) -> RunResults:
    """dbt 2.0 has a test's SQL only in the manifest of its run."""
    nodes = manifest["nodes"] if manifest["metadata"]["invocation_id"] == ran.invocation_id else {}
    compiled = {
        key: replace(result, sql=nodes[key].get("compiled_code"))
        for key, result in ran.results.items()
        if result.status == "fail" and not result.sql and key in nodes
    }
    return replace(ran, results={**ran.results, **compiled})


def _reported(result: Mapping[str, Any]) -> Reported:
    status = plain_status(result["unique_id"], result["status"].lower(), result.get("message"))
    timings = [timing for timing in result["timing"] if timing.get("completed_at")]
    failures = result.get("failures")
    return Reported(
        status,
        None if failures is None else int(failures),
        None if status in ("success", "pass") else result.get("message"),
        min((_time(timing["started_at"]) for timing in timings), default=None),
        max((_time(timing["completed_at"]) for timing in timings), default=None),
        result.get("compiled_code") if status in ("fail", "warn") else None,
    )


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text).astimezone(UTC).replace(tzinfo=None)
