"""What is served."""

import shlex
from collections import Counter
from datetime import timedelta

from rich.text import Text

from seamgate.durations import describe_duration
from seamgate.render.terminal import Screen, plain
from seamgate.render.words import release_name
from seamgate.results import ServedModel, StatusResult


def show(screen: Screen, status: StatusResult) -> None:
    if not status.models:
        screen.line(f"Nothing has been promoted on target {status.target} yet.")
        return
    names = Counter(model.name for model in status.models)
    screen.table(
        ("model", "serving", "rows", "age", "state", "owner"),
        (
            (
                model.name + (f" ({model.view})" if names[model.name] > 1 and model.view else ""),
                release_name(model._served) if model._served else "nothing",
                "" if model.rows is None else f"{model.rows:,}",
                ""
                if model.age_seconds is None
                else describe_duration(timedelta(seconds=model.age_seconds)),
                state(model),
                model.owner or "",
            )
            for model in status.models
        ),
    )
    if held := [model for model in status.models if model.held]:
        nearest = min(held, key=lambda model: model._chain_length)
        screen.line()
        screen.verbatim(f"Next: seamgate explain {shlex.quote(nearest.name)}{status._flags}")


def state(model: ServedModel) -> Text:
    faults = ["view not found"] * (model._is_gone and not model.retired)
    if model.held:
        reasons = dict.fromkeys(hold.reason for hold in model.holds)
        faults.append(f"newer build held: {', '.join(reasons)}")
    if model.stale:
        limit = timedelta(seconds=model.max_age_seconds or 0)
        faults.append(f"stale: past {describe_duration(limit)}")
    if faults:
        return plain("; ".join(faults), "bold red")
    if model.retired:
        return plain("no longer published" + ", and dropped" * model._is_gone, "dim")
    if model._served is None:
        return plain("not built yet", "dim")
    warnings = len(model.warnings)
    return plain(f"ok, {warnings} warning(s)", "yellow") if warnings else plain("ok", "green")
