"""Tonight against what is served: drift, diff, and what `promote` says of a release."""

import pytest

from harness.cloud_warehouses import ONE_INTEGER
from harness.gate import ids, ledger, outcomes, promote, published, served, source
from harness.warehouses import Table

DRIFT = [{"seamgate.drift": {"name": "steady", "arguments": {"max_drop": "10%", "group_by": "id"}}}]


def night(project, *values, code=0):
    project.load(items=ids(*values))
    project.dbt("build", code=code)


def diff(project, *args, code=0):
    return project.seamgate("diff", "items", "--json", *args, code=code).json


def sizes(found):
    return (found["before"]["rows"], found["after"]["rows"]), (
        found["rows_added"],
        found["rows_removed"],
    )


@pytest.mark.smoke("snowflake", "bigquery")
def test_a_loss_is_held_and_diff_shows_it(project):
    project.model("items", source("items"), config=published(), data_tests=DRIFT)
    night(project, 1, 2, 3)
    assert promote(project) == {"items": "published"}
    night(project, 1, 4, code=1)
    assert promote(project, code=1) == {"items": "check_failed"}
    assert served(project, "items") == [1, 2, 3]
    found = diff(project, "--keys", "id")
    assert sizes(found) == ((3, 2), (1, 2))
    assert [row["values"] for row in found["removed"]] == [{"id": 2}, {"id": 3}]


@pytest.mark.engines("duckdb", "postgres")
def test_each_side_can_be_named_and_a_rollback_is_aimed_and_moves_the_baseline(project):
    project.model("items", source("items"), config=published(), data_tests=DRIFT)
    night(project, 1, 2, 777)
    promote(project)
    night(project, 1, 2, code=1)
    promote(project, code=1)
    told = project.seamgate("explain", "items").text
    assert "777 count(*) 1 0 -100% dropped" in told and "seamgate diff items #" in told
    project.seamgate("override", "--check", "Steady", "--reason", "a refund")
    promote(project)

    night(project, 1, 2, 5)
    assert sizes(diff(project, "--from", "1", "--to", "Quarantine")) == ((3, 2), (0, 1))
    assert "the newest is 2" in diff(project, "--to", "9", code=2)["error"]
    assert "It must be a release's number" in diff(project, "--to", "-1", code=2)["error"]
    hidden = project.seamgate("diff", "items", "--from", "1", "--no-values").text
    assert "items: rows 1 added, 1 removed" in hidden and " 777" not in hidden

    aimed = project.seamgate("rollback", "--dry-run", "--json").json
    [model] = aimed["models"]
    assert (aimed["release"], model["to"], model["rows"], model["replaced_rows"]) == (None, 1, 3, 2)
    assert served(project, "items") == [1, 2]
    assert "give --reason" in project.seamgate("rollback", code=2).text
    assert "3 rows in place of 2" in project.seamgate("rollback", "--reason", "no refund").text
    releases = project.seamgate("history", "--json").json["releases"]
    assert [(row["release"], row["rows"]) for row in releases] == [(1, 3), (2, 2), (3, 3)]

    # It passed against release 2. Against release 1, which is served again, it has lost a row.
    again = project.seamgate("promote", "--json", code=1)
    assert outcomes(again) == {"items": "check_failed"}
    assert [r["why"] for r in again.json["retests"]] == [
        "what is served of items has changed since it ran"
    ]

    assert "777" in str(ledger(project, "measurements", "evidence"))
    project.seamgate("purge", "items", "--reason", "erasure")
    assert {row["evidence"] for row in ledger(project, "measurements")} == {"[]"}
    assert "expired, or was purged" in diff(project, "--from", "2", code=2)["error"]


@pytest.mark.engines("duckdb", "postgres")
def test_a_named_schema_is_compared_with_by_the_target_that_publishes(project):
    config = published(publish=f"{project.schema}_Sales_{'x' * 60}") | {"alias": "Goods"}
    project.configure(vars={"seamgate_targets": ["prod"]}, models={"+materialized": "table"})
    project.model("items", source("items"), config=config, data_tests=DRIFT)
    night(project, 1, 2)
    promote(project)
    night(project, 1, code=1)
    assert "fail" in [result["status"] for result in project.artifact("run_results")["results"]]
    project.dbt("test", "--vars", "seamgate_targets: [other]")


