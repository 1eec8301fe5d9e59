"""Random equations against plain Python; then the declaration that should fit."""

import random
from collections import Counter

import pytest

from harness.cases import run_cases
from harness.equations import equation
from harness.measurements import measurement, refitted
from seamgate.checks.reconciliation import describe

STATES = ("accepted", "rejected", "pending")
PROBLEMS = ("lost", "invented", "in_several_states", "repeated")


def draw(trial):
    """A sound pipeline, and then a few faults."""
    chance = random.Random(trial)
    states = STATES[: chance.randint(1, 3)]

    def row():
        return chance.choice([None, "na", *"abcdef"]), chance.choice([0, 0, 1, None])

    settings = {
        "keys": chance.choice([["k"], ["k", "j"]]),
        "missing_values": chance.choice([[], ["na"]]),
        "evidence": chance.choice([2, 100]),
    }
    rows = {"input": [row() for _ in range(chance.randint(0, 10))]} | {s: [] for s in states}
    seen = set()
    for arrival in rows["input"]:
        key = identity(arrival, settings)
        if key is None or key not in seen:
            rows[chance.choice(states)].append(arrival)
        seen.add(key)
    for _ in range(chance.choice([0, 1, 1, 2, 6])):
        victim, fault = rows[chance.choice(states)], chance.choice(["add", "drop", "copy", "copy"])
        if fault == "add" or not victim:
            victim.append(row())
        elif fault == "drop":
            victim.pop()
        else:
            chance.choice([victim, rows[chance.choice(states)]]).append(chance.choice(victim))
    return settings, {state: chance.random() < 0.25 for state in states}, rows


def identity(row, settings):
    key = row[: len(settings["keys"])]
    return None if {None, *settings["missing_values"]} & set(key) else key


TRIALS = {trial: draw(trial) for trial in range(40)}


def case(trial):
    """Odd trials read every state from one table, and even ones each from its own."""
    settings, repeats, _ = TRIALS[trial]

    def everyones(*names):
        return [(t, n, *row) for t in TRIALS for n in names for row in TRIALS[t][2].get(n, [])]

    outputs = {
        state: {
            "relation": "@o3" if trial % 2 else f"@o{STATES.index(state)}",
            "where": f"trial = {trial} and state = '{state}'",
            "repeats": by_design,
        }
        for state, by_design in repeats.items()
    }
    tables = {state: everyones(state) for state in STATES} | {"shared": everyones(*STATES)}
    columns = "trial integer, state varchar, k varchar, j integer"
    mine = f"trial = {trial}"
    return equation(
        everyones("input"), tables, columns, outputs=outputs, input_where=mine, **settings
    )


def reference(settings, repeats, rows):
    """The totals, and the offenders as (problem, *key, *counts)."""
    counts = {name: Counter(identity(r, settings) for r in found) for name, found in rows.items()}
    unkeyed = {name: counter.pop(None, 0) for name, counter in counts.items()}
    offenders = []
    for key in sorted(set().union(*counts.values())):
        homes = [state for state in repeats if key in counts[state]]
        broken = {
            "invented": key not in counts["input"],
            "lost": not homes,
            "in_several_states": len(homes) > 1,
            "repeated": any(counts[state][key] > 1 and not repeats[state] for state in homes),
        }
        if problem := next(filter(broken.get, broken), None):
            offenders.append((problem, *key, *(counter[key] for counter in counts.values())))
    offenders.sort(key=lambda row: -sum(row[-len(counts) :]))
    placed = sum(unkeyed[state] for state in repeats)
    totals = {
        "failures": len(offenders) + abs(unkeyed["input"] - placed),
        "arrivals": len(rows["input"]),
        "identifiers": len(counts["input"]),
        "unkeyed_rows": unkeyed["input"],
        "unkeyed_output_rows": placed,
        **{f"{state}_identifiers": len(counts[state]) for state in repeats},
        **{f"{state}_repeats": sum(n > 1 for n in counts[state].values()) for state in repeats},
        **{f"total_{name}": sum(row[0] == name for row in offenders) for name in PROBLEMS},
    }
    return totals, offenders


@pytest.fixture(scope="module")
def cases(engine):
    return {trial: case(trial) for trial in list(TRIALS)[:: 5 if engine == "trino" else 1]}


@pytest.fixture(scope="module")
def outcomes(new_project, cases):
    return run_cases(new_project(), cases)


def test_the_trials_have_every_problem_and_some_have_none():
    found = [reference(*trial) for trial in TRIALS.values()]
    assert {row[0] for _, offenders in found for row in offenders} == set(PROBLEMS)
    assert any(totals["arrivals"] and not totals["failures"] for totals, _ in found)


def test_agrees_with_python(outcomes):
    for trial, outcome in outcomes.items():
        settings, _, rows = TRIALS[trial]
        totals, offenders = reference(*TRIALS[trial])
        assert outcome.failures == totals["failures"], (trial, outcome.message)
        assert all({name: row[name] for name in totals} == totals for row in outcome.rows), trial
        keys = ["key_1", "key_2"][: len(settings["keys"])]
        evidence = outcome.evidence("problem", *keys, *(f"{name}_rows" for name in rows))
        if totals["failures"] and not offenders:
            assert [row[0] for row in evidence] == ["unkeyed_mismatch"], trial
        else:
            assert evidence == offenders[: settings["evidence"]], trial


def test_the_fitting_declaration_passes(project, cases, outcomes):
    findings = {
        trial: describe(measurement(cases[trial], outcome))
        for trial, outcome in outcomes.items()
        if outcome.status == "fail"
    }
    findings = {trial: found for trial, found in findings.items() if found.fitting_config}
    assert len(findings) > 3
    fitted = run_cases(project, {t: refitted(cases[t], found) for t, found in findings.items()})
    assert {trial: outcome.status for trial, outcome in fitted.items()} == dict.fromkeys(
        findings, "pass"
    )
