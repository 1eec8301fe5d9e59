"""From a model's joins and their measurements, what to say and declare about each."""

from collections.abc import Mapping

from seamgate.commands.suggest.declared import Declared
from seamgate.commands.suggest.joins import COMPUTED, Join, Side
from seamgate.commands.suggest.measuring import JoinMeasures, KeyCounts
from seamgate.commands.suggest.outcomes import JoinOutcome, JoinStatus, Model, Seam
from seamgate.commands.suggest.output import CountRows, choose_outputs
from seamgate.commands.suggest.relationship import (
    UniqueKeys,
    choose_relationship,
    is_overlap,
    tested_unique,
)


def choose(
    model: Model,
    measured: list[tuple[Join, JoinMeasures]],
    declared: Mapping[int, Declared],
    unique_keys: UniqueKeys,
    count_rows: CountRows,
) -> list[JoinOutcome]:
    """`declared` is by join number."""
    outcomes = []
    for join, measurement in measured:
        status, reason = _status(join, measurement, declared.get(join.number))
        outcome = JoinOutcome(join, measurement, status, reason, _fan_out(join, measurement))
        if status is JoinStatus.SUGGESTED and join.right:
            outcome.seams = [
                _seam(outcome, left, join.right, counts, unique_keys)
                for left, counts in zip(join.lefts, measurement.counts, strict=True)
            ]
        known = declared.get(join.number)
        promised = [known.relationship] if known else [seam.relationship for seam in outcome.seams]
        outcome.is_to_one = bool(promised) and all(name.endswith("to_one") for name in promised)
        outcomes.append(outcome)
    choose_outputs(model, outcomes, declared, count_rows)
    return outcomes


def _status(
    join: Join, measured: JoinMeasures, declared: Declared | None
) -> tuple[JoinStatus, str | None]:
    if settled := without_data(join, declared):
        return settled
    if reason := _obstacle(join, measured):
        if measured.trial and not _fan_out(join, measured):
            reason += f"; it repeats none of {measured.trial[0]:,} rows today"
        return JoinStatus.UNRESOLVED, reason
    return JoinStatus.SUGGESTED, None


def without_data(join: Join, declared: Declared | None) -> tuple[JoinStatus, str | None] | None:
    """The status of a join that needs no new declaration."""
    if declared:
        return JoinStatus.DECLARED, declared.name
    if join.unique_by_construction:
        return JoinStatus.UNIQUE, join.unique_by_construction
    return (JoinStatus.NO_KEY, join.unresolved) if join.expands else None


def _obstacle(join: Join, measured: JoinMeasures) -> str | None:
    if join.unresolved or not join.right:
        return join.unresolved
    if join.right.flow.grows:
        # The relation's keys could be unique while the joined rows' are not.
        return f"the right side {join.right.flow.grows}, so no one relation has its rows"
    if not measured.counts:
        return f"it could not be measured: {measured.error}"
    # A check that sees a part of the join says something only if that part repeats no row.
    if any(counts.most_right_matched > 1 for counts in measured.counts):
        if join.right.flow.drops == COMPUTED:
            return f"the right side {COMPUTED}; make that side a top-level CTE"
        return join.no_left or (join.residual and f"`{join.residual}` cannot be declared")
    return None


def _fan_out(join: Join, measured: JoinMeasures) -> str | None:
    if measured.trial:
        rows_in, rows_out = measured.trial
        return f"{rows_in:,} rows become {rows_out:,}" if rows_out > rows_in else None
    for counts in () if join.no_left else measured.counts:
        most = counts.most_left_matched if join.kind == "right" else counts.most_right_matched
        if most > 1:
            rows_in = counts.right_rows if join.kind == "right" else counts.left_rows
            rows_out = counts.predicted_rows("right" if join.kind == "right" else "left")
            unit = "row" if join.template else "key"
            return f"{rows_in:,} rows become {rows_out:,}, with up to {most:,} matches for a {unit}"
    return None


def _seam(
    outcome: JoinOutcome, left: Side, right: Side, counts: KeyCounts, keys: UniqueKeys
) -> Seam:
    join = outcome.join
    condition = join.condition(left, right)
    is_plain = not (condition or join.no_left)
    tested = (is_plain and tested_unique(side, keys) for side in (left, right))
    relationship = choose_relationship(join.kind, counts, *tested)
    if condition and relationship == "one_to_many" and join.kind != "right":
        relationship = "many_to_many"
    kind = "left" if join.no_left else join.kind
    seam = Seam(left, right, kind, relationship, counts, join.null_safe, condition)
    # A repeat that nothing joins does no harm, unless the join keeps unmatched rows of that side.
    repeats = counts.most_left > 1 if kind == "right" else counts.most_right > 1
    has_one = relationship == "one_to_many" if kind == "right" else relationship.endswith("to_one")
    seam.matched_only = is_plain and has_one and (repeats or kind != "full")
    if join.has_right_range and kind != "right" and is_overlap(counts):
        seam.relationship, seam.admitted = "many_to_one", counts.repeated_right_keys
        seam.notes.append(
            f"FANS OUT: {outcome.fan_out}. Ranges overlap, so this check warns until they are "
            "mended. If that is meant, declare many_to_many."
        )
        return seam
    to_many = relationship.endswith("to_many") and join.kind != "right"

    if outcome.fan_out and (to_many or join.kind == "right"):
        mended = "one_to_many" if join.kind == "right" else "many_to_one"
        seam.notes.append(
            f"FANS OUT: {outcome.fan_out}. If that is not meant, mend the data or the join, "
            f"and declare {mended}."
        )
    elif outcome.fan_out:
        seam.notes.append(f"FANS OUT: {outcome.fan_out}, but not through these two relations.")
    elif to_many and outcome.measured.trial:
        seam.notes.append("No row repeats today, thanks to SQL that this check cannot see.")
    if join.no_left:
        seam.notes.append(f"It checks that the right side has each key once, as {join.no_left}.")
    if seam.matched_only and repeats:
        seam.notes.append("Some keys repeat, but none that the other side has today.")
    if counts.left_rows and not counts.right_rows and not to_many:
        seam.notes.append("The right side is EMPTY. Once it has rows, remove `unmatched: allow`.")
    elif not counts.pairs:
        seam.notes.append("No rows match today, so the data says little about the relationship.")
    return seam
