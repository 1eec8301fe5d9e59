"""seamgate.cardinality: its result in words and in charts, and what it means for a verdict."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from seamgate.checks.finding import Finding, Measurement, Row, count, thresholds
from seamgate.checks.interface import Arguments, CheckType, Coverage, Tightening
from seamgate.checks.keys import filtered, key_headings, key_names, key_of, worst_first
from seamgate.checks.plots import Plot, bars, column, ratio
from seamgate.counts import amount

_DEFAULTS = {"join": "left", "duplicates": "any", "null_keys": "never_match", "output": "exact"}
_JUDGING = ("relationship", "join", "max_matches", "unmatched", "unmatched_right", "output")
_LONELY = "unmatched_right_rows"
_ADVICE = {
    "duplicate_right_key": (
        "Look up the repeated keys in {right}. If they are history rows, filter them in the model "
        "and in `right_where`; if the key lacks a part, add it to the join and to the keys. "
        "If any key may repeat by design, declare `many_to_many` with `max_matches`."
    ),
    "too_many_matches": "Look up these keys in {right}: they have more rows than `max_matches`.",
    "duplicate_left_key": "Look up the repeated keys in {left}, for a load that ran twice.",
    "unmatched_left_key": (
        "Look for the unmatched keys in {right}: they may be late, or spelled differently."
    ),
    "unmatched_right_key": (
        "Look for the unmatched keys in {left}: it may have lost rows, or spell them differently."
    ),
}
_ADVICE_WITH_CONDITION = {
    "duplicate_right_key": (
        "These left rows each meet several rows of {right}. Look for ranges that overlap, an old "
        "row that was never closed, or a bound that both neighbours include."
    ),
    "duplicate_left_key": "Several rows of {left} meet one right row. Look for a repeated load.",
    "unmatched_left_key": (
        "These left rows meet no row of {right}. Look for a gap between its ranges, or a late row."
    ),
}
_EMPTY = (
    "{right} has no rows, so every lookup finds nothing. Look for a load that failed, or a "
    "`right_where` that matches nothing."
)
_GREW = (
    "The {} has more rows than this join makes. Compare its join condition with the declared "
    "keys, and look for another join or a union in it."
)
_SHRANK = (
    "The {} has fewer rows than this join makes. Look for a filter, an inner join or an "
    "aggregation in it, or for an input that has grown since it was built."
)


def describe(measurement: Measurement) -> Finding:
    arguments, totals = measurement.arguments, measurement.totals
    evidence = worst_first(measurement.evidence, ["left_count", "right_count"])
    declared, measured = _declared(arguments), _measured(arguments, totals, len(evidence))
    if not totals["failures"]:
        return Finding(declared, measured)

    problems = {row["problem"] for row in evidence}
    sides = {side: _side(arguments, side) for side in ("left", "right")}
    texts = _ADVICE | (_ADVICE_WITH_CONDITION if _condition(arguments) else {})
    if _is_key_test(arguments):
        texts["duplicate_right_key"] = _ADVICE["duplicate_left_key"]
    advice = [text.format(**sides) for problem, text in texts.items() if problem in problems]
    if _is_right_empty(arguments, totals):
        advice.insert(0, _EMPTY.format(**sides))
    if gap := _output_gap(arguments, totals):
        advice.append(
            (_GREW if gap > 0 else _SHRANK).format(_output(arguments).removeprefix("the "))
        )
    names = _joined_on(arguments) + _left_operands(arguments)
    headings = key_headings(names, evidence[0]) if evidence else []
    return Finding(
        declared,
        measured,
        columns=[*headings, "left rows", "right rows", "problem"] if evidence else [],
        rows=[[*key_of(r), r["left_count"], r["right_count"], r["problem"]] for r in evidence],
        advice=" ".join(advice),
        **_fitting(arguments, totals, evidence),
    )


def _choice(arguments: Arguments, name: str) -> str:
    if name == "unmatched" and not arguments.get(name):
        return "fail" if _choice(arguments, "join") in ("inner", "right") else "allow"
    return str(arguments.get(name) or _DEFAULTS.get(name)).strip().lower()


def _joined_on(arguments: Arguments) -> list[str]:
    pairs = zip(key_names(arguments, "left_keys"), key_names(arguments, "right_keys"), strict=False)
    return [left if left == right else f"{left} = {right}" for left, right in pairs]


def _side(arguments: Arguments, name: str) -> str:
    side = arguments.get(name)
    return f"the CTE {side.get('cte')}" if isinstance(side, Mapping) else str(side)


def _output(arguments: Arguments) -> str:
    return f"the CTE {arguments['output_cte']}" if arguments.get("output_cte") else "the model"


def _condition(arguments: Arguments) -> str:
    given = arguments.get("condition")
    return str(given).lower() if isinstance(given, bool) else " ".join(str(given or "").split())


def _left_operands(arguments: Arguments) -> list[str]:
    """Evidence shows these after the key."""
    code = re.sub(r"'[^']*'", "", _condition(arguments))
    names = re.findall(r'(?i)(?<![\w.])l\s*\.\s*(?:"([^"]+)"|`([^`]+)`|(\w+))', code)
    return list({"".join(name).lower(): "".join(name) for name in names}.values())


def _is_key_test(arguments: Arguments) -> bool:
    """A relation against itself, which only says that its key does not repeat."""
    pairs = (("left", "right"), ("left_keys", "right_keys"), ("left_where", "right_where"))
    return (
        all(arguments.get(left) == arguments.get(right) for left, right in pairs)
        and _choice(arguments, "relationship").endswith("_to_one")
        and not _condition(arguments)
    )


def _declared(arguments: Arguments) -> str:
    left, right = (
        filtered(_side(arguments, side), arguments.get(f"{side}_where"))
        for side in ("left", "right")
    )
    keys = ", ".join(_joined_on(arguments))
    if _is_key_test(arguments):
        return f"one row for each {keys} in {left}"
    join = f"{left} {_choice(arguments, 'join')} join {right}"
    on = " and ".join(filter(None, (keys, _condition(arguments))))
    words = [f"{_choice(arguments, 'relationship')}: {join} on {on}"]
    limits = ("max_matches", "duplicates", "null_keys", "unmatched", "unmatched_right")
    for name in (*limits, "output", "output_cte"):
        if arguments.get(name):
            words.append(f"{name}: {arguments[name]}")
    return "; ".join(words)


def _measured(arguments: Arguments, totals: Row, shown: int) -> list[str]:
    lines = []
    if keys := count(totals, "offending_keys"):
        rows = count(totals, "failures") - abs(_output_gap(arguments, totals))
        sample = f" ({shown:,} kept as evidence)" if shown < keys else ""
        # Where Jinja gives `output`, the failures may or may not have the model's own gap.
        on_rows = "" if "(" in _choice(arguments, "output") else f" on {amount(rows, 'row')}"
        lines.append(f"{amount(keys, 'offending key')}{on_rows}{sample}")
    lines.append(
        f"{amount(count(totals, 'left_rows'), 'left row')}, "
        f"{count(totals, 'unmatched_left_rows'):,} unmatched; "
        f"{amount(count(totals, 'right_rows'), 'right row')}, "
        + (f"{count(totals, _LONELY):,} unmatched, " if _LONELY in totals else "")
        + f"at most {count(totals, 'observed_max_matches'):,} per "
        + ("left row" if _condition(arguments) else "key")
    )
    if _is_key_test(arguments):
        return [*lines[:-1], amount(count(totals, "left_rows"), "row")]
    predicted = f"the join makes {amount(count(totals, 'predicted_rows'), 'row')}"
    if totals.get("actual_rows") is None:
        return [*lines, f"{predicted}; the model was not built in this run, so not compared"]
    lines.append(f"{predicted}; {_output(arguments)} has {count(totals, 'actual_rows'):,}")
    if gap := _output_gap(arguments, totals):
        lines[-1] += f", which is {abs(gap):,} too {'many' if gap > 0 else 'few'}"
    return lines


def _output_gap(arguments: Arguments, totals: Row) -> int:
    """The rows by which the model breaks `output`: above zero for too many."""
    if totals.get("actual_rows") is None:
        return 0
    gap = count(totals, "actual_rows") - count(totals, "predicted_rows")
    return {"exact": gap, "at_most": max(gap, 0)}.get(_choice(arguments, "output"), 0)


def _fitting(arguments: Arguments, totals: Row, evidence: Sequence[Row]) -> dict[str, Any]:
    """Mostly a threshold: a looser relationship or `unmatched` would let every key offend."""
    if _is_right_empty(arguments, totals):
        return {}
    is_harmless = (
        _choice(arguments, "join") in ("left", "inner")
        and not count(totals, _LONELY)
        and sum(count(row, "right_count") for row in evidence) == totals["failures"]
        and not any(row["left_count"] for row in evidence)
    )
    if is_harmless:
        return {"fitting_arguments": {**arguments, "duplicates": "matched"}}
    widens = f"max(observed_max_matches) > {max(count(totals, 'observed_max_matches'), 1)}"
    return {"fitting_config": thresholds(count(totals, "failures"), widens)}


def _is_right_empty(arguments: Arguments, totals: Row) -> bool:
    return bool(
        totals["left_rows"]
        and not totals["right_rows"]
        and not _choice(arguments, "relationship").endswith("_to_many")  # Jinja may give it.
        and str(arguments.get("unmatched")).strip().lower() != "allow"
    )


def _plots(runs: Sequence[Row]) -> list[Plot]:
    fan_out = {
        "most per key": column(runs, "observed_max_matches"),
        "rows out per row in": ratio(runs, "predicted_rows", "left_rows"),
    }
    return [Plot("Fan-out", fan_out), bars("Unmatched left rows", runs, "unmatched_left_rows")]


def _coverage(arguments: Arguments) -> Coverage:
    """Only an exact count looks at the model's own rows."""
    is_counted = _choice(arguments, "output") == "exact" and not arguments.get("output_cte")
    return Coverage.ALL if is_counted else Coverage.INPUTS


