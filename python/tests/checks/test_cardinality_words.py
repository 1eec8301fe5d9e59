"""cardinality's results in words, and the declarations that they offer."""

import pytest

from harness.cases import run_cases
from harness.measurements import measurement, refitted
from harness.seams import EPHEMERAL, changed, seam
from seamgate.checks.cardinality import describe

FAN_OUT = seam([1, 1, 1, 2], [1, 1, 2])
# Each case, and the threshold that fits it.
FITS = {
    "fan-out": (FAN_OUT, (5, 2)),
    "nothing joins the repeat": (seam([1], [1, 9, 9]), None),
    "the evidence is a sample": (seam([1], [1, 8, 8, 9, 9], evidence=1), (4, 2)),
    "left repeats": (seam([1, 1], [1], relationship="one_to_one"), (3, 1)),
    "unmatched": (seam([1, 2], [1], join="inner"), (1, 1)),
    "grew": (seam([], [], EPHEMERAL + "select 1 as k"), (1, 1)),
    "shrank": (seam([1, 2], [1], EPHEMERAL + "select 1 as k"), (1, 1)),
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


def test_jinja_in_the_declaration_changes_nothing(findings):
    assert findings["jinja"].rows == findings["fan-out"].rows
    assert findings["jinja"].fitting_config == findings["fan-out"].fitting_config


@pytest.mark.parametrize("name", FITS)
def test_the_offer_loosens_no_more_than_it_must(findings, name):
    (case, bounds), finding = FITS[name], findings[name]
    if bounds:
        threshold = "> {} or max(observed_max_matches) > {}".format(*bounds)
        assert (finding.fitting_arguments, finding.fitting_config["error_if"]) == (None, threshold)
    else:
        assert finding.fitting_arguments == case.arguments | {"duplicates": "matched"}


def test_the_offers_pass(project, findings):
    fitted = run_cases(project, {name: refitted(CASES[name], findings[name]) for name in FITS})
    assert {name: outcome.status for name, outcome in fitted.items()} == dict.fromkeys(FITS, "pass")
