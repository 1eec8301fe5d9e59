"""A `where` that is in doubt counts as a window."""

import pytest

from seamgate.project.artifacts.filters import is_steady, may_be_window

STEADY = [
    "dbt_valid_to is null",
    "valid_to = '9999-12-31 00:00:00'",
    "NOT _fivetran_deleted and is_test = 0",
    "lower(status) not in ('void', 'draft') or (amount > 0 and line2 is not null)",
]
MOVING = [
    None,
    "day = current_date",
    "day >= '2025-01-07'",
    "night = 3",
    "at > NOW ()",
    "day = (select day from latest)",
    "day in (select day from latest)",
    "is_recent(day)",
    "day > sysdate - 1",
    "day >= 'yesterday'",
    "at > __3_days_ago__",
    "at > __window_start__",
]


@pytest.mark.parametrize("where", STEADY + MOVING)
def test_which_are_steady(where):
    assert is_steady(where, {"post-hook": [{"sql": "analyze x"}]}) == (where in STEADY)


def test_a_hook_may_reset_a_flag():
    assert not is_steady("is_new", {"pre-hook": [{"sql": "\n\tUPDATE x set is_new = false"}]})


def test_a_tests_own_sql_may_be_a_window_but_not_by_its_config():
    whole = "{{ config(severity=env_var('LEVEL')) }} select * from t where system_id < 0"
    assert not may_be_window(whole)
    for day in ("current_date", "'{{ var(\"day\") }}'", "(select max(day) from t)"):
        assert may_be_window(f"{whole} and day = {day}")
