"""What a promotion did."""

import shlex
from collections import Counter

from seamgate.counts import at_most
from seamgate.ledger.chain import chain, root_holds
from seamgate.ledger.rows import HoldRow
from seamgate.plan.promotion import ModelReport, Promotion
from seamgate.plan.replacing import read_by
from seamgate.render.terminal import Screen, plain
from seamgate.render.words import kept, serving
from seamgate.results import PromoteResult
from seamgate.verdict.judge import Outcome

STYLES = {
    Outcome.PUBLISHED: "green",
    Outcome.HELD: "bold red",
    Outcome.SUPERSEDED: "yellow",
    Outcome.WAITING: "yellow",
}
_MOST_HOLDS = 3


def headline(promotion: Promotion) -> str:
    counts = Counter(model.outcome for model in promotion.models)
    earlier = sum(m.outcome == Outcome.HELD and not m.is_touched for m in promotion.models)
    counts[Outcome.HELD] -= earlier
    parts = [f"{counts[outcome]} {outcome}" for outcome in Outcome if counts[outcome]]
    told = ", ".join(parts + [f"{earlier} still held from an earlier run"] * bool(earlier))
    told = told or "nothing to judge"
    if promotion.is_dry_run:
        return f"Dry run, nothing changed. It would be: {told}"
    return f"Release {promotion.release}: {told}" if promotion.release else f"No release: {told}"


def show(screen: Screen, result: PromoteResult) -> None:
    promotion = result._promotion
    screen.line(plain(headline(promotion), "bold"))
    verb = "Would run" if promotion.is_dry_run else "Ran"
    for retest in promotion.retests:
        screen.line(f"{verb} {retest.check.label} again: {retest.why}", indent=2)
    order = [
        Outcome.PUBLISHED,
        Outcome.UNCHANGED,
        Outcome.SUPERSEDED,
        Outcome.WAITING,
        Outcome.HELD,
    ]
    for model in sorted(promotion.models, key=lambda m: (order.index(m.outcome), m.is_touched)):
        if model.outcome != Outcome.UNCHANGED or model.warnings:
            _show_model(screen, promotion, model)
    for row in promotion.quarantined:
        if row.is_cut:
            screen.line(f"The quarantine is capped: {kept(row)}")
    held = [model for model in promotion.models if model.outcome == Outcome.HELD]
    if held:
        nearest = min(
            held, key=lambda m: (not m.is_touched, len(chain(promotion.holds, m.unique_id)))
        )
        screen.line()
        screen.verbatim(f"Next: seamgate explain {shlex.quote(nearest.name)}{promotion.flags}")


def causes(promotion: Promotion, model: ModelReport) -> list[HoldRow]:
    links = chain(promotion.holds, model.unique_id) if model.outcome == Outcome.HELD else []
    return root_holds(links)


def _first(lines: list[str]) -> list[str]:
    return at_most(list(dict.fromkeys(lines)), _MOST_HOLDS)


def _show_model(screen: Screen, promotion: Promotion, model: ModelReport) -> None:
    owner = f" ({model.owner})" if model.owner and model.outcome == Outcome.HELD else ""
    is_earlier = model.outcome == Outcome.HELD and not model.is_touched
    word = "still held" if is_earlier else model.outcome
    outcome = plain(f"{word:<11}", "yellow" if is_earlier else STYLES.get(model.outcome, ""))
    row = model.served
    where = f", as {row.view_schema}.{row.view_name}" if row and model.is_first else ""
    screen.line(outcome, plain(model.name, "bold"), owner, where, indent=2)
    details = _first([f"{hold.reason}: {hold.message}" for hold in model.holds])
    roots = [root for root in causes(promotion, model) if root.unique_id != model.unique_id]
    details += _first([f"root cause: {h.model}, {h.reason}: {h.message}" for h in roots])
    if model.outcome == Outcome.HELD:
        details.append(serving(model.served, promotion.at))
        details += [read_by(model.exposures)] if model.exposures else []
    if model.outcome == Outcome.SUPERSEDED:
        details.append("another dbt run has begun on it, so it is left for that run's promotion")
    for detail in details:
        screen.line(detail, indent=15)
    for warning in model.warnings:
        screen.line(plain("warning: ", "yellow"), warning, indent=15)
