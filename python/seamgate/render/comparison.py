"""Two versions of the rules, side by side."""

from seamgate.render.terminal import Screen, plain
from seamgate.results import CompareRulesResult

_STATES = ("accepted", "rejected", "pending")


def show(screen: Screen, comparison: CompareRulesResult) -> None:
    old, new = comparison.published.version, comparison.declared.version
    title = f"{comparison.model}: published version {old} against declared version {new}"
    screen.line(plain(f"{title}, on today's input", "bold"))
    for difference in comparison.changed or ["The rules are the same."]:
        screen.line(difference, indent=2)

    before, after = vars(comparison.published), vars(comparison.declared)
    rows = [(s, f"{before[s]:,}", f"{after[s]:,}", f"{after[s] - before[s]:+,}") for s in _STATES]
    screen.line()
    screen.table(["identifiers", "published", "declared", "change"], rows, indent=2)

    if comparison.moves is None:
        screen.heading("The keys differ, so identifiers cannot be followed from state to state.")
    else:
        screen.heading(f"Identifiers that change state: {comparison.moved:,}")
    if comparison.moves:
        moves = [
            (
                f"{move.identifiers:,}",
                _state(move.before, move.before_reason),
                _state(move.after, move.after_reason),
                move.rule or "",
            )
            for move in comparison.moves
        ]
        screen.table(["identifiers", "from", "to", "by rule"], moves, indent=2)
    if comparison.rules_changed and old == new:
        advice = "Change `version` too, or `seamgate promote` will hold this as rules_changed."
        screen.heading(advice, "yellow")


def _state(decision: str, reason: str | None) -> str:
    return f"{decision} ({reason})" if reason else decision
