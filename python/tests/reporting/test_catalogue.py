"""The seeds say what the code says."""

import csv
import re

import pytest

from harness.project import ROOT
from seamgate.catalogue import REASONS
from seamgate.verdict.holds import Reason

# How the macros spell a problem: the result of a `case`, a named condition, a built-in rule.
PROBLEM = re.compile(
    r"then\s+'(\w+)'" r'|broken\.update\(\s*\{\s*"(\w+)"|"name": "(\w+)", "action": "reject"'
)
FOLDERS = {"rule_failures": "contract"}
STATES = {"calendar", "warming_up", "judged", "accepted", "rejected", "pending"}
CHECKS = sorted(file.stem for file in ROOT.glob("tests/generic/*.sql"))


def seed(name):
    with (ROOT / f"seeds/{name}.csv").open(encoding="utf-8", newline="") as file:
        return [tuple(row) for row in csv.reader(file)][1:]


def test_the_reasons_are_those_of_the_command():
    assert seed("seamgate_hold_reasons") == [(code, *entry) for code, entry in REASONS.items()]
    assert set(REASONS) == set(Reason)


@pytest.mark.parametrize("check", CHECKS)
def test_the_problems_are_those_of_the_macros(check):
    files = ROOT.glob(f"macros/{FOLDERS.get(check, check)}/*.sql")
    spelled = {"".join(m) for file in files for m in PROBLEM.findall(file.read_text("utf-8"))}
    listed = [row[1] for row in seed("seamgate_problems") if row[0] == f"seamgate.{check}"]
    assert sorted(listed) == sorted(spelled - STATES)


def test_every_problem_belongs_to_a_check_and_has_a_meaning_and_a_remedy():
    rows = seed("seamgate_problems")
    assert {row[0] for row in rows} == {f"seamgate.{check}" for check in CHECKS}
    assert [row for row in rows if len(row) != 4 or not all(row)] == []
