"""A comparison for people, and for programs."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from seamgate.commands.compare_rules.comparison import Comparison
from seamgate.render.terminal import Screen, plain

_STATES = ("accepted", "rejected", "pending")


def as_data(comparison: Comparison) -> dict[str, Any]:
    before, after = _totals(comparison)
    changes = comparison.changes
    return {
        "model": comparison.model,
        "published": {"version": comparison.published.version, **before},
        "declared": {"version": comparison.declared.version, **after},
        "rules_changed": comparison.rules_changed,
        "changed": comparison.differences,
        "moved": comparison.moved,
        "moves": None if changes is None else [asdict(m) | {"rule": m.rule} for m in changes],
    }


def show(screen: Screen, comparison: Comparison) -> None:
    old, new = comparison.published.version, comparison.declared.version
    title = f"{comparison.model}: published version {old} against declared version {new}"
    screen.line(plain(f"{title}, on today's input", "bold"))
    for difference in comparison.differences or ["The rules are the same."]:
        screen.line(difference, indent=2)

    before, after = _totals(comparison)
    rows = [(s, f"{before[s]:,}", f"{after[s]:,}", f"{after[s] - before[s]:+,}") for s in _STATES]
    screen.line()
    screen.table(["identifiers", "published", "declared", "change"], rows, indent=2)

    if comparison.changes is None:
        screen.heading("The keys differ, so identifiers cannot be followed from state to state.")
    else:
        screen.heading(f"Identifiers that change state: {comparison.moved:,}")
    if comparison.changes:
        moves = [
            (
                f"{move.identifiers:,}",
                _state(move.before, move.before_reason),
                _state(move.after, move.after_reason),
                move.rule or "",
            )
            for move in comparison.changes
        ]
        screen.table(["identifiers", "from", "to", "by rule"], moves, indent=2)
    if comparison.rules_changed and old == new:
        advice = "Change `version` too, or `seamgate promote` will hold this as rules_changed."
        screen.heading(advice, "yellow")


def _state(decision: str, reason: str | None) -> str:
    return f"{decision} ({reason})" if reason else decision


def _totals(comparison: Comparison) -> tuple[dict[str, int], dict[str, int]]:
    before: Counter[str] = Counter()
    after: Counter[str] = Counter()
    for move in comparison.moves:
        before[move.before] += move.identifiers
        after[move.after] += move.identifiers
    return {s: before[s] for s in _STATES}, {s: after[s] for s in _STATES}
