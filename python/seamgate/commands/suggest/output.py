"""Choose `output`: claim a row count only where the SQL and the other seams guarantee it."""

from collections.abc import Callable, Mapping

from seamgate.commands.suggest.declared import Declared
from seamgate.commands.suggest.joins import Flow
from seamgate.commands.suggest.outcomes import JoinOutcome, JoinStatus, Model, Seam

# The others keep rows from earlier runs, or refresh in their own time.
REBUILT_WHOLE = ("table", "view", "ephemeral")

# A model's rows, or None if it is not built. Asked only when needed: a view may be slow to count.
CountRows = Callable[[str], int | None]


def choose_outputs(
    model: Model,
    outcomes: list[JoinOutcome],
    declared: Mapping[int, Declared],
    count_rows: CountRows,
) -> None:
    """Set each seam's `output`. One seam checks the count, so a wrong count is reported once."""
    to_one = _never_repeating(outcomes, declared)
    seams = []
    for outcome in outcomes:
        for seam in outcome.seams:
            flow = seam.left.flow + seam.right.flow + outcome.join.onward
            seam.output, seam.output_reason = _sound_output(model, flow, to_one)
            model_rows = None if seam.output == "unchecked" else count_rows(model.unique_id)
            if model_rows is not None and not _holds(seam, model_rows):
                seam.output = "unchecked"
                seam.output_reason = (
                    f"the model has {model_rows:,} rows, not what its SQL predicts; is it stale?"
                )
            seams.append(seam)

    able = [seam for seam in seams if seam.output != "unchecked"]
    able.sort(key=lambda seam: seam.output != "exact")
    taken = any(check.checks_output for check in declared.values())
    for seam in able[0 if taken else 1 :]:
        seam.output, seam.output_reason = "unchecked", "another seam checks the model's row count"


def _sound_output(model: Model, flow: Flow, to_one: set[int]) -> tuple[str, str | None]:
    if model.materialized not in REBUILT_WHOLE:
        return "unchecked", f"the model is materialized as {model.materialized}"
    if why := flow.grows or flow.moves:
        return "unchecked", f"the model {why}"
    if not flow.through <= to_one:
        return "unchecked", "another join in the model can add rows"
    return ("at_most", f"the model {flow.drops}") if flow.drops else ("exact", None)


def _holds(seam: Seam, model_rows: int) -> bool:
    predicted = seam.counts.predicted_rows(seam.join)
    return {"exact": model_rows == predicted, "at_most": model_rows <= predicted}.get(
        seam.output, True
    )


def _never_repeating(outcomes: list[JoinOutcome], declared: Mapping[int, Declared]) -> set[int]:
    """The joins that cannot repeat a left row without their own seam failing."""
    to_one = {outcome.join.number for outcome in outcomes if outcome.join.right_unique}
    promised = {}
    for outcome in outcomes:
        join = outcome.join
        relationships = [seam.relationship for seam in outcome.seams]
        if outcome.status is JoinStatus.DECLARED:
            relationships = [declared[join.number].relationship]
        promises = relationships and all(name.endswith("to_one") for name in relationships)
        if promises and join.right and not join.right.flow.grows and not outcome.fan_out:
            promised[join.number] = join.right.flow.through
    # A right side with joins of its own is unique only if they are.
    while ready := {n for n, inner in promised.items() if n not in to_one and inner <= to_one}:
        to_one |= ready
    return to_one
