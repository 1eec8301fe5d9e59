"""Checks with a window or several ways to fail, on models that keep rows and under overrides."""

from datetime import date, timedelta

import pytest

from harness.gate import appending, ids, ledger, promote, published, ref, served, source
from harness.warehouses import Table

pytestmark = pytest.mark.engines("duckdb")

DAYS = "id integer, day date, amount integer"


def counted(project, materialized, config=None, **arguments):
    arguments |= {"source_table": "source('raw', 'truth')", "interval_column": "day"}
    sql = appending(source("landed")) if materialized == "incremental" else source("landed")
    tests = [{"seamgate.source_count": {"arguments": arguments, "config": config or {}}}]
    project.model("days", sql, config=published(materialized), data_tests=tests)


def night(project, day, *args):
    project.dbt(
        *(args or ["build"]),
        code=None,
        env={"SEAMGATE_RUN_STARTED_AT": f"2024-03-{day:02}T03:00:00+00:00"},
    )
    return promote(project, code=None)["days"]


def days(*numbers):
    return Table(DAYS, [(n, f"2024-03-{n:02}", 1000) for n in numbers])


def test_a_pass_over_an_earlier_window_clears_nothing(project):
    counted(project, "incremental", lookback=1)
    project.load(truth=days(1, 2), landed=days(1, 2, 2))
    assert night(project, 3) == "check_failed"
    assert night(project, 2) == "carries_held_rows"
    assert "a `lookback` that takes them in" in project.seamgate("explain", "days").text
    project.sql(f"delete from {project.schema}.days where id = 2")
    project.load(landed=days(1, 2))
    assert (night(project, 3), served(project, "days")) == ("published", [1, 2])


@pytest.mark.parametrize(
    "more", [{}, {"settle": "2h", "time_zone": "Asia/Tokyo"}], ids=["plain", "zoned"]
)
@pytest.mark.parametrize("is_mended", [True, False])
def test_a_day_that_has_left_the_lookback_is_compared_again(project, is_mended, more):
    """The source no longer has the first day, so a window that is too wide would fail."""
    counted(project, "incremental", lookback=1, **more)
    project.load(truth=days(1), landed=days(1))
    assert night(project, 2) == "published"
    project.load(truth=days(2), landed=days())
    assert night(project, 3) == "check_failed"
    project.load(truth=days(2, 3, 4), landed=days(*[2] * is_mended, 3))
    project.dbt("build", env={"SEAMGATE_RUN_STARTED_AT": "2024-03-04T03:00:00+00:00"})
    told = project.seamgate("promote", code=int(not is_mended)).text
    assert "days failed it before, so with a `lookback` that takes them in" in told
    assert ("takes them in, it failed, with 1 failure, the oldest at" in told) != is_mended
    measured = ledger(project, "totals", where="measure = 'intervals'")
    assert sorted(row["amount"] for row in measured) == [1, 1, 1, *[2] * is_mended]
    assert served(project, "days") == ([1, 2, 3] if is_mended else [1])
    assert project.seamgate("promote", "--json", "--dry-run", code=None).code == 3


def test_a_day_that_never_landed_is_not_cleared_as_the_source_lets_it_go(project):
    counted(project, "incremental", lookback=1)
    project.load(truth=days(1, 2), landed=days(1))
    assert night(project, 3) == "check_failed"
    project.load(truth=days(3), landed=days(3))
    assert night(project, 4) == "carries_held_rows"
    assert "has nothing for their oldest interval" in project.seamgate("explain", "days").text


def test_a_source_that_is_put_right_is_compared_again_after_a_test(project):
    counted(project, "incremental", lookback=1)
    project.load(truth=days(1, 2, 2), landed=days(1, 2))
    assert night(project, 3) == "check_failed"
    project.load(truth=days(1, 2, 2, 3), landed=days(3))
    assert night(project, 4) == "carries_held_rows"
    project.load(truth=days(1, 2, 3))
    assert (night(project, 4, "test"), served(project, "days")) == ("published", [1, 2, 3])