@pytest.mark.engines("duckdb")
def test_a_lasting_override_covers_no_deeper_drop(project):
    test = {"seamgate.drift": {"arguments": {"max_drop": 0}}}
    project.model("items", source("items"), config=published(), data_tests=[test])
    night(project, *range(10))
    promote(project)
    night(project, *range(8), code=1)
    project.seamgate("override", "items", "--reason", "archiving", "--until", "1d")
    night(project, *range(9), code=1)
    assert promote(project) == {"items": "published"}
    night(project, 1, code=1)
    assert promote(project, code=1) == {"items": "check_failed"}


@pytest.mark.engines("duckdb", "postgres")
def test_a_lasting_override_covers_no_group_that_comes_from_nothing(project):
    arguments = {"group_by": "id", "max_drop": 0, "max_rise": "50%"}
    tests = [{"seamgate.drift": {"arguments": arguments}}]
    project.model("items", source("items"), config=published(), data_tests=tests)
    night(project, 1, 1)
    promote(project)
    for rows in ([1], [1, 2], [1, 2, 3]):
        night(project, *rows, code=1)
        assert promote(project, code=1) == {"items": "check_failed"}
        project.seamgate("override", "items", "--reason", "known", "--until", "1d")
        assert promote(project) == {"items": "published"}
        assert served(project, "items") == rows


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize(("accepted", "stores"), [(20, True), (8, False)])
def test_a_lasting_override_covers_no_collapse_after_a_rise_or_of_unknown_size(
    project, accepted, stores
):
    test = {
        "arguments": {"max_drop": "10%", "max_rise": "10%"},
        "config": {"store_failures": stores},
    }
    project.model(
        "items", source("items"), config=published(), data_tests=[{"seamgate.drift": test}]
    )
    night(project, *range(10))
    promote(project)
    night(project, *range(accepted), code=1)
    project.seamgate("override", "items", "--reason", "a sale", "--until", "1d")
    assert promote(project) == {"items": "published"}
    night(project, 1, code=1)
    assert promote(project, code=1) == {"items": "check_failed"}
    assert served(project, "items") == [*range(accepted)]


@pytest.mark.engines("duckdb")
def test_held_rows_stay_held_once_they_have_left_a_moving_filter(project):
    arguments = {"max_rise": 1, "filter": "id = {{ env_var('DAY') }}"}
    tests = [{"seamgate.drift": {"arguments": arguments}}]
    project.model("items", source("items"), config=published("incremental"), data_tests=tests)
    for rows, code, outcome in (
        ([1], 0, "published"),
        ([2, 2], 1, "check_failed"),
        ([3], 0, "carries_held_rows"),
    ):
        project.load(items=ids(*rows))
        project.dbt("build", code=code, env={"DAY": str(rows[0])})
        assert promote(project, code=None) == {"items": outcome}
    assert served(project, "items") == [1]


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize(
    ("changed", "outcome"),
    [
        ({"measures": "sum(cents)"}, "carries_held_rows"),
        ({"measures": ["count(*)", "sum(cents)"]}, "carries_held_rows"),
        ({"max_rise": 200}, "published"),
    ],
)
def test_held_rows_stay_held_if_a_later_pass_left_a_measure_out(project, changed, outcome):
    def declare(columns, **arguments):
        drift = {"arguments": {"measures": "sum(id)", "max_rise": 10} | arguments}
        config = published("incremental") | {"on_schema_change": "append_new_columns"}
        sql = f"select {columns} from ({source('items')})"
        project.model("items", sql, config=config, data_tests=[{"seamgate.drift": drift}])

    declare("id")
    for value, code in ((1, 0), (100, 1)):
        night(project, value, code=code)
        promote(project, code=code)
    declare("id, id as cents", **changed)
    night(project, 2)
    night(project, 3)
    assert promote(project, code=None) == {"items": outcome}
    assert served(project, "items") == ([1, 2, 3, 100] if outcome == "published" else [1])


