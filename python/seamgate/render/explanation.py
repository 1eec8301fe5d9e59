"""The screen for someone who has just been woken."""

from seamgate.render import finding
from seamgate.render.terminal import Screen, plain
from seamgate.render.words import kept, serving, when
from seamgate.results import ExplainResult, RootCause

_DEEPEST_INDENT = 8


def show(screen: Screen, explanation: ExplainResult) -> None:
    _show_state(screen, explanation)
    if len(explanation.chain) > 1:
        screen.heading("Why")
        for hold in explanation.chain:
            name = plain(hold.model, "bold")
            indent = 2 + 2 * min(hold.depth, _DEEPEST_INDENT)
            screen.line(name, f"  {hold.reason}: {hold.message}", indent=indent)
    # Each untested check is in the chain above, and has nothing more to show.
    shown = set()
    for cause in explanation.causes:
        key = cause.reason if cause.reason == "not_tested" else (cause.message, cause.check)
        if key not in shown:
            shown.add(key)
            _show_cause(screen, explanation, cause)
    for check in explanation.measurements:
        screen.heading(f"{check.name}: {check.status}, {when(check.measured_at)}")
        finding.show(screen, check)
    if explanation.next:
        screen.heading("Next")
        steps = list(zip(explanation._occasions, explanation.next, strict=True))
        if explanation.diff:
            steps.insert(0, ("to see how it differs from what is served", explanation.diff))
        width = max(len(command) for _, command in steps)
        for occasion, command in steps:
            screen.verbatim(f"{command:<{min(width, 60)}}  # {occasion}", indent=2)


def _show_state(screen: Screen, explanation: ExplainResult) -> None:
    name = explanation.name
    if explanation.held:
        screen.line(plain(f"{name} is held", "bold red"))
    elif explanation.chain:
        state = "has no build waiting, but what is built from it now is held"
        screen.line(plain(f"{name} {state}", "bold yellow"))
    elif explanation._is_ready:
        screen.line(plain(f"{name} has a build that is ready to publish", "bold green"))
    else:
        screen.line(plain(f"{name} is not held", "bold green"))
    if explanation._is_published or explanation.served:
        finding.labelled(screen, "serving", serving(explanation.served, explanation._now))
    if explanation.owner:
        finding.labelled(screen, "owner", explanation.owner)
    if explanation.quarantine:
        finding.labelled(screen, "candidate", kept(explanation.quarantine))
    for row in explanation.overrides:
        until = f", until {when(row.expires_at)}" if row.expires_at else ""
        finding.labelled(screen, "override", f"by {row.author}{until}: {row.reason}")
    for warning in explanation.warnings:
        finding.labelled(screen, "warning", warning)


def _show_cause(screen: Screen, explanation: ExplainResult, cause: RootCause) -> None:
    screen.heading(f"{cause.reason} on {cause.model}: {cause.message}")
    for row in cause.quarantine:
        if row != explanation.quarantine:
            finding.labelled(screen, row.kind, kept(row))
    if cause.measurement:
        finding.show(screen, cause.measurement)
    else:
        screen.line(cause.remedy, indent=2)
