"""reconciliation's results in words, and the declarations that they offer."""

import pytest

from harness.cases import run_cases
from harness.equations import equation
from harness.measurements import measurement
from seamgate.checks.reconciliation import describe

CASES = {
    "sound": equation([1, 1, 2], {"accepted": [1], "pending": [2]}, input_where="k > 0"),
    "cancelling": equation([1, 2], {"accepted": [1], "On hold": [1]}),
    "sampled": equation([1, 2, None], {"accepted": []}, evidence=1),
    "repeats": equation([1, 2], {"accepted": [2], "rejected": [1, 1]}),
}


@pytest.fixture(scope="module")
def findings(new_project):
    outcomes = run_cases(new_project(), CASES)
    return {name: describe(measurement(case, outcomes[name])) for name, case in CASES.items()}


def test_a_pass_shows_the_equation(findings):
    sound = findings["sound"]
    assert sound.declared == (
        "every (k) of @input where k > 0 is in exactly one of: accepted, pending"
    )
    assert sound.measured == ["3 arrivals of 2 identifiers", "2 = 1 accepted + 1 pending"]
    assert (sound.advice, sound.fitting_arguments, sound.fitting_config) == ("", None, {})


def test_errors_that_cancel(findings):
    finding = findings["cancelling"]
    assert finding.measured[1:] == [
        "2 = 1 accepted + 1 On hold",
        "the counts agree, but 1 lost, 1 in several states",
    ]
    assert finding.columns == ["k", "input", "accepted", "On hold", "problem"]
    assert finding.rows == [[1, 1, 1, 1, "in_several_states"], [2, 1, 0, 0, "lost"]]
    assert finding.advice.startswith("Lost identifiers")
    assert finding.advice.endswith("those conditions overlap.")


def test_a_sample_and_unkeyed_rows(findings):
    assert findings["sampled"].measured == [
        "3 arrivals of 2 identifiers",
        "2 != 0 accepted = 0",
        "2 lost (1 kept as evidence)",
        "rows without an identifier: 1 in the input, 0 in outputs",
    ]
    assert "`missing_values`" in findings["sampled"].advice


def test_the_offer_bounds_the_identifiers_and_their_rows(findings):
    bound = "> 1 or coalesce(max(accepted_rows + rejected_rows), 0) > 2"
    assert findings["repeats"].fitting_config == {"warn_if": bound, "error_if": bound}
    assert findings["sampled"].fitting_config == {}