@pytest.mark.engines("duckdb")
def test_a_drift_that_stores_nothing_cannot_show_that_it_compared_held_rows(project):
    for name, value, code in (("id", 1, 0), ("id", 100, 1), ("cents", 2, 0)):
        drift = {"arguments": {"measures": f"sum({name})", "max_rise": 10}}
        tests = [{"seamgate.drift": drift | {"config": {"store_failures": False}}}]
        config = published("incremental") | {"on_schema_change": "append_new_columns"}
        sql = f"select id{', id as cents' * (name == 'cents')} from ({source('items')})"
        project.model("items", sql, config=config, data_tests=tests)
        night(project, value, code=code)
        told = project.seamgate("promote", code=int(value != 1)).text
    assert "no stored totals show that a later pass has compared them" in told
    assert served(project, "items") == [1]


@pytest.mark.engines("duckdb", "postgres")
def test_explain_says_that_a_retyped_column_keeps_drift_from_what_is_served(project):
    for kind, measure, code in (("varchar", "count(id)", 0), ("integer", "sum(id)", 1)):
        tests = [{"seamgate.drift": {"arguments": {"measures": measure, "max_drop": 0}}}]
        sql = f"select cast(7 as {kind}) as id"
        project.model("items", sql, config=published(), data_tests=tests)
        project.dbt("build", code=code)
        promote(project, code=code)
    assert "it cannot read what is served" in project.seamgate("explain", "items").text
    project.seamgate("override", "items", "--reason", "a number now")
    assert (promote(project), served(project, "items")) == ({"items": "published"}, [7])


def test_a_loss_is_told_unless_a_drift_has_counted_it_and_passed(project):
    drifts = {
        "averaged": {"arguments": {"measures": "count(id) / count(*)", "max_drop": "10%"}},
        "dropped": {"name": "steady", "arguments": {"max_drop": "10%"}},
        "warned": {"name": "soft", "arguments": {"max_drop": 0}, "config": {"severity": "warn"}},
    }
    for name, test in drifts.items():
        project.model(
            name, source("items"), config=published(), data_tests=[{"seamgate.drift": test}]
        )
    night(project, 1, 1, 1, 1)
    promote(project)
    project.sql(f"drop view {project.schema}_published.dropped")
    night(project, 1)
    shrunk = "it has shrunk by 75%, from 4 rows to 1"
    assert {
        m["name"]: m["warnings"] for m in project.seamgate("promote", "--json").json["models"]
    } == {
        "averaged": [shrunk],
        "dropped": ["steady compared nothing, as the stable view was gone", shrunk],
        "warned": ["soft warns, with 1 failure", shrunk],
    }


@pytest.mark.engines("duckdb")
def test_explain_shows_each_of_two_drifts_that_have_no_name(project):
    tests = [
        {"seamgate.drift": {"arguments": {"max_drop": 0, "measures": m}}}
        for m in ("count(*)", "sum(id)")
    ]
    project.model("items", source("items"), config=published(), data_tests=tests)
    night(project, 5, 5)
    promote(project)
    night(project, 5, code=1)
    told = project.seamgate("explain", "items").text
    assert "count(*) 2 1 -50% dropped" in told and "sum(id) 10 5 -50% dropped" in told


