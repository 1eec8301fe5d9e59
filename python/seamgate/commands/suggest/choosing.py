"""From a model's joins and their measurements, what to say and declare about each."""

from collections.abc import Mapping

from seamgate.commands.suggest.declared import Declared
from seamgate.commands.suggest.joins import Join, Side
from seamgate.commands.suggest.measuring import JoinMeasures, KeyCounts
from seamgate.commands.suggest.outcomes import JoinOutcome, JoinStatus, Model, Seam
from seamgate.commands.suggest.output import CountRows, choose_outputs
from seamgate.commands.suggest.relationship import UniqueKeys, choose_relationship, tested_unique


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
        status, reason = _status(model, join, measurement, declared.get(join.number))
        outcome = JoinOutcome(join, measurement, status, reason, _fan_out(join, measurement))
        if status is JoinStatus.SUGGESTED and join.right:
            outcome.seams = [
                _seam(outcome, left, join.right, counts, unique_keys)
                for left, counts in zip(join.lefts, measurement.counts, strict=True)
            ]
        outcomes.append(outcome)
    choose_outputs(model, outcomes, declared, count_rows)
    return outcomes


def _status(
    model: Model, join: Join, measured: JoinMeasures, declared: Declared | None
) -> tuple[JoinStatus, str | None]:
    if declared:
        return JoinStatus.DECLARED, declared.name
    if join.unique_by_construction:
        return JoinStatus.UNIQUE, join.unique_by_construction
    if not join.equi:
        return JoinStatus.NO_KEY, join.unresolved
    repeats = any(counts.most_right_matched > 1 for counts in measured.counts)
    if join.left_unique and repeats:
        return JoinStatus.UNIQUE, f"one to many, with {join.left_unique} on the left"
    if reason := _obstacle(model, join, measured):
        if measured.trial and not _fan_out(join, measured):
            reason += f"; it repeats none of {measured.trial[0]:,} rows today"
        return JoinStatus.UNRESOLVED, reason
    return JoinStatus.SUGGESTED, None


def _obstacle(model: Model, join: Join, measured: JoinMeasures) -> str | None:
    if join.unresolved or not join.right:
        return join.unresolved
    if model.unique_id in {side.node for side in (*join.lefts, join.right)}:
        return "it reads the model's own earlier rows, which are gone when a check runs"
    if join.right.flow.grows:
        # The relation's keys could be unique while the joined rows' are not.
        return f"the right side {join.right.flow.grows}, so no one relation has its rows"
    return None if measured.counts else f"it could not be measured: {measured.error}"


def _fan_out(join: Join, measured: JoinMeasures) -> str | None:
    if measured.trial:
        rows_in, rows_out = measured.trial
        return f"{rows_in:,} rows become {rows_out:,}" if rows_out > rows_in else None
    for counts in measured.counts:
        most = counts.most_left_matched if join.kind == "right" else counts.most_right_matched
        if most > 1:
            rows_in = counts.right_rows if join.kind == "right" else counts.left_rows
            rows_out = counts.predicted_rows("right" if join.kind == "right" else "left")
            return f"{rows_in:,} rows become {rows_out:,}, with up to {most:,} matches for a key"
    return None


def _seam(
    outcome: JoinOutcome, left: Side, right: Side, counts: KeyCounts, keys: UniqueKeys
) -> Seam:
    join = outcome.join
    tested = tested_unique(left, keys), tested_unique(right, keys)
    relationship, matched_only = choose_relationship(join.kind, counts, *tested)
    seam = Seam(left, right, join.kind, relationship, counts, matched_only, join.null_safe)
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
        how = f"`{join.residual}`" if join.residual else "the model's own SQL"
        seam.notes.append(f"No row repeats today, thanks to {how}, which this check cannot see.")
    if matched_only:
        seam.notes.append("Some keys repeat, but none that the other side has today.")
    if counts.left_rows and not counts.right_rows and not to_many:
        seam.notes.append("The right side is EMPTY. Once it has rows, remove `unmatched: allow`.")
    elif not counts.pairs:
        seam.notes.append("No rows match today, so the data says little about the relationship.")
    return seam
