"""cardinality on worked examples, and with dbt's own config."""

from dataclasses import replace

import pytest

from harness.cases import run_cases
from harness.seams import EPHEMERAL, HUNDRED_THOUSAND, changed, seam
from harness.warehouses import Table

TOTALS = (
    *("failures", "offending_keys", "left_rows", "right_rows", "unmatched_left_rows"),
    *("observed_max_matches", "predicted_rows", "actual_rows"),
)
RIGHT, LEFT, UNMATCHED = "duplicate_right_key", "duplicate_left_key", "unmatched_left_key"
MISMATCH = [("output_mismatch", None, None, None)]
FAN_OUT = ([1, 1, 1, 2], [1, 1, 2])
NULLS = ([1, None], [1, None, None])
PAIR = "k varchar, j varchar"
BOTH = "l.k = r.k and l.j = r.j"
FIRST_ROW = EPHEMERAL + "select k from @l where k = 1"
MANY = (list(range(200)), list(range(200)) * 2)


def hot_key(**arguments):
    """100,000 rows of one key on each side, whose join no engine here could finish."""
    case = seam([1], [1], FIRST_ROW, output="at_most", **arguments)
    return changed(case, {"left": "@hot", "right": "@hot"}, models={"hot": HUNDRED_THOUSAND})


