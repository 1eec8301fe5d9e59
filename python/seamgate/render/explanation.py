"""The screen for someone who has just been woken."""

from typing import Any

from seamgate.commands.explain import Cause, Explanation
from seamgate.render import finding
from seamgate.render.terminal import Screen, plain
from seamgate.render.words import hold_data, kept, row_data, serving, when

_DEEPEST_INDENT = 8


def as_data(explanation: Explanation) -> dict[str, Any]:
    present = explanation.present
    return {
        "name": present.name,
        "unique_id": present.unique_id,
        "held": explanation.is_held,
        "owner": _owner(explanation),
        "served": explanation.served and row_data(explanation.served),
        "quarantine": explanation.candidate and row_data(explanation.candidate),
        "warnings": present.verdict.warnings if present.verdict else [],
        "holds": [hold_data(link.hold) for link in explanation.chain if link.depth == 0],
        "chain": [
            {"depth": link.depth, "model": link.hold.model, **hold_data(link.hold)}
            for link in explanation.chain
        ],
        "causes": [
            {
                "model": cause.hold.model,
                **hold_data(cause.hold),
                "remedy": cause.remedy,
                "measurement": cause.check and finding.as_data(cause.check),
                "quarantine": [row_data(row) for row in cause.quarantine],
            }
            for cause in explanation.causes
        ],
        "overrides": [row_data(row) for row in explanation.overrides],
        "measurements": [finding.as_data(check) for check in explanation.checks],
        "next": [command for _, command in explanation.next_commands],
    }


def _owner(explanation: Explanation) -> str | None:
    present = explanation.present
    node = present.manifest.nodes.get(present.unique_id) if present.manifest else None
    return node.policy.owner if node else present.verdict.owner if present.verdict else None


def show(screen: Screen, explanation: Explanation) -> None:
    _show_state(screen, explanation)
    if len(explanation.chain) > 1:
        screen.heading("Why")
        for depth, hold in explanation.chain:
            name = plain(hold.model, "bold")
            indent = 2 + 2 * min(depth, _DEEPEST_INDENT)
            screen.line(name, f"  {hold.reason}: {hold.message}", indent=indent)
    # Each untested check is in the chain above, and has nothing more to show.
    shown = set()
    for cause in explanation.causes:
        key = cause.hold.reason if cause.hold.reason == "not_tested" else cause.hold.message
        if key not in shown:
            shown.add(key)
            _show_cause(screen, explanation, cause)
    for check in explanation.checks:
        screen.heading(
            f"{check.row.check_identity}: {check.row.status}, {when(check.row.measured_at)}"
        )
        finding.show(screen, check)
    if explanation.next_commands:
        screen.heading("Next")
        width = max(len(command) for _, command in explanation.next_commands)
        for occasion, command in explanation.next_commands:
            screen.verbatim(f"{command:<{min(width, 60)}}  # {occasion}", indent=2)


def _show_state(screen: Screen, explanation: Explanation) -> None:
    present, verdict = explanation.present, explanation.present.verdict
    if explanation.is_held:
        screen.line(plain(f"{present.name} is held", "bold red"))
    elif explanation.chain:
        state = "has no build waiting, but what is built from it now is held"
        screen.line(plain(f"{present.name} {state}", "bold yellow"))
    elif present.is_ready:
        screen.line(plain(f"{present.name} has a build that is ready to publish", "bold green"))
    else:
        screen.line(plain(f"{present.name} is not held", "bold green"))
    node = present.manifest.nodes.get(present.unique_id) if present.manifest else None
    is_published = node.is_published if node else bool(verdict and verdict.view_schema)
    if is_published or explanation.served:
        finding.labelled(screen, "serving", serving(explanation.served, explanation.now))
    if owner := _owner(explanation):
        finding.labelled(screen, "owner", owner)
    if explanation.candidate:
        finding.labelled(screen, "candidate", kept(explanation.candidate))
    for row in explanation.overrides:
        until = f", until {when(row.expires_at)}" if row.expires_at else ""
        finding.labelled(screen, "override", f"by {row.author}{until}: {row.reason}")
    for warning in verdict.warnings if verdict else ():
        finding.labelled(screen, "warning", warning)


def _show_cause(screen: Screen, explanation: Explanation, cause: Cause) -> None:
    hold = cause.hold
    screen.heading(f"{hold.reason} on {hold.model}: {hold.message}")
    for row in cause.quarantine:
        if row != explanation.candidate:
            finding.labelled(screen, row.kind, kept(row))
    if cause.check:
        finding.show(screen, cause.check)
    else:
        screen.line(cause.remedy, indent=2)
