"""Choose `output`: claim a row count only where the SQL and the other seams guarantee it."""

from collections.abc import Callable, Mapping

from seamgate.commands.suggest.declared import Declared
from seamgate.commands.suggest.joins import CTE, Flow, Join
from seamgate.commands.suggest.outcomes import JoinOutcome, Model, Seam

# The others keep rows from earlier runs, or refresh in their own time.
REBUILT_WHOLE = ("table", "view", "ephemeral")

# The rows of a model or a CTE, or None if it is not built. A view may be slow to count.
CountRows = Callable[[str], int | None]


def choose_outputs(
    model: Model,
    outcomes: list[JoinOutcome],
    declared: Mapping[int, Declared],
    count_rows: CountRows,
) -> None:
    """Set each seam's `output`. One seam checks each count, so a wrong one is reported once."""
    to_one = _never_repeating(outcomes)
    seams = [(outcome.join, seam) for outcome in outcomes for seam in outcome.seams]
    whole = model.unique_id
    taken = {check.output or whole for check in declared.values() if check.checks_output}

    def claim(join: Join, seam: Seam, target: str, wanted: str) -> None:
        flow = _flow(join, seam) + (join.onward if target == whole else Flow())
        output, reason = _sound_output(flow, to_one)
        if target == whole and model.materialized not in REBUILT_WHOLE:
            output, reason = "unchecked", f"the model is materialized as {model.materialized}"
        objection = output == wanted and _objection(seam, output, target, taken, count_rows)
        if output == wanted and not objection:
            seam.output, seam.output_reason = output, reason
            seam.output_cte = None if target == whole else join.cte
            taken.update([target, f"{CTE}{join.cte}".lower()] if output == "exact" else [target])
        elif target == whole:
            seam.output_reason = objection or reason or seam.output_reason

    for of_cte, wanted in ((False, "exact"), (True, "exact"), (False, "at_most")):
        for join, seam in seams:
            if seam.output == "unchecked" and (join.cte or not of_cte):
                claim(join, seam, f"{CTE}{join.cte}" if of_cte else whole, wanted)


def _flow(join: Join, seam: Seam) -> Flow:
    flow = Flow(grows="joins a left side that cannot be declared" if join.no_left else None)
    keeps_size = seam.join == "left" and seam.relationship.endswith("to_one")
    flow += Flow(moves="reads the clock" if join.reads_clock and not keeps_size else None)
    return flow + seam.left.flow + seam.right.flow + join.within


def _objection(
    seam: Seam, output: str, target: str, taken: set[str], count_rows: CountRows
) -> str | None:
    if target in taken or target.lower() in taken:
        return "another seam checks the model's row count"
    rows, predicted = count_rows(target), seam.counts.predicted_rows(seam.join)
    if rows is None or rows == predicted or (output == "at_most" and rows < predicted):
        return None
    return f"the model has {rows:,} rows, not what its SQL predicts; is it stale?"


def _sound_output(flow: Flow, to_one: set[int]) -> tuple[str, str | None]:
    if why := flow.grows or flow.moves:
        return "unchecked", f"the model {why}"
    if not flow.through <= to_one:
        return "unchecked", "another join in the model can add rows"
    return ("at_most", f"the model {flow.drops}") if flow.drops else ("exact", None)


def _never_repeating(outcomes: list[JoinOutcome]) -> set[int]:
    """The joins that cannot repeat a left row without their own seam failing."""
    to_one = {outcome.join.number for outcome in outcomes if outcome.join.right_unique}
    promised = {}
    for outcome in outcomes:
        join = outcome.join
        if outcome.is_to_one and join.right and not join.right.flow.grows and not outcome.fan_out:
            promised[join.number] = join.right.flow.through
    # A right side with joins of its own is unique only if they are.
    while ready := {n for n, inner in promised.items() if n not in to_one and inner <= to_one}:
        to_one |= ready
    return to_one