def _extent(arguments: Arguments, totals: Row) -> list[float]:
    """Each way in which it can fail."""
    if not totals:
        return []
    gap, lonely = _output_gap(arguments, totals), count(totals, _LONELY)
    is_needed = _choice(arguments, "unmatched") == "fail"
    unmatched = count(totals, "unmatched_left_rows") if is_needed else 0
    return [
        _excess_matches(arguments, totals),
        max(count(totals, "failures") - unmatched - lonely - abs(gap), 0),  # Of repeated keys.
        unmatched,
        lonely,
        count(totals, "duplicate_left_keys"),
        not count(totals, "right_rows"),
        max(gap, 0),
        max(-gap, 0),
    ]


def _spoils_rows(arguments: Arguments, totals: Row) -> bool:
    """An exact count misses only the unmatched rows that an outer join has kept, with NULLs."""
    is_needed = _choice(arguments, "unmatched") == "fail"
    is_unmatched = is_needed and (not totals or count(totals, "unmatched_left_rows") > 0)
    is_kept = _choice(arguments, "join") in ("left", "full")
    if _coverage(arguments) is Coverage.ALL:
        return is_unmatched and is_kept
    has_jinja = any("(" in str(arguments.get(name)) for name in _JUDGING)
    if is_unmatched or has_jinja or not totals or _is_right_empty(arguments, totals):
        return True
    is_one = _choice(arguments, "relationship").startswith("one_")
    is_short = count(totals, "predicted_rows") < count(totals, "left_rows")
    return bool(
        (is_short and is_kept)  # An inner join built it.
        or (_excess_matches(arguments, totals) and _fans_out(arguments, totals))
        or (is_one and count(totals, "duplicate_left_keys"))
        or (_choice(arguments, "unmatched_right") == "fail" and count(totals, _LONELY))
        or _output_gap(arguments, totals)
    )


