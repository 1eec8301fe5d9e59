"""reconciliation on worked examples, with dbt's own config, and with wrong arguments."""

from dataclasses import replace

import pytest

from harness.cases import run_cases
from harness.equations import equation
from harness.seams import EPHEMERAL, HUNDRED_THOUSAND, changed
from harness.warehouses import Table

TOTALS = ("failures", "arrivals", "identifiers", "unkeyed_rows")
UNKEYED = [("unkeyed_mismatch", None)]
DECISIONS = "k integer, state varchar"
PAIR = "k varchar, j varchar"
CANCELLING = equation([1, 2], {"accepted": [1], "rejected": [1]})
TWO_VIOLATIONS = equation([1], {"accepted": [], "rejected": [1, 1]})
MANY_LOST = equation(list(range(200)), {"accepted": []})


def in_state(state, relation):
    return {"relation": relation, "where": f"state = '{state}'"}


# Each case; its totals; each state's identifiers; its evidence.
EXAMPLES = {
    "errors that cancel": (
        CANCELLING,
        (2, 2, 2, 0),
        {"accepted": 1, "rejected": 1},
        [("in_several_states", 1), ("lost", 2)],
    ),
    "retries": (
        equation([1, 1, 1, 2], {"accepted": [1], "pending": [2]}),
        (0, 4, 2, 0),
        {"accepted": 1, "pending": 1},
        [],
    ),
    "two violation rows": (TWO_VIOLATIONS, (1, 1, 1, 0), {"rejected": 1}, [("repeated", 1)]),
    "repeats by design": (
        changed(
            TWO_VIOLATIONS,
            {"outputs": {"accepted": "@o0", "rejected": {"relation": "@o1", "repeats": True}}},
        ),
        (0, 1, 1, 0),
        {"accepted": 0, "rejected": 1},
        [],
    ),
    "an unkeyed row is lost": (equation([1, None], {"accepted": [1]}), (1, 2, 1, 1), {}, UNKEYED),
    "unkeyed rows are invented": (
        equation([], {"accepted": [None], "rejected": [None]}),
        (2, 0, 0, 0),
        {"accepted": 0, "rejected": 0},
        UNKEYED,
    ),
    "unkeyed rows balance": (
        equation([None, None], {"accepted": [None], "rejected": [None]}),
        (0, 2, 0, 2),
        {"accepted": 0, "rejected": 0},
        [],
    ),
    "every output is empty": (
        equation([1, 2, 3], {"accepted": [], "rejected": []}),
        (3, 3, 3, 0),
        {"accepted": 0, "rejected": 0},
        [("lost", 1), ("lost", 2), ("lost", 3)],
    ),
    "all empty": (
        equation([], {"accepted": [], "rejected": []}),
        (0, 0, 0, 0),
        {"accepted": 0, "rejected": 0},
        [],
    ),
    "invented": (equation([], {"accepted": [1]}), (1, 0, 0, 0), {"accepted": 1}, [("invented", 1)]),
    "states share a relation, and a NULL is in none": (
        equation(
            [(1, "new"), (2, "new"), (3, "new"), (4, "test")],
            {"decisions": [(1, "yes"), (2, "no"), (3, None)]},
            DECISIONS,
            input_where="state <> 'test'",
            outputs={"accepted": in_state("yes", "@o0"), "rejected": in_state("no", "@o0")},
        ),
        (1, 3, 3, 0),
        {"accepted": 1, "rejected": 1},
        [("lost", 3)],
    ),
    "the input is an output too": (
        equation(
            [(1, "yes"), (2, "no")], {}, DECISIONS, outputs={"accepted": in_state("yes", "@input")}
        ),
        (1, 2, 2, 0),
        {"accepted": 1},
        [("lost", 2)],
    ),
    "an ephemeral output with its own key": (
        changed(
            equation([1, 2], {"accepted": [1]}),
            {"outputs": {"accepted": {"relation": "@e", "keys": "id - 10"}}},
            models={"e": EPHEMERAL + "select k + 10 as id from @o0"},
        ),
        (1, 2, 2, 0),
        {"accepted": 1},
        [("lost", 2)],
    ),
    "parts are not concatenated": (
        equation([("a-", "b")], {"accepted": [("a", "-b")]}, PAIR, keys=["k", '"j"']),
        (2, 1, 1, 0),
        {"accepted": 1},
        [("invented", "a"), ("lost", "a-")],
    ),
    "text that stands for NULL": (
        equation(
            ["", "N/A", "N/A", "it's", "é%{{ x }}"],
            {"rejected": [None, "N/A", "N/A", ""]},
            "k varchar",
            missing_values=["", "N/A", "it's"],
        ),
        (1, 5, 1, 4),
        {"rejected": 0},
        [("lost", "é%{{ x }}")],
    ),
    "a number that stands for NULL": (
        equation([-1], {"rejected": [None]}, missing_values=-1),
        (0, 1, 0, 1),
        {"rejected": 0},
        [],
    ),
    "names as people write them": (
        equation([1, 2, 3, 4], {"On hold": [1], "Réglé": [2], "2nd try": [3], "all": [4]}),
        (0, 4, 4, 0),
        {"on_hold": 1, "réglé": 1, "2nd_try": 1, "all": 1},
        [],
    ),
    "worst first, then by key": (
        equation([1, 2, 3, 3], {"accepted": []}, evidence=2),
        (3, 4, 3, 0),
        {},
        [("lost", 3), ("lost", 1)],
    ),
    "no evidence": (changed(CANCELLING, {"evidence": 0}), (2, 2, 2, 0), {}, []),
    "evidence left blank": (
        equation([1], {"accepted": []}, evidence=None),
        (1, 1, 1, 0),
        {},
        [("lost", 1)],
    ),
    "hot key": (
        changed(
            equation([], {}),
            {"input": "@hot", "outputs": {"accepted": "@hot"}},
            models={"hot": HUNDRED_THOUSAND},
        ),
        (1, 100_000, 1, 0),
        {"accepted": 1},
        [("repeated", 1)],
    ),
}
# Each config, dbt's status and failures, and how many rows are stored.
CONFIGS = {
    "limit": ({"limit": 10, "error_if": ">100"}, ("fail", 200, 10)),
    "severity": ({"severity": "warn"}, ("warn", 200, 100)),
    "a share": ({"error_if": "> 1.0 * max(identifiers)"}, ("warn", 200, 100)),
    "not stored": ({"store_failures": False}, ("fail", 200, 0)),
}
BAD_ARGUMENTS = {
    "`input` is 'orders'. It must be a ref() or a source()": {"input": "orders"},
    "`keys` is missing. It must be a column, an SQL expression, or a list": {"keys": None},
    "`input_where` is 3. It must be an SQL condition": {"input_where": 3},
    "`outputs` is {}. It must be a map from each state's name to its relation": {"outputs": {}},
    "`outputs` is ['orders']. It must be a map": {"outputs": ["orders"]},
    "`outputs.a` is 'orders'. It must be a ref() or a source()": {"outputs": {"a": "orders"}},
    "`outputs.a.relation` is missing": {"outputs": {"a": {"where": "true"}}},
    "unknown `outputs.a` setting `filter`. The known ones are: relation, where, keys, repeats": {
        "outputs": {"a": {"relation": "@o0", "filter": "true"}}
    },
    "`outputs.a.keys` is ['k', 'k']. It must be as long as `keys`, which has 1": {
        "outputs": {"a": {"relation": "@o0", "keys": ["k", "k"]}}
    },
    "`outputs.a.repeats` is 'often'. It must be one of: true, false": {
        "outputs": {"a": {"relation": "@o0", "repeats": "often"}}
    },
    "the state `input` in `outputs` needs another name": {"outputs": {"input": "@o0"}},
    "the state `A` in `outputs` needs another name": {"outputs": {"a": "@o0", "A": "@o1"}},
    "It must have 1 to 50 characters": {"outputs": {"a" * 51: "@o0"}},
    "`missing_values` is [['']]. It must be a text or a list of texts": {"missing_values": [[""]]},
    "`evidence` is 100001. It must be a whole number from 0 to 100000": {"evidence": 100_001},
    "unknown argument `output`. The known ones are: input, keys, outputs": {"output": "@o0"},
}
BAD_CASES = {message: changed(CANCELLING, given) for message, given in BAD_ARGUMENTS.items()} | {
    "`where` is 'k = 1'. It must be left out": changed(CANCELLING, config={"where": "k = 1"}),
    "`outputs` is the relation ": changed(CANCELLING, {"outputs": "@o0"}),
}


