"""Random contracts and deliveries against a reference in plain Python."""

import random
from collections import Counter, defaultdict

import pytest

from contract.contracts import decide, declare, equation, results, rows_of
from harness.warehouses import Table

COLUMNS = "shop integer, code varchar, customer_id integer, amount integer, sent integer"
CUSTOMERS = [1, 2, 2, None]
# Each rule's declaration, the column that it reads, and whether a value there keeps it.
RULES = {
    "negative": ({"require": "amount >= 0"}, "amount", lambda value: value >= 0),
    "large": ({"require": "amount < 7"}, "amount", lambda value: value < 7),
    "unknown": (
        {"exists_in": "customers", "keys": "customer_id"},
        "customer_id",
        CUSTOMERS.__contains__,
    ),
}
SEEDS = range(8)


def random_contract(seed):
    rng = random.Random(seed)
    rules = [
        {"name": name, **RULES[name][0], "action": rng.choice(["reject", "pending", "record"])}
        | {"allow_null": rng.random() < 0.5}
        | ({"applies_when": "sent >= 2"} if rng.random() < 0.3 else {})
        for name in rng.sample(sorted(RULES), rng.randint(2, 3))
    ]
    return {
        "version": seed,
        "keys": rng.choice([["code"], ["shop", "code"]]),
        "values": rng.choice([["amount"], ["amount", "customer_id"]]),
        "missing_values": ["", "N/A"],
        "rules": rules,
    } | ({"on_conflict": "latest", "order_by": "sent"} if seed % 2 else {})


def random_arrivals():
    rng = random.Random(0)
    choices = {"customer_id": [1, 1, 2, 3, None], "amount": [-1, 0, 0, 6, 7, None]}
    choices["sent"] = [1, 2, 3, None]
    arrivals = []
    for number in range(120):
        code = f"c{number}" if number % 12 else rng.choice([None, "", "N/A"])
        row = {"shop": rng.choice([1, 1, 1, 2, None]), "code": code}
        row |= {name: rng.choice(values) for name, values in choices.items()}
        for _ in range(rng.choice([1, 1, 2, 4])):
            arrivals.append(row)
            changed = rng.choice(["sent", "sent", "amount", "customer_id"])
            row = row | {changed: rng.choice(choices[changed])}
    return arrivals


def breaks(rule, row):
    _, column, keeps = RULES[rule["name"]]
    if "applies_when" in rule and row["sent"] is not None and row["sent"] < 2:
        return False
    return not (rule["allow_null"] if row[column] is None else keeps(row[column]))


def reference(arrivals, contract):
    groups = defaultdict(list)
    for number, arrival in enumerate(arrivals):
        row = {k: None if v in contract["missing_values"] else v for k, v in arrival.items()}
        key = tuple(row[name] for name in contract["keys"])
        groups[number if None in key else key].append(row)
    return [decision(group, contract, isinstance(key, tuple)) for key, group in groups.items()]


def decision(group, contract, identified):
    contenders = group
    if "order_by" in contract:
        newest = max((row["sent"] for row in group if row["sent"] is not None), default=None)
        contenders = [row for row in group if row["sent"] == newest]
    names = sorted(group[0], key=lambda name: name not in contract["values"])
    row = min(contenders, key=lambda row: [(row[name] is None, row[name]) for name in names])
    broken = [] if identified else [("missing_identifier", "reject")]
    if any(other[name] != row[name] for other in contenders for name in contract["values"]):
        broken.append(("conflicting_values", "reject"))
    broken += [(rule["name"], rule["action"]) for rule in contract["rules"] if breaks(rule, row)]
    deciding = [("rejected", name) for name, action in broken if action == "reject"]
    deciding += [("pending", name) for name, action in broken if action == "pending"]
    state, reason = deciding[0] if deciding else ("accepted", None)
    reasons = ",".join(name for name, _ in broken) or None
    return (*row.values(), state, reason, reasons, len(group), str(contract["version"]))


@pytest.fixture(scope="module")
def built(new_project, engine):
    """Each contract decides the same arrivals twice, stored in two orders."""
    project = new_project()
    rows = [tuple(row.values()) for row in random_arrivals()]
    project.load(
        arrivals=Table(COLUMNS, rows),
        shuffled=Table(COLUMNS, random.Random(1).sample(rows, len(rows))),
        customers=Table("customer_id integer", CUSTOMERS),
    )
    seeds = SEEDS[:2] if engine == "trino" else SEEDS
    for seed in seeds:
        contract = random_contract(seed)
        balance = equation(f"first_{seed}", "arrivals", contract)
        declare(project, f"first_{seed}", decide("arrivals"), contract, data_tests=[balance])
        declare(project, f"second_{seed}", decide("shuffled"), contract)
    project.dbt("build", code=None)
    found = rows_of(project, [f"{order}_{seed}" for seed in seeds for order in ("first", "second")])
    decided = {name: Counter(tuple(row.values()) for row in rows) for name, rows in found.items()}
    return seeds, decided, results(project)


def test_decisions_agree_with_the_reference(built):
    seeds, decided, _ = built
    for seed in seeds:
        expected = reference(random_arrivals(), random_contract(seed))
        assert decided[f"first_{seed}"] == Counter(expected), f"seed {seed}"


def test_input_order_never_changes_the_output(built):
    seeds, decided, _ = built
    for seed in seeds:
        assert decided[f"first_{seed}"] == decided[f"second_{seed}"], f"seed {seed}"


def test_the_equation_balances(built):
    seeds, decided, ran = built
    for seed in seeds:
        assert ran[f"first_{seed}_balances"]["status"] == "pass", f"seed {seed}"
        arrivals = sum(row[-2] for row in decided[f"first_{seed}"].elements())
        assert arrivals == len(random_arrivals())


def test_the_seeds_reach_every_decision_and_reason():
    rows = [row for seed in SEEDS for row in reference(random_arrivals(), random_contract(seed))]
    assert {row[5] for row in rows} == {"accepted", "rejected", "pending"}
    assert {row[6] for row in rows} == {None, "missing_identifier", "conflicting_values", *RULES}