def _fans_out(arguments: Arguments, totals: Row) -> bool:
    """A repeated key that no left row has does no harm. A join that keeps right rows repeats it."""
    join = _choice(arguments, "join")
    dropped = count(totals, "unmatched_left_rows") if join == "inner" else 0
    is_one_each = count(totals, "predicted_rows") == count(totals, "left_rows") - dropped
    return not (is_one_each and join in ("left", "inner"))


def _excess_matches(arguments: Arguments, totals: Row) -> int:
    is_to_one = _choice(arguments, "relationship").endswith("_one")
    most = "1" if is_to_one else str(arguments.get("max_matches")).strip()
    return max(count(totals, "observed_max_matches") - int(most), 0) if most.isdecimal() else 0


def _tightening(arguments: Arguments) -> Tightening | None:
    if _choice(arguments, "relationship") != "many_to_many" or arguments.get("max_matches"):
        return None
    return Tightening("relationship: many_to_one", lambda t: t.get("observed_max_matches") == 1)


TYPE = CheckType(
    "seamgate.cardinality",
    describe=describe,
    plots=_plots,
    coverage=_coverage,
    spoils_rows=_spoils_rows,
    extent=_extent,
    skips_stale_output=True,
    outputs=lambda arguments: [str(arguments["for_model"])] if "for_model" in arguments else [],
    tightening=_tightening,
)