def test_a_release_that_shrinks_or_loses_a_column_says_so_and_names_who_reads_it(project):
    def deliver(rows, shape):
        project.load(items=ids(*range(rows)), edge=ids(*range(75 if rows < 99 else 100)))
        project.load(shaped=shape)
        project.dbt("build", code=None)

    names = ("items", "edge", "shaped")
    for name in names:
        project.model(name, source(name), config=published())
    labelled = "select id, 'abc' as label from {{ source('raw', 'items') }}"
    project.model("a_view", labelled, config=published("view"))
    test = {"seamgate.drift": {"arguments": {"max_drop": "80%"}}}
    project.model("allowed", source("items"), config=published(), data_tests=[test])
    test = {"seamgate.drift": {"arguments": {"max_drop": 0}}}
    project.model("strict", source("items"), config=published(), data_tests=[test])
    board = {"name": "board", "type": "dashboard", "owner": {"name": "Ada"}}
    project.write(
        "models/x.yml", {"exposures": [board | {"depends_on": ["ref('shaped')", "ref('strict')"]}]}
    )
    deliver(99, Table("id integer, amount integer, note varchar", [(1, 2, "a")]))
    promote(project)
    deliver(40, Table("id bigint, amount integer, extra integer", [(1, 2, 3)]))

    assert (
        "it is read by board (dashboard, Ada)"
        in (project.seamgate("promote", "--dry-run", code=1).text.partition("held strict")[2])
    )
    done = project.seamgate("promote", "--json", "--summary", "s.md", "--no-values", code=1)
    models = {model["name"]: model for model in done.json["models"]}
    shrunk = ["it has shrunk by 59%, from 99 rows to 40"]
    is_retyped = project.warehouse.name not in ONE_INTEGER
    changed = "column id changes from integer to bigint, " * is_retyped
    changed += "column note is dropped; it is read by board (dashboard, ada)"
    assert {name: [w.lower() for w in model["warnings"]] for name, model in models.items()} == {
        **dict.fromkeys(("items", "a_view"), shrunk),
        **{name: [] for name in ("edge", "allowed", "strict")},
        "shaped": [changed],
    }
    names = [change["name"] for change in models["shaped"]["column_changes"]]
    assert names == ["id"] * is_retyped + ["note"]
    assert [exposure["name"] for exposure in models["strict"]["exposures"]] == ["board"]
    summary = (project.folder / "s.md").read_text().replace("\\", "").lower()
    assert (
        changed in summary and shrunk[0] in summary and "exposures: it is read by board" in summary
    )
    status = project.seamgate("status", "--json", code=1).json["models"]
    rows = {"a_view": 40, "allowed": 40, "edge": 75, "items": 40, "shaped": 1, "strict": 99}
    assert {model["name"]: model["rows"] for model in status} == rows


@pytest.mark.engines("duckdb")
def test_several_models_are_overridden_at_once_or_not_at_all(project):
    project.load(items=ids(1, 1, None))
    for name in "abc":
        tests = [{"unique": {"name": f"{name}_unique"}}, *["not_null"] * (name == "c")]
        columns = [{"name": "id", "data_tests": tests}]
        project.model(name, source("items"), config=published(), columns=columns)
    project.model("sound", "select 1 as id", config=published())
    project.dbt("build", code=1)

    def override(*args, code=0):
        return project.seamgate("override", *args, "--reason", "known", "--json", code=code).json

    assert "nothing to override on sound" in override("a", "sound", code=2)["error"]
    assert "a_unique; b_unique; c_unique" in override("--check", "d_unique", code=2)["error"]
    assert "Name the models" in override(code=2)["error"]
    assert ledger(project, "overrides") == []
    assert [model["name"] for model in override("a", "B", "a")["models"]] == ["a", "b"]
    [accepted] = override("--check", "c_unique")["accepted"]
    assert accepted["message"].startswith("c_unique failed")
    assert promote(project, code=1) == {
        **dict.fromkeys(("a", "b", "sound"), "published"),
        "c": "check_failed",
    }


@pytest.mark.engines("duckdb")
def test_a_unit_test_is_overridden_by_its_name(project):
    project.model("one", "select 1 as id", config=published())
    unit = {"name": "is_two", "model": "one", "given": [], "expect": {"rows": [{"id": 2}]}}
    project.write("models/unit.yml", {"unit_tests": [unit]})
    project.dbt("build", code=1)
    project.dbt("run")
    project.seamgate("override", "--check", "one", "--reason", "known", code=2)
    project.seamgate("override", "--check", "is_two", "--reason", "known")
    assert promote(project) == {"one": "published"}


@pytest.mark.engines("postgres")
def test_rows_under_row_security_reach_neither_evidence_nor_diff(project):
    project.model("items", source("items"), config=published(), data_tests=DRIFT)
    night(project, 1, 424242)
    promote(project)
    secured = published() | {"post_hook": "alter table {{ this }} enable row level security"}
    project.model("items", source("items"), config=secured, data_tests=DRIFT)
    night(project, 1, 535353, 535353, code=1)
    told = [project.seamgate("promote", "--json", code=1), project.seamgate("explain", "items")]
    told += [project.seamgate("diff", "items", "--json")]
    assert sizes(told[-1].json) == ((2, 3), (2, 1))
    told += [project.seamgate("diff", "items", "--keys", "id", code=2)]
    texts = [finished.output for finished in told] + [str(ledger(project, "measurements"))]
    assert [text for text in texts if "424242" in text or "535353" in text] == []
    assert project.warehouse.relations(f"{project.schema}_seamgate_quarantine") == set()
