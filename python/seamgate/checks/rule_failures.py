"""seamgate.rule_failures: its result in words and in charts, and what it means for a verdict."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Context

from seamgate.checks.finding import Finding, Measurement, Row, count
from seamgate.checks.interface import Arguments, CheckType
from seamgate.checks.plots import Plot, column, ratio, stack
from seamgate.contract import as_list

_DECISIONS = ("rejected", "pending", "accepted")
_LARGEST_SHARE = 0.5
"""A threshold above this would leave the check little to find."""
_ADVICE = (
    "Look these identifiers up in the input to see what arrived. If the rules changed too, "
    "`seamgate compare-rules` shows how much of this is theirs."
)


def describe(measurement: Measurement) -> Finding:
    totals = measurement.totals
    failures, identifiers = count(totals, "failures"), count(totals, "identifiers")
    share = failures / identifiers if identifiers else 0
    measured = [f"{failures:,} of {identifiers:,} identifiers counted ({100 * share:.3g}%)"]
    if reasons := by_reason(totals):
        measured.append("by reason: " + ", ".join(f"{name} {n:,}" for name, n in reasons.items()))
    if identifiers:
        measured.append(
            f"{count(totals, 'arrivals'):,} arrivals: "
            f"{count(totals, 'accepted_identifiers'):,} identifiers accepted, "
            f"{count(totals, 'rejected_identifiers'):,} rejected, "
            f"{count(totals, 'pending_identifiers'):,} pending, "
            f"under rule version {totals.get('rule_version')}"
        )
    declared = _declared(measurement.arguments)
    if not failures:
        return Finding(declared, measured, rows=[])

    keys = [name for row in measurement.evidence[:1] for name in row if name.startswith("key_")]
    names = ["problem", *keys, "decision", "reasons", "arrival_count"]
    worst_first = sorted(
        measurement.evidence,
        key=lambda row: (
            _DECISIONS.index(str(row["decision"])),
            -count(row, "arrival_count"),
            [str(row[key]) for key in keys],
        ),
    )
    allowed = Context(prec=2, rounding=ROUND_CEILING).divide(failures, identifiers)
    threshold = {"error_if": f"> {allowed:f} * max(identifiers)"}
    return Finding(
        declared,
        measured,
        columns=[
            "reason",
            *(["identifier"] if len(keys) == 1 else keys),
            *("decision", "all reasons", "arrivals"),
        ],
        rows=[[row[name] for name in names] for row in worst_first],
        advice=_ADVICE,
        fitting_config=threshold if share <= _LARGEST_SHARE else {},
    )


def by_reason(totals: Row) -> dict[str, int]:
    """The counted identifiers per reason, most first, without the reasons that have none."""
    counts = {
        name.removeprefix("reason_"): count(totals, name)
        for name in totals
        if name.startswith("reason_") and count(totals, name)
    }
    return dict(sorted(counts.items(), key=lambda item: -item[1]))


def _declared(arguments: Arguments) -> str:
    rules = [str(rule) for rule in as_list(arguments.get("rules"))]
    decisions = [str(word).lower() for word in as_list(arguments.get("decisions"))]
    clauses = []
    if decisions or not rules:
        clauses.append("are " + " or ".join(decisions or ["rejected", "pending"]))
    if rules or "accepted" in decisions:
        clauses.append("break " + (" or ".join(rules) or "a rule"))
    return "counts the identifiers that " + " and ".join(clauses)


def _plots(runs: Sequence[Row]) -> list[Plot]:
    reasons = stack([by_reason(totals) if totals else None for totals in runs])
    share = ratio(runs, "failures", "identifiers", 100)
    return [
        Plot("Rejections by reason", reasons or {"none": column(runs, "failures")}, stacked=True),
        Plot("Share of all identifiers", {"share": share}, unit="%"),
    ]


TYPE = CheckType(
    "seamgate.rule_failures",
    describe=describe,
    plots=_plots,
)
