"""Declarations that need a second look."""

from seamgate.render import finding
from seamgate.render.terminal import Screen
from seamgate.render.words import when
from seamgate.results import ReviewResult


def show(screen: Screen, review: ReviewResult) -> None:
    if not (review.overridden or review.stable or review.incomplete):
        screen.line("Nothing needs a second look.")
    for item in review.overridden:
        screen.heading(f"{item.name} was overridden {item.times} times running")
        finding.labelled(screen, "failures", ", ".join(map(str, item.failures)))
        for row in item.overrides:
            finding.labelled(
                screen, "override", f"{when(row.recorded_at)}, {row.author}: {row.reason}"
            )
        if item.measurement:
            finding.show(screen, item.measurement)
    if review.stable:
        screen.heading("These stop nothing, and have long been stable")
        rows = ((s.name, s.model, s.runs, s.consider) for s in review.stable)
        screen.table(("check", "model", "clean runs", "consider"), rows, indent=2)
    if review.incomplete:
        screen.heading("These are published, and lack something")
        gaps = ((model.name, ", ".join(model.lacks)) for model in review.incomplete)
        screen.table(("model", "has no"), gaps, indent=2)
