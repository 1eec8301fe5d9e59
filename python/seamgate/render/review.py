"""Declarations that need a second look."""

from typing import Any

from seamgate.commands.review import Review
from seamgate.render import finding
from seamgate.render.terminal import Screen
from seamgate.render.words import row_data, when


def as_data(review: Review) -> dict[str, Any]:
    return {
        "overridden": [
            {
                "check": item.check.id,
                "name": item.check.label,
                "model": item.holds[-1].model,
                "times": len(item.holds),
                "failures": [hold.failures for hold in item.holds],
                "overrides": [row_data(row) for row in item.overrides],
                "measurement": item.worst and finding.as_data(item.worst),
            }
            for item in review.overridden
        ],
        "stable": [
            {
                "check": item.check.id,
                "name": item.check.label,
                "model": item.model,
                "runs": item.runs,
                "consider": item.advice,
            }
            for item in review.stable
        ],
        "incomplete": [
            {"name": node.name, "unique_id": node.id, "lacks": lacks}
            for node, lacks in review.incomplete
        ],
    }


def show(screen: Screen, review: Review) -> None:
    if not (review.overridden or review.stable or review.incomplete):
        screen.line("Nothing needs a second look.")
    for item in review.overridden:
        screen.heading(f"{item.check.label} was overridden {len(item.holds)} times running")
        finding.labelled(screen, "failures", ", ".join(str(h.failures) for h in item.holds))
        for row in item.overrides:
            finding.labelled(
                screen, "override", f"{when(row.recorded_at)}, {row.author}: {row.reason}"
            )
        if item.worst:
            finding.show(screen, item.worst)
    if review.stable:
        screen.heading("These stop nothing, and have long been stable")
        rows = ((s.check.label, s.model, s.runs, s.advice) for s in review.stable)
        screen.table(("check", "model", "clean runs", "consider"), rows, indent=2)
    if review.incomplete:
        screen.heading("These are published, and lack something")
        gaps = ((node.name, ", ".join(lacks)) for node, lacks in review.incomplete)
        screen.table(("model", "has no"), gaps, indent=2)
