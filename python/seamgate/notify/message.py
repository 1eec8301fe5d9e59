"""What there is to tell, as plain text in sections. `formats` adds the markup."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from seamgate.catalogue import REASONS
from seamgate.checks.finding import Cell
from seamgate.commands.describe import describe
from seamgate.counts import at_most
from seamgate.errors import SeamgateError
from seamgate.ledger.chain import Link, chain, root_holds
from seamgate.ledger.rows import HoldRow
from seamgate.plan.promotion import ModelReport, Promotion
from seamgate.plan.replacing import read_by
from seamgate.render.promotion import headline
from seamgate.render.values import without_quotation
from seamgate.render.words import serving
from seamgate.slices import batched
from seamgate.verdict.judge import Outcome

FEW_MODELS = 3
MOST_MODELS = 10
MOST_LINKS = 5
MOST_ROWS = 5
MOST_WARNINGS = 10
MOST_NAMES = 50
NAMES_A_LINE = 5
_STOPS = {
    2: "The usage or the configuration is wrong.",
    3: "There is no dbt run that can be judged.",
    4: "The warehouse refused. Nothing was lost.",
}


@dataclass(frozen=True)
class Section:
    heading: str
    lines: Sequence[str]
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()


@dataclass(frozen=True)
class Message:
    title: str
    level: Literal["success", "warning", "failure"]
    sections: Sequence[Section]


def of_promotion(promotion: Promotion, exit_code: int, *, values: bool) -> Message:
    """Holds and warnings that are not news raise no level."""
    worded: Callable[[str], str] = str if values else without_quotation
    held = [model for model in promotion.models if model.outcome == Outcome.HELD]
    new = [model for model in held if model.is_news]
    sections = list(_held(promotion, new, values))
    sections += _listed("Passed, and waiting for a reader. Promote again", promotion.waiting)
    if exit_code and not sections:
        sections.append(
            Section("dbt had failures", ["They hold no published model. dbt's log has them."])
        )
    warnings = [
        f"{_named(model)}: {worded(warning).removeprefix(f'{model.name}: ')}"
        for model in promotion.models
        if model.is_news or model.outcome == Outcome.PUBLISHED
        for warning in model.warnings
    ] + [worded(notice) for notice in promotion.notices]
    if warnings:
        sections.append(Section("Warnings", at_most(warnings, MOST_WARNINGS)))
    if promotion.retests:
        lines = [f"{retest.check.label}: {retest.why}" for retest in promotion.retests]
        heading = "Would be tested again" if promotion.is_dry_run else "Tested again"
        sections.append(Section(heading, at_most(lines, MOST_WARNINGS)))
    published = [model for model in promotion.models if model.outcome == Outcome.PUBLISHED]
    sections += _listed("Still held from an earlier run", [m for m in held if not m.is_news])
    sections += _listed("Would be published" if promotion.is_dry_run else "Published", published)
    return Message(
        f"seamgate, {promotion.project} on {promotion.target}. {headline(promotion)}",
        "failure" if exit_code or new else "warning" if warnings else "success",
        sections or [Section("Nothing new", ["What was served is still served."])],
    )


def of_stop(command: str, where: str, error: Exception, *, values: bool) -> Message:
    """A command that ended with no verdict."""
    if isinstance(error, SeamgateError):
        heading = f"Exit {error.exit_code}. {_STOPS[error.exit_code]}"
        lines = str(error).splitlines() if values else []
    else:
        heading, lines = f"An unexpected {type(error).__name__}", []
    lines = at_most([line for line in lines if line.strip()], MOST_WARNINGS)
    after = "Readers may be on older data. Next: seamgate status"
    section = Section(heading, [*(lines or ["The job's log has the error."]), after])
    return Message(f"seamgate {command} stopped, in {where}", "failure", [section])


def _held(promotion: Promotion, models: Sequence[ModelReport], values: bool) -> Iterator[Section]:
    """Those nearest to a cause first, each followed by the causes that it is the first to name."""
    chains = {model.unique_id: chain(promotion.holds, model.unique_id) for model in models}
    nearest = sorted(models, key=lambda m: max((d for d, _ in chains[m.unique_id]), default=0))
    told: set[tuple[str, str]] = set()
    yield from _listed("Held", nearest) if len(nearest) > FEW_MODELS else ()  # The rest may be cut.
    for model in nearest[:MOST_MODELS]:
        links = chains[model.unique_id]
        lines = [
            f"Owner: {model.owner or 'none is declared'}",
            *at_most([_why(link, values) for link in links], MOST_LINKS),
            f"Readers: {serving(model.served, promotion.at)}",
            *([f"Exposures: {read_by(model.exposures)}"] if model.exposures else []),
            f"Next: seamgate explain {shlex.quote(model.name)}{promotion.flags}",
        ]
        yield Section(f"{model.name} is held", lines)
        for hold in root_holds(links)[:MOST_LINKS]:
            cause = _cause(promotion, hold, values)
            known_as = (cause.heading, cause.lines[0])  # Unnamed checks can share a heading.
            if known_as not in told and len(told) < MOST_MODELS:
                told.add(known_as)
                yield cause


def _why(link: Link, values: bool) -> str:
    hold = link.hold
    message = hold.message if values else without_quotation(hold.message)
    return f"{f'Behind that, {hold.model}' if link.depth else 'Why'}: {message} [{hold.reason}]"


def _cause(promotion: Promotion, hold: HoldRow, values: bool) -> Section:
    row = promotion.measurements.get(hold.result_key)
    if row is None:
        return Section(f"What to do about {hold.reason}", [REASONS[hold.reason].remedy])
    finding = describe(row)
    lines = [f"Declared: {finding.declared}", *(f"Measured: {m}" for m in finding.measured)]
    lines += [f"Evidence: {hold.evidence}"] if hold.evidence else []
    section = Section(f"Check {row.check_identity}, of {row.model}", lines)
    if not values:
        return section
    return replace(section, columns=finding.columns, rows=finding.rows[:MOST_ROWS])


def _listed(heading: str, models: Sequence[ModelReport]) -> list[Section]:
    names = at_most([_named(model) for model in models], MOST_NAMES)
    return [Section(heading, [*map(", ".join, batched(names, NAMES_A_LINE))])] if models else []


def _named(model: ModelReport) -> str:
    return f"{model.name} ({model.owner})" if model.owner else model.name