# Each case, its totals and its evidence.
EXAMPLES = {
    "repeated right key": (seam(*FAN_OUT), (5, 1, 4, 3, 0, 2, 7, 7), [(RIGHT, 1, 3, 2)]),
    "repeat without partner": (seam([1], [1, 9, 9]), (2, 1, 1, 3, 0, 2, 1, 1), [(RIGHT, 9, 0, 2)]),
    "only matched repeats": (
        seam([1], [1, 9, 9], duplicates="matched"),
        (0, 0, 1, 3, 0, 1, 1, 1),
        [],
    ),
    "nulls never match": (seam(*NULLS), (0, 0, 2, 3, 1, 1, 2, 2), []),
    "nulls match": (
        seam(*NULLS, on="l.k is not distinct from r.k", null_keys="match"),
        (3, 1, 2, 3, 0, 2, 3, 3),
        [(RIGHT, None, 1, 2)],
    ),
    "a null key is unmatched": (
        seam(*NULLS, unmatched="fail"),
        (1, 1, 2, 3, 1, 1, 2, 2),
        [(UNMATCHED, None, 1, 0)],
    ),
    "parts are not concatenated": (
        seam([("a-", "b")], [("a-", "b"), ("a", "-b")], on=BOTH, columns=PAIR, keys=["k", "j"]),
        (0, 0, 1, 2, 0, 1, 1, 1),
        [],
    ),
    "a loss and a gain cancel": (
        seam([1, 2], [1, 1], join="inner"),
        (4, 2, 2, 2, 1, 2, 2, 2),
        [(RIGHT, 1, 1, 2), (UNMATCHED, 2, 1, 0)],
    ),
    "the model joins on less": (
        seam([("a", "eur")], [("a", "eur"), ("a", "usd")], columns=PAIR, keys=["k", "j"]),
        (1, 0, 1, 2, 0, 1, 1, 2),
        MISMATCH,
    ),
    "history rows are filtered": (
        seam(
            [(1, False), (2, True)],
            [(1, False), (1, True), (2, True)],
            on="l.k = r.k and r.is_current",
            columns="k integer, is_current boolean",
            right_where="is_current",
        ),
        (0, 0, 2, 2, 0, 1, 2, 2),
        [],
    ),
    "both empty": (seam([], []), (0,) * 8, []),
    "both empty, grouped": (seam([], [], relationship="one_to_one"), (0,) * 8, []),
    "empty inputs, rows in the model": (
        seam([], [], EPHEMERAL + "select 1 as k"),
        (1, 0, 0, 0, 0, 0, 0, 1),
        MISMATCH,
    ),
    "repeats on both sides count once": (
        seam(*FAN_OUT, relationship="one_to_one"),
        (5, 1, 4, 3, 0, 2, 7, 7),
        [(RIGHT, 1, 3, 2)],
    ),
    "repeated left key": (
        seam(*FAN_OUT, relationship="one_to_many"),
        (5, 1, 4, 3, 0, 2, 7, 7),
        [(LEFT, 1, 3, 2)],
    ),
    "bounded expansion": (
        seam([1, 2], [1, 1, 2, 2, 2], relationship="many_to_many", max_matches=2),
        (4, 1, 2, 5, 0, 3, 5, 5),
        [("too_many_matches", 2, 1, 3)],
    ),
    "too few rows": (seam([1, 2], [1], FIRST_ROW), (1, 0, 2, 1, 1, 1, 2, 1), MISMATCH),
    "at most": (seam([1, 2], [1], FIRST_ROW, output="at_most"), (0, 0, 2, 1, 1, 1, 2, 1), []),
    "unchecked is still counted": (
        seam([], [], EPHEMERAL + "select 1 as k", output="unchecked"),
        (0, 0, 0, 0, 0, 0, 0, 1),
        [],
    ),
    "expressions, and words in any case": (
        seam(
            ["É'%"],
            ["é'%", "é'%"],
            on="replace(l.k, 'É', 'é') = r.k",
            columns="k varchar",
            keys=None,
            left_keys="replace(k, 'É', 'é')",
            right_keys=['"k"'],
            relationship=" Many_To_One",
            output="AT_MOST",
        ),
        (3, 1, 1, 2, 0, 2, 2, 2),
        [(RIGHT, "é'%", 1, 2)],
    ),
    "ephemeral self-join": (
        changed(
            seam([1, 1], [1, 1]),
            {"left": "@e", "right": "@e"},
            models={"e": EPHEMERAL + "select k from @l"},
        ),
        (4, 1, 2, 2, 0, 2, 4, 4),
        [(RIGHT, 1, 2, 2)],
    ),
    "where filters the model": (
        seam([1, 2], [1], config={"where": "k = 1"}, left_where="k = 1"),
        (0, 0, 1, 1, 0, 1, 1, 1),
        [],
    ),
    "worst first, then by key": (
        seam([3, 3, 2, 1], [1, 1, 2, 2, 3, 3], evidence=2),
        (10, 3, 4, 6, 0, 2, 8, 8),
        [(RIGHT, 3, 2, 2), (RIGHT, 1, 1, 2)],
    ),
    "no evidence": (seam(*FAN_OUT, evidence=0), (5, 1, 4, 3, 0, 2, 7, 7), []),
    "serial keys, with a gap and left keys beyond both ends": (
        seam([0, 1, 3, 3, 5, 6, None], [1, 2, 4, 5, None], unmatched="fail"),
        (5, 4, 7, 5, 5, 1, 7, 7),
        [(UNMATCHED, 3, 2, 0), (UNMATCHED, 0, 1, 0), (UNMATCHED, 6, 1, 0), (UNMATCHED, None, 1, 0)],
    ),
    **{
        f"serial keys at {end}": (
            seam([end, 0], [end], columns="k bigint", unmatched="fail"),
            (1, 1, 2, 1, 1, 1, 2, 2),
            [(UNMATCHED, 0, 1, 0)],
        )
        for end in (-(2**63), 2**63 - 1)
    },
    "a fraction between serial keys": (
        replace(
            seam([], [], unmatched="fail"),
            tables={"l": Table("k decimal(3, 1)", [1, 1.5]), "r": Table("k integer", [1, 2])},
        ),
        (1, 1, 2, 2, 1, 1, 2, 2),
        [(UNMATCHED, 1.5, 1, 0)],
    ),
    "hot key": (
        hot_key(),
        (200_000, 1, 100_000, 100_000, 0, 100_000, 10**10, 1),
        [(RIGHT, 1, 100_000, 100_000)],
    ),
    "hot key, grouped": (
        hot_key(relationship="many_to_many"),
        (0, 0, 100_000, 100_000, 0, 100_000, 10**10, 1),
        [],
    ),
}
# Each case, dbt's status, and how many rows are stored.
CONFIGS = {
    "limit": (seam(*MANY, config={"limit": 10, "error_if": ">100"}), "fail", 10),
    "severity": (seam(*FAN_OUT, config={"severity": "warn"}), "warn", 1),
    "error_if": (seam(*FAN_OUT, config={"error_if": ">5"}), "warn", 1),
    "warn_if": (seam(*FAN_OUT, config={"error_if": ">5", "warn_if": ">5"}), "pass", 1),
    "a share": (seam(*MANY, config={"error_if": "> 3 * max(left_rows)"}), "warn", 100),
    "not stored": (seam(*FAN_OUT, config={"store_failures": False}), "fail", 0),
    "not stored as": (seam(*FAN_OUT, config={"store_failures_as": "ephemeral"}), "fail", 0),
}
BAD_ARGUMENTS = {
    "`relationship` is missing. It must be one of: one_to_one,": {"relationship": None},
    "`relationship` is 'm:1'": {"relationship": "m:1"},
    "`join` is 'outer'. It must be one of: left, inner, right, full": {"join": "outer"},
    "`unmatched` is True": {"unmatched": True},
    "`right` is 'customers'. It must be a ref() or a source()": {"right": "customers"},
    "`keys` is missing": {"keys": None},
    "`keys` is []": {"keys": []},
    "`right_keys` is missing": {"keys": None, "left_keys": "k"},
    "left out when `left_keys` or `right_keys` is given": {"left_keys": "k"},
    "as long as `left_keys`, which has 1": {
        "keys": None,
        "left_keys": "k",
        "right_keys": ["k"] * 2,
    },
    "`max_matches` is 2. It must be left out with many_to_one": {"max_matches": 2},
    "`max_matches` is 0. It must be a whole number of at least 1": {"max_matches": 0},
    "`evidence` is -1": {"evidence": -1},
    "`left_where` is ['a']. It must be an SQL condition": {"left_where": ["a"]},
    "`duplicates` is 'all'. It must be one of: any, matched": {"duplicates": "all"},
    "`null_keys` is 'equal'. It must be one of: never_match, match": {"null_keys": "equal"},
    "`output` is 'same'. It must be one of: exact, at_most, unchecked": {"output": "same"},
    "unknown argument `key`": {"key": "k"},
    "It must be a list, such as [k, j]": {"keys": "k, j"},
}


