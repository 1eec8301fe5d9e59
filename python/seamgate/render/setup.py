"""What `doctor` found, and what `state` wrote."""

import shlex
from pathlib import Path

from seamgate.render.terminal import Screen, plain
from seamgate.results import DoctorResult, StateResult

_STYLES = {"passed": "green", "failed": "bold red", "skipped": "yellow"}


def show_doctor(screen: Screen, done: DoctorResult) -> None:
    verdict = "something fails" if done.exit_code else "nothing fails"
    screen.line(plain(f"Target {done.target}, on {done.adapter}: {verdict}", "bold"))
    for part in done.parts:
        status = plain(f"{part.status:8}", _STYLES[part.status])
        screen.line(status, f"{part.name:16}{part.message}", indent=2)


def show_state(screen: Screen, done: StateResult) -> None:
    screen.line(plain(f"Wrote {done.path}", "bold"), f", with {len(done.views)} stable view(s)")
    screen.heading("Next")
    folder = shlex.quote(str(Path(done.path).parent))
    screen.verbatim(f"dbt build --select state:modified+ --defer --state {folder}", indent=2)
