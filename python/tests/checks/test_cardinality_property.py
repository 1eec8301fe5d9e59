"""Random seams against the real join and plain Python; then the declaration that should fit."""

import random
from collections import Counter
from itertools import product

import pytest

from harness.cases import run_cases
from harness.measurements import measurement, refitted
from harness.seams import EPHEMERAL, changed, seam
from seamgate.checks.cardinality import describe

RELATIONSHIPS = ("many_to_one", "one_to_one", "one_to_many", "many_to_many")
JOINS = ("left", "inner", "right", "full")
# Every relationship with every join; then more lookups, which have SQL of their own.
SHAPES = [*product(RELATIONSHIPS, JOINS)] * 2 + [*product(["many_to_one"], JOINS[:2])] * 8
# Keys that are scattered, and keys that are serial with gaps, which a lookup treats apart.
SCATTERED = [None, -(2**63), -33, -1, 0, 1, 31, 32, 64, 2**63 - 1]
SERIAL = [None, *range(-2, 5)]


def draw(trial):
    chance = random.Random(trial)
    relationship, join = SHAPES[trial]
    arguments = {
        "relationship": relationship,
        "join": join,
        "keys": chance.choice([["k"], ["k"], ["k", "j"]]),
        "duplicates": chance.choice(["any", "matched"]),
        "null_keys": chance.choice(["never_match", "never_match", "match"]),
        "unmatched": chance.choice([None, "allow", "fail"]),
        "max_matches": chance.choice([None, 1, 2]) if relationship.endswith("many") else None,
        "evidence": chance.choice([1, 100]),
    }
    values = chance.sample(chance.choice([SCATTERED, SERIAL]), chance.randint(2, 8))
    left, right = (
        [(chance.choice(values), chance.choice([0, 0, 1, None])) for _ in range(size)]
        for size in (chance.randint(0, 14), chance.randint(0, 8))
    )
    return arguments, left, right


TRIALS = {trial: draw(trial) for trial in range(len(SHAPES))}
LEFT, RIGHT = ([(t, *row) for t in TRIALS for row in TRIALS[t][side]] for side in (1, 2))


def case(trial):
    arguments = TRIALS[trial][0]
    # A null-safe join in the one form that PostgreSQL accepts in a full join.
    equal = "coalesce(l.{0}, 7) = coalesce(r.{0}, 7)"
    equal = equal if arguments["null_keys"] == "match" else "l.{0} = r.{0}"
    on = " and ".join(equal.format(key) for key in arguments["keys"])
    mine = f"trial = {trial}"
    model = f"""{EPHEMERAL} select l.k from (select * from @l where {mine}) as l
        {arguments["join"]} join (select * from @r where {mine}) as r on {on}"""
    built = seam(LEFT, RIGHT, model, columns="trial integer, k bigint, j integer", **arguments)
    return changed(built, {"left_where": mine, "right_where": mine})


def reference(arguments, left, right):
    """The offending keys as (*key, left count, right count), and the unmatched left rows."""
    parts = len(arguments["keys"])
    lefts, rights = (Counter(row[:parts] for row in side) for side in (left, right))
    left_side, right_side = arguments["relationship"].split("_to_")
    bound = 1 if right_side == "one" else arguments["max_matches"] or len(right)
    unmatched = arguments["unmatched"] or ("fail" if arguments["join"] in JOINS[1:3] else "allow")
    offenders, alone = [], 0
    for key in lefts | rights:
        can_match = arguments["null_keys"] == "match" or None not in key
        mine, partners = lefts[key], rights[key] if can_match else 0
        judged = can_match and (arguments["duplicates"] == "any" or (mine and partners))
        repeated = judged and (partners > bound or (left_side == "one" and mine > 1))
        alone += 0 if partners else mine
        if repeated or (unmatched == "fail" and mine and not partners):
            offenders.append((*key, mine, partners))
    offenders.sort(key=lambda row: (-sum(row[-2:]), [(v is None, v) for v in row[:-2]]))
    return offenders, alone


@pytest.fixture(scope="module")
def cases(engine):
    return {trial: case(trial) for trial in list(TRIALS)[:: 5 if engine == "trino" else 1]}


@pytest.fixture(scope="module")
def outcomes(new_project, cases):
    return run_cases(new_project(), cases)


def test_agrees_with_the_real_join_and_with_python(outcomes):
    for trial, outcome in outcomes.items():
        arguments, left, right = TRIALS[trial]
        offenders, alone = reference(arguments, left, right)
        assert outcome.rows, (trial, outcome.message)
        assert outcome.totals("predicted_rows") == outcome.totals("actual_rows"), trial
        is_lookup = arguments["relationship"].endswith("one") and arguments["unmatched"] != "allow"
        no_lookup = len(left) if is_lookup and not right else 0
        assert outcome.failures == max(sum(sum(row[-2:]) for row in offenders), no_lookup), trial
        totals = outcome.totals("offending_keys", "left_rows", "right_rows", "unmatched_left_rows")
        assert totals == (len(offenders), len(left), len(right), alone), trial
        keys = ["key_1", "key_2"][: len(arguments["keys"])]
        evidence = outcome.evidence(*keys, "left_count", "right_count")
        keyless = [(None,) * (len(keys) + 2)] if no_lookup else []
        assert evidence == (offenders[: arguments["evidence"]] or keyless), trial
    assert {outcome.status for outcome in outcomes.values()} == {"pass", "fail"}


def test_the_fitting_declaration_passes(project, cases, outcomes):
    fitted = {
        trial: refitted(cases[trial], describe(measurement(cases[trial], outcome)))
        for trial, outcome in outcomes.items()
        if outcome.status == "fail" and outcome.totals("right_rows") != (0,)
    }
    statuses = {trial: outcome.status for trial, outcome in run_cases(project, fitted).items()}
    assert statuses == dict.fromkeys(fitted, "pass")
