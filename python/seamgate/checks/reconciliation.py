"""seamgate.reconciliation: its result in words and in charts, and what it means for a verdict."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from seamgate.checks.finding import Equation, Finding, Measurement, Row, count, thresholds
from seamgate.checks.interface import Arguments, CheckType, Coverage
from seamgate.checks.keys import filtered, key_headings, key_names, key_of, worst_first
from seamgate.checks.plots import Plot, bars, stack
from seamgate.counts import amount

_ADVICE = {
    "lost": (
        "Lost identifiers are in no output: look for a filter or an inner join that drops them, "
        "a condition that is NULL for them, or an input that grew after the outputs were built."
    ),
    "invented": (
        "Invented identifiers are not in the input: look for a key that is cast or trimmed on "
        "one side only, or old rows in an incremental output."
    ),
    "in_several_states": "Some identifiers are in several states: those conditions overlap.",
    "repeated": (
        "Repeated identifiers have several rows in one state: look for a join that fans out, "
        "or retries that were not merged. If that is by design, give the state `repeats: true`."
    ),
}
_UNKEYED = (
    "Rows without an identifier must each reach one output: look for a filter or a grouping on "
    "the key, and for text that `missing_values` should list."
)


def describe(measurement: Measurement) -> Finding:
    arguments, totals = measurement.arguments, measurement.totals
    outputs = arguments["outputs"]
    states = _states(outputs, totals)
    counts = [f"{name}_rows" for name in ("input", *states.values())]
    evidence = worst_first(measurement.evidence, counts)
    declared, measured = _declared(arguments, states), _measured(states, totals, len(evidence))
    failures = count(totals, "failures")
    if not failures:
        return Finding(declared, measured)

    advice = [text for problem, text in _ADVICE.items() if totals[f"total_{problem}"]]
    if totals["unkeyed_rows"] != totals["unkeyed_output_rows"]:
        advice.append(_UNKEYED)
    headings = key_headings(key_names(arguments), evidence[0]) if evidence else []
    return Finding(
        declared,
        measured,
        columns=[*headings, "input", *map(str, states), "problem"] if evidence else [],
        rows=[[*key_of(row), *(row[name] for name in counts), row["problem"]] for row in evidence],
        advice=" ".join(advice),
        fitting_config=_fitting(totals, evidence, counts[1:]),
    )


def _states(outputs: Any, totals: Row) -> dict[str, str]:
    """Each state's name, and how its stored columns start (as in the macro `state_column`)."""
    if not isinstance(outputs, Mapping):  # Jinja: only dbt knows its value.
        outputs = [name.removesuffix("_repeats") for name in totals if name.endswith("_repeats")]
    return {state: re.sub(r"\W+", "_", str(state).strip().lower()) for state in outputs}


def _declared(arguments: Arguments, states: Mapping[str, str]) -> str:
    keys = ", ".join(key_names(arguments))
    arrivals = filtered(arguments["input"], arguments.get("input_where"))
    return f"every ({keys}) of {arrivals} is in exactly one of: {', '.join(map(str, states))}"


def _measured(states: Mapping[str, str], totals: Row, shown: int) -> list[str]:
    identifiers = count(totals, "identifiers")
    sizes = {state: count(totals, f"{column}_identifiers") for state, column in states.items()}
    terms = " + ".join(f"{size:,} {state}" for state, size in sizes.items())
    placed = sum(sizes.values())
    lines = [
        f"{amount(count(totals, 'arrivals'), 'arrival')} of {amount(identifiers, 'identifier')}",
        f"{identifiers:,} = {terms}"
        if identifiers == placed
        else f"{identifiers:,} != {terms} = {placed:,}",
    ]
    problems = {name: n for name in _ADVICE if (n := count(totals, f"total_{name}"))}
    if problems:
        listed = ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in problems.items())
        agree = "the counts agree, but " if identifiers == placed else ""
        sample = f" ({shown:,} kept as evidence)" if shown < sum(problems.values()) else ""
        lines.append(agree + listed + sample)
    arrived, left = count(totals, "unkeyed_rows"), count(totals, "unkeyed_output_rows")
    if arrived or left:
        lines.append(f"rows without an identifier: {arrived:,} in the input, {left:,} in outputs")
    return lines


def _fitting(totals: Row, evidence: Sequence[Row], columns: Sequence[str]) -> dict[str, str]:
    """`failures` counts identifiers, so bound their rows too. That takes all the evidence."""
    is_whole = len(evidence) == sum(count(totals, f"total_{problem}") for problem in _ADVICE)
    if not is_whole or not all(name.isascii() and name.isidentifier() for name in columns):
        return {}
    most = max([1, *(sum(count(row, name) for name in columns) for row in evidence)])
    return thresholds(
        count(totals, "failures"), f"coalesce(max({' + '.join(columns)}), 0) > {most}"
    )


def _plots(runs: Sequence[Row]) -> list[Plot]:
    states = stack([_equation(totals).states if totals else None for totals in runs])
    return [
        Plot("Identifiers by state", states, stacked=True),
        bars("Identifiers that break it", runs, "failures"),
    ]


def _equation(totals: Row) -> Equation:
    columns = [name for name in totals if name.endswith("_identifiers")]
    states = {name.removesuffix("_identifiers"): count(totals, name) for name in columns}
    return Equation(count(totals, "identifiers"), states)


def _states_declared(arguments: Arguments) -> list[Arguments]:
    outputs = arguments.get("outputs")
    states = outputs.values() if isinstance(outputs, Mapping) else ()
    return [state if isinstance(state, Mapping) else {"relation": state} for state in states]


def _outputs(arguments: Arguments) -> list[str]:
    return [str(state.get("relation")) for state in _states_declared(arguments)]


def _whole_outputs(arguments: Arguments) -> list[str]:
    """Any row of these that `input_where` leaves out of the input is `invented`."""
    return [str(s.get("relation")) for s in _states_declared(arguments) if not s.get("where")]


TYPE = CheckType(
    "seamgate.reconciliation",
    describe=describe,
    plots=_plots,
    coverage=lambda arguments: Coverage.SOME if arguments.get("input_where") else Coverage.ALL,
    outputs=_outputs,
    whole_outputs=_whole_outputs,
    input_argument="input",
    equation=_equation,
)
