"""A result counts for the rows that it saw, whoever writes and whenever."""

import pytest

from verdict.records import check, ephemeral, incremental, source, table, view
from verdict.story import CHANGED, PUBLISHED, SUPERSEDED, UNCHANGED, Story
from verdict.warehouse import ENGINES

GOOD, HELD = {"mart": PUBLISHED}, {"mart": "upstream_held"}
engines = pytest.mark.parametrize("engine", ENGINES)
ways = pytest.mark.parametrize("between", [table, view, ephemeral])


def from_source(between, kind="unique", engine="trino"):
    """`rows` tests a source, or a view that is all but one."""
    parts = [source("raw"), between("stage", "raw"), table("mart", "stage", publish=True)]
    on = "raw" if between is table else "stage"
    return Story(*parts, check("rows", on, type=kind), engine=engine)


@engines
@ways
def test_a_result_counts_in_any_run_while_the_stamp_is_the_same(between, engine):
    story = from_source(between, engine=engine)
    story.dbt("stage rows")
    story.dbt("stage mart" if between is table else "mart")
    assert (story.promote(), story.retested) == (GOOD, [])


@engines
@ways
@pytest.mark.parametrize(("again", "outcome"), [("", GOOD), ("rows:fail", HELD)])
def test_a_stale_test_is_run_again(between, engine, again, outcome):
    story = from_source(between, engine=engine)
    story.dbt("stage rows mart")
    story.promote()
    story.write("+raw")
    story.dbt("stage mart" if between is table else "mart")
    assert (story.promote(again=again), story.retested) == (outcome, ["rows"])


@ways
def test_a_test_that_never_ran_is_not_run(between):
    story = from_source(between)
    story.dbt("stage mart")
    assert (story.promote(), story.retested) == (HELD, [])
    assert [hold.reason for hold in story.ledger.holds].count("not_tested") == 1


@engines
@ways
def test_mending_a_source_does_not_mend_what_read_it(between, engine):
    story = from_source(between, engine=engine)
    story.dbt("stage mart")
    story.dbt("rows:fail")
    story.write("~raw")
    story.dbt("rows")
    assert story.promote() == HELD


@ways
def test_a_source_that_goes_bad_after_the_reading_holds_nothing(between):
    story = from_source(between)
    story.dbt("stage rows mart")
    story.write("+raw")
    story.dbt("rows:fail")
    assert story.promote() == GOOD


@pytest.mark.parametrize("engine", ["postgres", "trino"])
@pytest.mark.parametrize(
    ("write", "kind", "retested"),
    [("+raw", "unique", ["rows"]), ("~raw", "unique", []), ("+raw", "singular", [])],
)
def test_a_source_that_changes_during_the_run(engine, write, kind, retested):
    """Only a test of single rows can speak for rows that it sees among others."""
    story = from_source(table, kind, engine)
    story.dbt(f"rows {write} stage mart")
    assert (story.promote(), story.retested) == (GOOD if retested else HELD, retested)
    if not retested:
        assert story.why("raw").endswith("gone: raw changed during the run that read it")
        assert story.override("raw")
        assert story.promote() == GOOD


@pytest.mark.parametrize(
    ("sql", "outcome"),
    [
        ("select id, lower(name) from (select * from raw) as r where id > 0", GOOD),
        ("select * from a union all select * from b", GOOD),
        ("select distinct id from raw", HELD),
        ("select *, row_number() over (order by id) from raw", HELD),
        ("select * from raw where id in (select max(id) from raw)", HELD),
        ("select * from raw as r left join raw as s using (id)", HELD),
        ("select * from raw limit 5", HELD),
    ],
)
def test_a_source_that_grows_under_a_view(sql, outcome):
    story = from_source(view)
    story.warehouse.definitions["stage"] = sql
    story.dbt("stage rows +raw mart")
    assert story.promote() == outcome


def candidate(engine, kind=table):
    parts = [kind("a", publish=True), check("ta", "a"), table("b", "a", publish=True)]
    return Story(*parts, engine=engine)


@engines
@pytest.mark.parametrize(("again", "outcome"), [("", PUBLISHED), ("ta:fail", "check_failed")])
def test_a_candidate_that_is_written_to_after_its_run(engine, again, outcome):
    story = candidate(engine)
    story.dbt("a ta b")
    story.write("+a")
    assert story.promote(again=again) == {"a": outcome, "b": PUBLISHED}
    assert story.retested == ["ta"]
    assert story.warnings["a"] == ["something other than this target's dbt builds has written to a"]


@engines
@pytest.mark.parametrize("kind", [table, incremental])
def test_a_candidate_that_a_later_hook_writes_to(engine, kind):
    story = candidate(engine, kind)
    story.dbt("a ta b +a", hooks=["b"])
    assert story.promote(again="ta:fail")["a"] == "check_failed"


