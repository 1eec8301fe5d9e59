"""`condition` and `unmatched_right`: worked examples, and random seams against plain Python."""

import random
from dataclasses import replace
from itertools import product

import pytest

from harness.cases import run_cases
from harness.measurements import measurement, refitted
from harness.seams import EPHEMERAL, HUNDRED_THOUSAND, changed, seam
from harness.warehouses import Table
from seamgate.checks.cardinality import describe

RANGE = "l.sold_on between r.valid_from and r.valid_to"
SALES = Table("k integer, sold_on date", [(1, f"2024-01-{day:02}") for day in range(1, 21)])


def priced(second_from, on=f"l.k = r.k and {RANGE}", **arguments):
    rows = [(1, "2024-01-01", "2024-01-10"), (1, f"2024-01-{second_from:02}", "2024-01-31")]
    prices = Table("k integer, valid_from date, valid_to date", rows)
    case = seam([], [], on=on, **{"condition": RANGE} | arguments)
    return replace(case, tables={"l": SALES, "r": prices})


def runaway(**arguments):
    case = seam([1], [1], EPHEMERAL + "select 1 as k", output="unchecked", **arguments)
    return changed(case, {"left": "@hot", "right": "@hot"}, models={"hot": HUNDRED_THOUSAND})


CASES = {
    "meeting": priced(11),
    "overlapping": priced(8),
    "range alone": priced(8, on=RANGE, keys=None),
    "as people write": priced(
        8,
        condition="L.\"sold_on\" >= valid_from /* l.no */ and 'l.x' <> '' "
        "and sold_on <= R.valid_to -- end",
    ),
    "gap": priced(13, unmatched="fail"),
    "mistyped": priced(11, condition="l.sold_at >= r.valid_from"),
    "unmatched right": seam([1], [1, 2, 3], unmatched_right="fail"),
    "null keys on both sides": seam([1, None], [1, None, None], unmatched_right="fail"),
    "cross join": seam([1, 2], [7, 8], on="true", keys=None, condition=True),
    "runaway": runaway(condition="l.k <= r.k"),
    "runaway without keys": runaway(condition="l.k <= r.k", keys=None),
    "a limit of one's own": priced(11, max_pairs=39),
    "within that limit": priced(11, max_pairs=40),
}


@pytest.fixture(scope="module")
def outcomes(new_project):
    return run_cases(new_project(), CASES)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("meeting", (0, 20, 20, 1)),
        ("within that limit", (0, 20, 20, 1)),
        *((name, (3, 23, 23, 2)) for name in ("overlapping", "range alone", "as people write")),
        ("gap", (2, 20, 20, 1)),
        ("unmatched right", (2, 1, 1, 1)),
        ("null keys on both sides", (2, 2, 2, 1)),
        ("cross join", (2, 4, 4, 2)),
    ],
)
def test_totals(outcomes, name, expected):
    outcome = outcomes[name]
    assert outcome.status == ("fail" if expected[0] else "pass"), outcome.message
    totals = ("failures", "predicted_rows", "actual_rows", "observed_max_matches")
    assert outcome.totals(*totals) == expected


def test_an_overlap_in_words(outcomes):
    finding = describe(measurement(CASES["overlapping"], outcomes["overlapping"]))
    assert finding.declared == f"many_to_one: @l left join @r on k and {RANGE}"
    assert finding.measured[1] == "20 left rows, 0 unmatched; 2 right rows, at most 2 per left row"
    assert finding.columns == ["k", "sold_on", "left rows", "right rows", "problem"]
    assert [(row[0], row[1].day, *row[2:]) for row in finding.rows] == [
        (1, day, 1, 2, "duplicate_right_key") for day in (8, 9, 10)
    ]
    assert "ranges that overlap" in finding.advice