@pytest.fixture(scope="module")
def outcomes(new_project):
    cases = {name: entry[0] for name, entry in (EXAMPLES | CONFIGS).items()}
    for message, arguments in BAD_ARGUMENTS.items():
        bad = changed(seam([], []), arguments)
        given = {name: value for name, value in bad.arguments.items() if value is not None}
        cases[message] = replace(bad, arguments=given)
    return run_cases(new_project(), cases)


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(outcomes, name):
    _, totals, evidence = EXAMPLES[name]
    outcome = outcomes[name]
    assert (outcome.status, outcome.failures) == ("fail" if totals[0] else "pass", totals[0])
    assert {tuple(row[total] for total in TOTALS) for row in outcome.rows} == {totals}
    assert outcome.evidence("problem", "key_1", "left_count", "right_count") == evidence
    assert len(outcome.rows) == max(len(evidence), 1)


def test_totals_come_before_problem_and_evidence_after(outcomes):
    assert list(outcomes["parts are not concatenated"].rows[0]) == [
        *TOTALS,
        *("duplicate_left_keys", "problem", "key_1", "key_2", "left_count", "right_count"),
    ]


def test_no_evidence_stores_no_key(outcomes):
    assert outcomes["no evidence"].totals("key_1", "left_count") == (None, None)


@pytest.mark.parametrize("name", CONFIGS)
def test_dbt_config(outcomes, name):
    assert (outcomes[name].status, len(outcomes[name].rows)) == CONFIGS[name][1:]


def test_limit_hides_no_failure(outcomes):
    assert outcomes["limit"].failures == 600


@pytest.mark.parametrize("message", BAD_ARGUMENTS)
def test_bad_argument(outcomes, message):
    assert outcomes[message].status == "error"
    assert "Compilation Error in test case_" in outcomes[message].message
    assert "seamgate.cardinality: " in outcomes[message].message
    assert message in outcomes[message].message
