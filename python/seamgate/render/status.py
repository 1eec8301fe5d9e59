"""What is served."""

import shlex
from datetime import timedelta
from typing import Any

from rich.text import Text

from seamgate.commands.status import ModelStatus, Status
from seamgate.durations import describe_duration
from seamgate.render.terminal import Screen, plain
from seamgate.render.words import hold_data, release_name, timestamp


def as_data(status: Status) -> dict[str, Any]:
    return {"target": status.target, "models": [_model_data(model) for model in status.models]}


def _model_data(model: ModelStatus) -> dict[str, Any]:
    verdict, served = model.verdict, model.served
    return {
        "name": verdict.model,
        "unique_id": verdict.unique_id,
        "view": served and f"{served.view_schema}.{served.view_name}",
        "release": served and served.release,
        "built_at": served and timestamp(served.built_at),
        "published_at": served and timestamp(served.recorded_at),
        "age_seconds": None if model.age is None else int(model.age.total_seconds()),
        "max_age_seconds": verdict.max_age_seconds,
        "stale": model.is_stale,
        "held": model.is_held,
        "retired": model.is_retired,
        "owner": verdict.owner,
        "grain": verdict.grain,
        "warnings": verdict.warnings,
        "holds": [hold_data(hold) for hold in model.holds],
    }


def show(screen: Screen, status: Status, flags: str) -> None:
    if not status.models:
        screen.line(f"Nothing has been promoted on target {status.target} yet.")
        return
    screen.table(
        ("model", "serving", "age", "state", "owner"),
        (
            (
                model.verdict.model,
                release_name(model.served) if model.served else "nothing",
                "" if model.age is None else describe_duration(model.age),
                state(model),
                model.verdict.owner or "",
            )
            for model in status.models
        ),
    )
    if held := [model for model in status.models if model.is_held]:
        nearest = min(held, key=lambda model: len(model.chain))
        screen.line()
        screen.verbatim(f"Next: seamgate explain {shlex.quote(nearest.verdict.model)}{flags}")


def state(model: ModelStatus) -> Text:
    faults = []
    if model.is_held:
        reasons = dict.fromkeys(hold.reason for hold in model.holds)
        faults.append(f"newer build held: {', '.join(reasons)}")
    if model.is_stale:
        limit = timedelta(seconds=model.verdict.max_age_seconds or 0)
        faults.append(f"stale: past {describe_duration(limit)}")
    if faults:
        return plain("; ".join(faults), "bold red")
    if model.is_retired:
        return plain("no longer published", "dim")
    if model.served is None:
        return plain("not built yet", "dim")
    warnings = len(model.verdict.warnings)
    return plain(f"ok, {warnings} warning(s)", "yellow") if warnings else plain("ok", "green")