def test_unmatched_right_rows_in_words(outcomes):
    finding = describe(measurement(CASES["unmatched right"], outcomes["unmatched right"]))
    assert finding.rows == [[key, 0, 1, "unmatched_right_key"] for key in (2, 3)]
    assert "3 right rows, 2 unmatched," in finding.measured[1]
    assert finding.fitting_arguments is None


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mistyped", "`condition` reads the column `sold_at`, which"),
        ("runaway", "on 10,000,000,000 pairs of rows, and the limit is 1,000,000,000."),
        ("runaway without keys", "on 10,000,000,000 pairs of rows"),
        ("a limit of one's own", "on 40 pairs of rows, and the limit is 39."),
    ],
)
def test_refusals(outcomes, name, message):
    assert outcomes[name].status == "error"
    assert message in outcomes[name].message


RELATIONSHIPS = ("many_to_one", "one_to_one", "one_to_many", "many_to_many")
# Every relationship with every join; then more lookups, which have SQL of their own.
SHAPES = [*product(RELATIONSHIPS, ("left", "inner", "right", "full"))]
SHAPES += [*product(["many_to_one"], ("left", "inner"))] * 5


def draw(trial):
    chance = random.Random(trial)
    relationship, join = SHAPES[trial]
    arguments = {
        "relationship": relationship,
        "join": join,
        # PostgreSQL has no full join without an equality.
        "keys": chance.choice(["k", "k", "k" if join == "full" else None]),
        "condition": "l.n between r.n and r.n + 1",
        "unmatched": chance.choice(["allow", "allow", "fail"]),
        "unmatched_right": chance.choice(["allow", "fail" if trial < 16 else "allow"]),
        "max_matches": chance.choice([None, 1]) if relationship.endswith("many") else None,
    }
    left, right = (
        [(chance.choice([1, 1, 2, None]), chance.choice([*range(6), None])) for _ in range(size)]
        for size in (chance.randint(0, 10), chance.randint(0, 5))
    )
    return arguments, left, right


TRIALS = {trial: draw(trial) for trial in range(len(SHAPES))}
LEFT, RIGHT = ([(t, *row) for t in TRIALS for row in TRIALS[t][side]] for side in (1, 2))


def random_case(trial):
    arguments, mine = TRIALS[trial][0], f"trial = {trial}"
    on = arguments["condition"] + (" and l.k = r.k" if arguments["keys"] else "")
    model = f"""{EPHEMERAL} select l.k from (select * from @l where {mine}) as l
        {arguments["join"]} join (select * from @r where {mine}) as r on {on}"""
    built = seam(LEFT, RIGHT, model, columns="trial integer, k integer, n integer", **arguments)
    return changed(built, {"left_where": mine, "right_where": mine})


def reference(arguments, left, right):
    def meet(one, other):
        has_key = not arguments["keys"] or (one[0] is not None and one[0] == other[0])
        return has_key and None not in (one[1], other[1]) and other[1] <= one[1] <= other[1] + 1

    partners = [sum(meet(one, other) for one in left) for other in right]
    met = [
        [n for n, other in zip(partners, right, strict=True) if meet(one, other)] for one in left
    ]
    left_side, right_side = arguments["relationship"].split("_to_")
    bound = 1 if right_side == "one" else arguments["max_matches"] or len(right)
    failures = sum(
        len(found) > bound
        or (left_side == "one" and max(found, default=0) > 1)
        or (arguments["unmatched"] == "fail" and not found)
        for found in met
    )
    failures += partners.count(0) if arguments["unmatched_right"] == "fail" else 0
    return failures, len(left), len(right), met.count([]), max(map(len, met), default=0)


@pytest.mark.engines("duckdb", "postgres")
def test_random_seams_agree_with_python_and_with_the_join(new_project):
    cases = {trial: random_case(trial) for trial in TRIALS}
    found = run_cases(new_project(), cases)
    names = ("failures", "left_rows", "right_rows", "unmatched_left_rows", "observed_max_matches")
    for trial, outcome in found.items():
        assert outcome.status != "error", outcome.message
        assert outcome.totals(*names) == reference(*TRIALS[trial]), TRIALS[trial]
        assert outcome.totals("predicted_rows") == outcome.totals("actual_rows"), TRIALS[trial]

    failing = [t for t in TRIALS if found[t].status == "fail" and TRIALS[t][2]][:4]
    offers = {t: refitted(cases[t], describe(measurement(cases[t], found[t]))) for t in failing}
    assert [outcome.status for outcome in run_cases(new_project(), offers).values()] == ["pass"] * 4
