"""An account of every join: as text for stderr, and as JSON."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from seamgate.commands.suggest.declarations import Call, declaration, printable
from seamgate.commands.suggest.outcomes import Outcome, Status, Survey

HEADINGS = {
    Status.UNIQUE: "Unique by construction, so no declaration is needed",
    Status.DECLARED: "Declared already",
    Status.NO_KEY: "Not equi-joins, so there is no key to declare",
    Status.UNRESOLVED: "Could not be resolved",
}


def coverage(surveys: list[Survey]) -> dict[str, int]:
    counted = Counter(outcome.status for survey in surveys for outcome in survey.outcomes)
    return {"found": counted.total(), **{status.value: counted[status] for status in Status}}


def render_summary(surveys: list[Survey], notices: list[str]) -> str:
    joins = [(f"{s.model.title}: {o.join.label}", o) for s in surveys for o in s.outcomes]
    sections = {"Fans out today": [f"{title}: {o.fan_out}" for title, o in joins if o.fan_out]}
    for status, heading in HEADINGS.items():
        sections[heading] = [f"{title}: {o.reason}" for title, o in joins if o.status is status]
    sections["Could not be tried, so whether they fan out is not known"] = [
        f"{title}: {o.measured.error}"
        for title, o in joins
        if o.measured.error and o.measured.error not in (o.reason or "")
    ]
    sections["Models not read, whose joins are not counted"] = [
        f"{survey.model.title}: {survey.unread}" for survey in surveys if survey.unread
    ]
    lines = []
    for heading, items in sections.items():
        if items:
            lines += [f"{heading} ({len(items)}):", *(f"  {item}" for item in items), ""]
    return "\n".join(map(printable, [*lines, *notices, *_totals(coverage(surveys))]))


def _totals(counts: dict[str, int]) -> list[str]:
    found, declared = counts["found"], counts[Status.DECLARED]
    parts = [f"{counts[status]} {status.replace('_', ' ')}" for status in Status if counts[status]]
    last = f"Coverage: {declared} of {found} joins declared"
    if suggested := counts[Status.SUGGESTED]:
        last += f"; {declared + suggested} of {found} with this YAML"
    if needless := counts[Status.UNIQUE] + counts[Status.NO_KEY]:
        last += f"; {needless} need none"
    return [*(["Joins: " + ", ".join(parts) + "."] if parts else []), last + "."]


def as_object(surveys: list[Survey], notices: list[str], call: Call) -> dict[str, Any]:
    return {
        "coverage": coverage(surveys),
        "joins": [
            _join(survey, outcome, call) for survey in surveys for outcome in survey.outcomes
        ],
        "unread": [{"model": s.model.unique_id, "reason": s.unread} for s in surveys if s.unread],
        "notices": notices,
    }


def _join(survey: Survey, outcome: Outcome, call: Call) -> dict[str, Any]:
    trial = outcome.measured.trial
    return {
        "model": survey.model.unique_id,
        "yaml_file": survey.model.yaml_file,
        "join": outcome.join.label,
        "status": outcome.status.value,
        "reason": outcome.reason,
        "fan_out": outcome.fan_out,
        "counts": [asdict(counts) for counts in outcome.measured.counts],
        "trial": {"rows_in": trial[0], "rows_out": trial[1]} if trial else None,
        "error": outcome.measured.error,
        "notes": [note for seam in outcome.seams for note in seam.notes],
        "data_tests": [declaration(seam, call) for seam in outcome.seams],
    }