@pytest.fixture(scope="module")
def outcomes(new_project):
    cases = {name: entry[0] for name, entry in EXAMPLES.items()}
    cases |= {name: changed(MANY_LOST, config=entry[0]) for name, entry in CONFIGS.items()}
    return run_cases(new_project(), cases | BAD_CASES)


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(outcomes, name):
    _, totals, states, evidence = EXAMPLES[name]
    outcome = outcomes[name]
    verdict = ("fail" if totals[0] else "pass", totals[0])
    assert (outcome.status, outcome.failures) == verdict, outcome.message
    assert {tuple(row[total] for total in TOTALS) for row in outcome.rows} == {totals}
    assert {state: outcome.rows[0][f"{state}_identifiers"] for state in states} == states
    assert outcome.evidence("problem", "key_1") == evidence
    assert len(outcome.rows) == max(len(evidence), 1)


def test_totals_come_before_problem_and_evidence_after(outcomes):
    assert list(outcomes["errors that cancel"].rows[0].items()) == [
        *zip(TOTALS, (2, 2, 2, 0), strict=True),
        *[("accepted_identifiers", 1), ("rejected_identifiers", 1)],
        *[("accepted_repeats", 0), ("rejected_repeats", 0), ("unkeyed_output_rows", 0)],
        *[("total_lost", 1), ("total_invented", 0)],
        *[("total_in_several_states", 1), ("total_repeated", 0)],
        *[("problem", "in_several_states"), ("key_1", 1)],
        *[("input_rows", 1), ("accepted_rows", 1), ("rejected_rows", 1)],
    ]


def test_states_that_share_a_relation_read_it_once(outcomes):
    sql = outcomes["states share a relation, and a NULL is in none"].compiled
    assert sql.count("_raw") == 2


@pytest.mark.parametrize("name", CONFIGS)
def test_dbt_config(outcomes, name):
    outcome = outcomes[name]
    assert (outcome.status, outcome.failures, len(outcome.rows)) == CONFIGS[name][1]


@pytest.mark.parametrize("message", BAD_CASES)
def test_bad_argument(outcomes, message):
    assert outcomes[message].status == "error"
    assert "Compilation Error in test case_" in outcomes[message].message
    assert "seamgate.reconciliation: " in outcomes[message].message
    assert message in outcomes[message].message


@pytest.mark.engines("duckdb")
def test_text_is_read_as_a_number_beside_integers_of_two_widths(project):
    case = equation(["007", "8"], {"accepted": [], "rejected": []}, "k varchar")
    tables = case.tables | {"o0": Table("k integer", [7]), "o1": Table("k bigint", [8])}
    outcome = run_cases(project, {"widths": replace(case, tables=tables)})["widths"]
    assert (outcome.status, outcome.failures) == ("pass", 0)