def test_a_longer_window_does_not_thin_out_a_threshold_that_is_a_share(project):
    share = dict.fromkeys(("warn_if", "error_if"), "> 0.3 * max(source_rows)")
    counted(project, "incremental", share, lookback=1)
    project.load(truth=days(2, 2), landed=days(2))
    assert night(project, 3) == "check_failed"
    project.load(truth=days(2, 2, 3, 3), landed=days(3, 3))
    assert night(project, 4) == "carries_held_rows"


def test_a_band_with_a_where_is_not_cleared_by_the_other_rows(project):
    config = {"severity": "error", "where": "amount = 0"}
    tests = [{"seamgate.volume_band": {"arguments": {"interval_column": "day"}, "config": config}}]
    sql = appending(source("landed"))
    project.model("days", sql, config=published("incremental"), data_tests=tests)
    rows = [(n, date(2024, 1, 2) + timedelta(days=n // 200), n % 10) for n in range(14200)]
    rows = [row for row in rows if row[1:] != (date(2024, 3, 11), 0)]
    project.load(landed=Table(DAYS, rows[:-200]))
    assert night(project, 12) == "check_failed"
    project.load(landed=Table(DAYS, rows[-200:]))
    assert night(project, 13) == "carries_held_rows"


def test_a_band_judges_a_quiet_day_again_once_its_rows_have_come(project):
    band = {"arguments": {"interval_column": "day"}, "config": {"severity": "error"}}
    config, tests = published("incremental"), [{"seamgate.volume_band": band}]
    project.model("days", appending(source("landed")), config=config, data_tests=tests)
    rows = [(n, date(2024, 1, 2) + timedelta(days=n // 50), 1) for n in range(3550)]
    project.load(landed=Table(DAYS, rows[:3451]))
    assert night(project, 12) == "check_failed"
    project.load(landed=Table(DAYS, rows))
    assert (night(project, 13), len(served(project, "days"))) == ("published", 3550)


def test_a_pass_over_one_failed_day_does_not_clear_the_next(project):
    counted(project, "incremental", lookback=1)
    for day, landed in ((3, days(2, 2)), (4, days(2, 2, 3, 3))):
        project.load(truth=days(*range(2, day)), landed=landed)
        assert "check_failed" in night(project, day)
    project.sql(f"delete from {project.schema}.days where id = 2")
    project.sql(f"insert into {project.schema}.days values (2, '2024-03-02', 1000)")
    assert night(project, 3) == "carries_held_rows"


@pytest.mark.parametrize("window", [{"lookback": 4}, {}], ids=["lookback", "all"])
def test_a_backfill_of_one_failed_day_does_not_clear_a_later_one(project, window):
    def backfill(day):
        return night(project, 9, "build", "--vars", f"{{until: '2024-03-{day:02}'}}")

    counted(project, "incremental", as_of="{{ var('until', '2024-03-05') }}", **window)
    project.load(truth=days(1, 2, 3, 4), landed=days(1, 3))
    assert backfill(5) == "check_failed"
    project.sql(f"insert into {project.schema}.days values (2, '2024-03-02', 1000)")
    assert backfill(3) == backfill(4) == "carries_held_rows"
    project.load(landed=days(1, 2, 3, 4))
    assert (backfill(5), served(project, "days")) == ("published", [1, 2, 3, 4])


def test_a_backfill_does_not_clear_the_untested_rows_of_a_later_day(project):
    counted(project, "incremental", lookback=2)
    project.load(truth=days(1, 2, 3), landed=days(1, 2, 3))
    assert night(project, 4) == "published"
    project.load(truth=days(1, 2, 3, 4), landed=days(1, 2, 3, 4, 4))
    assert [night(project, 5, "run"), night(project, 3)] == ["not_tested", "carries_held_rows"]
    assert served(project, "days") == [1, 2, 3]


def test_a_longer_settle_clears_a_day_that_was_only_late(project):
    counted(project, "incremental", lookback=1)
    project.load(truth=days(1, 2), landed=days(1))
    assert night(project, 3) == "check_failed"
    counted(project, "incremental", lookback=1, settle="1d")
    assert (night(project, 3), served(project, "days")) == ("published", [1])
    assert night(project, 4) == "check_failed"


@pytest.mark.parametrize(
    ("lookback", "twice", "outcome"),
    [(1, [3], "carries_held_rows"), (1, [], "published"), (2, [], "published")],
)
def test_untested_rows_need_a_window_that_begins_where_the_last_ended(
    project, lookback, twice, outcome
):
    """Only the third day is in no night's window."""
    counted(project, "incremental", lookback=lookback, settle="1d")
    found = []
    for day, command in ((4, "build"), (5, "run"), (6, "build")):
        project.load(truth=days(*range(1, day)), landed=days(*range(1, day), *twice))
        found.append(night(project, day, command))
    assert found == ["published", "not_tested", outcome]


@pytest.mark.parametrize(("lookback", "has_passed"), [(1, True), (1, False), (2, True)])
def test_a_check_that_is_edited_before_any_promotion_still_has_to_reach_what_it_failed_on(
    project, lookback, has_passed
):
    """The row that repeats is in the oldest day of the window."""
    counted(project, "incremental", lookback=lookback)
    project.load(truth=days(1, 2), landed=days(1, 2))
    if has_passed:
        assert night(project, 3) == "published"
    rows = [*days(1, 2, 3).rows, (4, f"2024-03-0{4 - lookback}", 1000)]
    project.load(truth=days(1, 2, 3), landed=Table(DAYS, rows))
    project.dbt("build", code=1, env={"SEAMGATE_RUN_STARTED_AT": "2024-03-04T03:00:00+00:00"})
    counted(project, "incremental", lookback=lookback, sums="amount")
    project.load(truth=days(1, 2, 3, 4), landed=Table(DAYS, [*rows, (5, "2024-03-04", 1000)]))
    assert night(project, 5) == "carries_held_rows"
    assert not has_passed or served(project, "days") == [1, 2]


def test_an_override_of_a_missing_day_covers_no_wrong_sum(project):
    counted(project, "table", sums="amount")
    project.load(truth=days(1, 2), landed=days(1))
    assert night(project, 3) == "check_failed"
    project.seamgate("override", "days", "--reason", "late", "--until", "1d")
    assert night(project, 3) == "published"
    project.load(landed=Table(DAYS, [*days(1).rows, (2, "2024-03-02", 100_000)]))
    assert (night(project, 3), served(project, "days")) == ("check_failed", [1])


def test_an_override_of_a_missing_day_covers_no_wrong_sum_beside_it(project):
    counted(project, "table", sums="amount")
    project.load(truth=days(1, 2, 2), landed=days(1))
    assert night(project, 3) == "check_failed"
    project.seamgate("override", "days", "--reason", "late", "--until", "1d")
    assert night(project, 3) == "published"
    project.load(truth=days(1, 2), landed=Table(DAYS, [(1, "2024-03-01", 100_000)]))
    assert (night(project, 3), served(project, "days", "amount")) == ("check_failed", [1000])


def test_an_override_of_a_small_gap_in_a_sum_covers_no_wider_one(project):
    counted(project, "table", sums="amount")
    found = []
    for amount in (1010, 1005, 100_000):
        project.load(truth=days(1), landed=Table(DAYS, [(1, "2024-03-01", amount)]))
        found.append(night(project, 2))
        if amount == 1010:
            project.seamgate("override", "days", "--reason", "rounding", "--until", "1d")
    assert found == ["check_failed", "published", "check_failed"]
    assert served(project, "days", "amount") == [1005]


@pytest.mark.parametrize(
    "weeks", [[(30,), (29,), (0,)], [(30, 10), (29, 10), (20, 1)]], ids=["one", "two"]
)
def test_an_override_of_a_busy_week_covers_no_quiet_one(project, weeks):
    band = {
        "arguments": {"interval_column": "day", "interval": "week", "lookback": len(weeks[0])},
        "config": {"severity": "error"},
    }
    project.model(
        "days", source("landed"), config=published(), data_tests=[{"seamgate.volume_band": band}]
    )
    found = []
    for newest in weeks:
        counts = enumerate([*newest, *[10] * 12])
        rows = [(0, date(2024, 3, 4) - timedelta(weeks=n), 1) for n, k in counts for _ in range(k)]
        project.load(landed=Table(DAYS, rows))
        found.append(night(project, 12))
        if newest == weeks[0]:
            project.seamgate("override", "days", "--reason", "a sale", "--until", "1d")
    assert found == ["check_failed", "published", "check_failed"]


@pytest.mark.parametrize("materialized", ["table", "incremental"])
def test_a_band_that_is_given_a_calendar_is_still_the_same_check(project, materialized):
    def declare(**arguments):
        band = {"arguments": {"interval_column": "day"} | arguments}
        tests = [{"seamgate.volume_band": band | {"config": {"severity": "error"}}}]
        sql = appending(source("landed"))
        project.model("days", sql, config=published(materialized), data_tests=tests)

    usual = [(n, date(2024, 3, 10) - timedelta(days=n // 10), 1) for n in range(600)]
    sale = [(n, date(2024, 3, 11), 1) for n in range(600, 700)]
    project.load(landed=Table(DAYS, usual + sale), sales=Table("date date", ["2024-03-11"]))
    declare()
    assert night(project, 12) == "check_failed"
    declare(calendar="source('raw', 'sales')")
    assert (night(project, 12), served(project, "days")) == ("published", [*range(700)])
    told = [row["summary"] for row in ledger(project, "declarations") if row["summary"]]
    assert told == [
        "seamgate.volume_band on days changed: calendar from its default to source('raw', 'sales')"
    ]


def reconciled(outputs, **arguments):
    arguments |= {"input": "source('raw', 'landed')", "keys": "id", "outputs": outputs}
    return [{"seamgate.reconciliation": {"arguments": arguments}}]


@pytest.mark.parametrize(
    ("output", "outcome"),
    [({}, "published"), ({"where": "amount > 0"}, "carries_held_rows")],
    ids=["whole", "filtered"],
)
def test_a_reconciliation_of_some_input_clears_an_output_that_it_reads_whole(
    project, output, outcome
):
    tests = reconciled({"kept": {"relation": "ref('days')"} | output}, input_where="id <> 9")
    sql = source("landed") + " where id not in (9, {{ var('lost', 9) }})"
    config = published("incremental") | {"unique_key": "id"}
    project.model("days", sql, config=config, data_tests=tests)
    project.load(landed=days(1, 2, 9))
    assert night(project, 3, "build", "--vars", "lost: 2") == "check_failed"
    assert night(project, 3) == outcome
    assert outcome != "published" or served(project, "days") == [1, 2]


@pytest.mark.parametrize("fault", ["skipped", "failed"])
def test_a_reconciliation_does_not_hold_its_input_for_being_one_of_its_states(project, fault):
    left_out = {"relation": "source('raw', 'landed')", "where": "id = 9"}
    tests = reconciled({"paid": "ref('paid')", "cancelled": left_out})
    config = published("incremental") | {"unique_key": "id"}
    columns = [{"name": "amount", "data_tests": ["not_null"]}]
    project.model("days", source("landed"), config=config, columns=columns)
    sql = ref("days") + " where id not in (9, {{ var('lost', 9) }})"
    project.model("paid", sql, config=published(), data_tests=tests)
    amount, lost = (None, 9) if fault == "skipped" else (1, 1)
    project.load(landed=Table(DAYS, [(1, None, amount), (9, None, 1)]))
    project.dbt("build", "--vars", f"lost: {lost}", code=1)
    assert (
        promote(project, code=1)
        == {
            "skipped": {"days": "check_failed", "paid": "upstream_held"},
            "failed": {"days": "published", "paid": "check_failed"},
        }[fault]
    )
    project.load(landed=days(1, 2, 9))
    assert night(project, 3) == "published"
    assert (served(project, "days"), served(project, "paid")) == ([1, 2, 9], [1, 2])


def joined(project, materialized, is_merged=False):
    """One that is merged also writes its first row anew in each build."""
    sides = {"left": "source('raw', 'facts')", "right": "source('raw', 'dims')"}
    seam = sides | {"keys": "id", "relationship": "many_to_one", "unmatched": "fail"}
    tables = f"({source('facts')}) as facts left join ({source('dims')}) as dims using (id)"
    join = f"select id, dims.id as dim, '{{{{ invocation_id }}}}' as run from {tables}"
    sql = appending(f"select * from ({join})") if materialized == "incremental" else join
    project.model(
        "days",
        sql + "{{ ' or id = 1' if is_incremental() }}" * is_merged,
        config=published(materialized) | ({"unique_key": "id"} if is_merged else {}),
        data_tests=[{"seamgate.cardinality": {"arguments": seam}}],
    )


def test_an_override_of_unmatched_rows_covers_no_fan_out(project):
    joined(project, "table")
    project.load(facts=ids(1, 2, 3, 4, 5), dims=ids(1))
    assert night(project, 1) == "check_failed"
    project.seamgate("override", "days", "--reason", "late", "--until", "1d")
    project.load(dims=ids(1, 2))
    assert night(project, 1) == "published"
    project.load(dims=ids(1, 2, 3, 4, 5, 5))
    assert (night(project, 1), served(project, "days")) == ("check_failed", [1, 2, 3, 4, 5])


def test_an_override_of_one_repeated_key_covers_no_more_of_them(project):
    joined(project, "table")
    project.load(facts=ids(*range(9)), dims=ids(1, 1))
    assert night(project, 1) == "check_failed"
    project.seamgate("override", "days", "--reason", "late", "--until", "1d")
    assert night(project, 1) == "published"
    project.load(dims=ids(*range(9), 1, 2))
    assert (night(project, 1), len(served(project, "days"))) == ("check_failed", 10)


def test_rows_that_found_no_partner_stay_held_if_the_next_build_finds_that_out(project):
    joined(project, "incremental")
    project.load(facts=ids(1), dims=ids(1))
    assert night(project, 1) == "published"
    project.load(facts=ids(1, 2))
    assert [night(project, 1, "run"), night(project, 1)] == ["not_tested", "check_failed"]
    project.load(facts=ids(1, 2, 3), dims=ids(1, 2, 3))
    assert (night(project, 1), served(project, "days", "dim")) == ("carries_held_rows", [1])


@pytest.mark.parametrize("is_merged", [False, True])
def test_rows_that_found_no_partner_stay_held_until_they_are_taken_out(project, is_merged):
    joined(project, "incremental", is_merged)
    project.load(facts=ids(1), dims=ids(1))
    assert night(project, 1) == "published"
    project.load(facts=ids(1, 2), dims=ids(1))
    assert night(project, 1) == "check_failed"
    project.load(facts=ids(1, 2, 3), dims=ids(1, 2, 3))
    assert (night(project, 1), served(project, "days", "dim")) == ("carries_held_rows", [1])
    project.seamgate("reset-candidate", "days", "--reason", "a late lookup")
    assert (night(project, 1), served(project, "days", "dim")) == ("published", [1, 2, 3])


def test_a_lookup_that_fails_on_a_night_with_no_new_rows_leaves_nothing_behind(project):
    joined(project, "incremental")
    found = []
    for facts, dims in (([1, 2], [1, 2]), ([1, 2], [1]), ([1, 2, 3], [1, 2, 3])):
        project.load(facts=ids(*facts), dims=ids(*dims))
        found.append(night(project, 1))
    assert found == ["published", "check_failed", "published"]
    assert served(project, "days", "dim") == [1, 2, 3]
