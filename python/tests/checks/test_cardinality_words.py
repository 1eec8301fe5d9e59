"""cardinality's results in words, and the declarations that they offer."""

import pytest

from harness.cases import run_cases
from harness.measurements import measurement, refitted
from harness.seams import EPHEMERAL, changed, seam
from seamgate.checks.cardinality import describe

FAN_OUT = seam([1, 1, 1, 2], [1, 1, 2])
# Each case, and the changes that make its declaration fit.
FITS = {
    "fan-out": (FAN_OUT, {"relationship": "many_to_many", "max_matches": 2}),
    "nothing joins the repeat": (seam([1], [1, 9, 9]), {"duplicates": "matched"}),
    "the evidence is a sample": (
        seam([1], [1, 8, 8, 9, 9], evidence=1),
        {"relationship": "many_to_many", "max_matches": 2},
    ),
    "left repeats": (seam([1, 1], [1], relationship="one_to_one"), {"relationship": "many_to_one"}),
    "unmatched": (seam([1, 2], [1], join="inner"), {"unmatched": "allow"}),
    "grew": (seam([], [], EPHEMERAL + "select 1 as k"), {"output": "unchecked"}),
    "shrank": (seam([1, 2], [1], EPHEMERAL + "select 1 as k"), {"output": "at_most"}),
}
CASES = {name: case for name, (case, _) in FITS.items()} | {
    "sound": seam([1, 2], [1], keys=None, left_keys="k + 0", right_keys="k", right_where="k > 0"),
    "jinja": changed(FAN_OUT, {"relationship": "{{ var('kind', 'many_to_one') }}"}),
}


@pytest.fixture(scope="module")
def findings(new_project):
    outcomes = run_cases(new_project(), CASES)
    return {name: describe(measurement(case, outcomes[name])) for name, case in CASES.items()}


def test_a_fan_out(findings):
    finding = findings["fan-out"]
    assert finding.declared == "many_to_one: @l left join @r on k"
    assert finding.measured == [
        "1 offending key on 5 rows",
        "4 left rows, 0 unmatched; 3 right rows, at most 2 per key",
        "the join makes 7 rows; the model has 7",
    ]
    assert finding.columns == ["k", "left rows", "right rows", "problem"]
    assert finding.rows == [[1, 3, 2, "duplicate_right_key"]]
    assert finding.advice.startswith("Look up the repeated keys in @r.")


def test_a_pass_has_no_advice(findings):
    finding = findings["sound"]
    assert finding.declared == "many_to_one: @l left join @r where k > 0 on k + 0 = k"
    assert finding.measured[0] == "2 left rows, 1 unmatched; 1 right row, at most 1 per key"
    assert (finding.rows, finding.advice, finding.fitting_arguments) == ((), "", None)


def test_a_model_that_differs_from_its_join(findings):
    grew, shrank = findings["grew"], findings["shrank"]
    assert grew.measured[-1] == "the join makes 0 rows; the model has 1, which is 1 too many"
    assert shrank.measured[-1] == "the join makes 2 rows; the model has 1, which is 1 too few"
    assert grew.advice.startswith("The model has more rows")
    assert shrank.advice.startswith("The model has fewer rows")
    assert grew.rows == shrank.rows == []


def test_nothing_is_offered_where_only_dbt_knows_the_declaration(findings):
    assert findings["jinja"].rows == findings["fan-out"].rows
    assert findings["jinja"].fitting_arguments is None


@pytest.mark.parametrize("name", FITS)
def test_the_offer_loosens_no_more_than_it_must(findings, name):
    case, changes = FITS[name]
    assert findings[name].fitting_arguments == case.arguments | changes


def test_the_offers_pass(project, findings):
    fitted = run_cases(project, {name: refitted(CASES[name], findings[name]) for name in FITS})
    assert {name: outcome.status for name, outcome in fitted.items()} == dict.fromkeys(FITS, "pass")