@pytest.mark.parametrize(
    ("engine", "retested"), [("duckdb", ["ta"]), ("postgres", []), ("trino", [])]
)
def test_a_hook_that_may_write_anywhere_costs_a_test_only_where_the_engine_cannot_tell(
    engine, retested
):
    story = candidate(engine)
    story.dbt("a ta b", hooks=["b"])
    assert (story.promote(), story.retested) == ({"a": PUBLISHED, "b": PUBLISHED}, retested)


@pytest.mark.parametrize("engine", ["postgres", "trino"])
def test_someone_else_writes_to_a_table_in_the_run_that_built_and_read_it(engine):
    story = candidate(engine)
    story.dbt("a ta b +a")
    assert story.promote() == {"a": PUBLISHED, "b": "upstream_held"}
    assert [hold.reason for hold in story.ledger.holds if hold.unique_id == "a"] == [CHANGED]


@engines
def test_a_published_parent_that_is_replaced_from_outside(engine):
    story = candidate(engine)
    story.dbt("a ta b")
    story.promote()
    story.write("~a")
    story.dbt("b")
    assert story.promote(again="ta:fail") == {"a": UNCHANGED, "b": "upstream_held"}


@pytest.mark.parametrize("engine", ["postgres", "trino"])
def test_an_earlier_run_that_writes_over_a_build(engine):
    story = candidate(engine)
    slow = story.begin("a")
    story.dbt("a ta")
    story.play(slow, "a")
    assert story.promote()["a"] == SUPERSEDED
    story.tick(hours=25)
    story.dbt("b")
    assert story.promote() == {"a": "build_failed", "b": "upstream_held"}


@engines
def test_a_run_whose_opening_hook_was_skipped(engine):
    story = candidate(engine)
    story.dbt("a ta b")
    story.dbt("a b", start=False)
    assert story.promote() == {"a": "not_tested", "b": "upstream_held"}


@pytest.mark.parametrize(("first", "outcome"), [("", GOOD), (":fail", HELD)])
def test_a_run_without_stamps_is_tested_again_and_its_failures_stand(first, outcome):
    story = from_source(table)
    story.dbt(f"rows{first} stage mart", stamps=False)
    assert (story.promote(), story.retested) == (outcome, [] if first else ["rows"])
    story.dbt("rows")
    assert story.promote() == (HELD if first else {"mart": UNCHANGED})


def test_increments_without_stamps_are_carried_only_if_they_failed():
    parts = [table("a"), incremental("inc", "a"), table("mart", "inc", publish=True)]
    for night, outcome in (("a ta inc own", GOOD), ("a ta:fail inc own", HELD)):
        story = Story(*parts, check("ta", "a"), check("own", "inc", where="is_new"))
        story.dbt(night, stamps=False)
        story.dbt("a ta inc own mart")
        assert (story.promote(), story.retested) == (outcome, [])


def test_a_seam_that_left_its_model_out_is_run_again():
    parts = [table("a"), table("mart", "a", publish=True)]
    story = Story(*parts, check("seam", "mart", "a", type="seamgate.cardinality"))
    story.dbt("a seam")
    assert story.promote(again="seam:fail") == {"mart": "check_failed"}


def test_a_reset_candidate_is_tested_before_anything_is_built_on_it():
    story = candidate("trino", incremental)
    story.dbt("a ta b")
    story.promote()
    story.reset("a")
    story.dbt("b")
    assert (story.promote(), story.retested) == ({"a": UNCHANGED, "b": PUBLISHED}, ["ta"])


@pytest.mark.parametrize(
    ("engine", "write", "outcome"),
    [("postgres", "~raw", HELD), ("trino", "~raw", HELD), ("postgres", "+raw", GOOD)],
)
@pytest.mark.parametrize("is_first_run", [False, True])
def test_a_source_that_changes_in_a_run_with_no_opening_stamp(engine, write, outcome, is_first_run):
    story = from_source(table, engine=engine)
    if not is_first_run:
        story.dbt("rows")
    story.dbt(f"rows stage mart {write}", start=False)
    assert story.promote() == (HELD if is_first_run else outcome)
    assert outcome == GOOD or story.why("raw").endswith("an on-run-start hook failed")


def test_a_group_is_not_held_for_a_member_whose_test_is_only_stale():
    parts = [table(name, publish=True, group="g") for name in "ab"]
    story = Story(*parts, check("ta", "a"))
    story.dbt("a ta b")
    story.promote()
    story.dbt("ta +a b")
    assert (story.promote(), story.retested) == ({"a": UNCHANGED, "b": PUBLISHED}, ["ta"])


@engines
@pytest.mark.parametrize("kind", [table, incremental])
def test_a_release_of_a_table_that_was_mended_by_hand_settles_nothing_that_read_it(engine, kind):
    story = candidate(engine, kind)
    story.declare(table("other"))
    story.dbt("a b")
    story.dbt("ta:fail")
    story.write("~a")
    assert story.promote() == {"a": PUBLISHED, "b": "upstream_held"}
    story.dbt("other")
    assert story.promote() == {"a": UNCHANGED, "b": "upstream_held"}
