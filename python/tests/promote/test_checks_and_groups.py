"""What a test guards, what is published together, and what happens to a check that is deleted."""

import pytest

from harness.gate import UNIQUE_ID, ids, outcomes, promote, published, ref, served, source


def test_any_dbt_test_gates_and_leaves_evidence(project):
    project.model(
        "twice", "select 1 as id union all select 1", config=published(), columns=UNIQUE_ID
    )
    project.model("up", "select 1 as id", config=published())
    project.model("down", ref("up"), config=published())
    project.write("tests/apart.sql", ref("up") + " {{ dbt.intersect() }} " + ref("down"))
    project.model("unrunnable", "select 1 as other", config=published(), columns=UNIQUE_ID)
    project.model("doubled", "select id * 2 as id from {{ ref('up') }}", config=published())
    given = [{"input": "ref('up')", "rows": [{"id": 2}]}]
    unit = {"name": "doubles", "model": "doubled", "given": given, "expect": {"rows": [{"id": 5}]}}
    project.write("models/unit.yml", {"unit_tests": [unit]})
    project.dbt("build", code=1)

    held = project.seamgate("promote", "--json", code=1)
    failed = dict.fromkeys(("twice", "down", "unrunnable", "doubled"), "check_failed")
    assert outcomes(held) == failed | {"up": "published"}
    evidence = {m["name"]: h["evidence"] for m in held.json["models"] for h in m["holds"]}
    assert project.sql(f"select * from {evidence['twice']}") == [(1, 2)]
    assert project.sql(f"select * from {evidence['down']}") == [(1,)]
    assert "error_if: '> 1'" not in project.seamgate("explain", "twice").text

    if project.warehouse.name == "spark":
        return  # dbt-spark errors on every unit test over Thrift, so none can pass.
    for sql, outcome in (("id * 3", "check_failed"), ("id + 3", "published")):
        project.write("models/doubled.sql", f"select {sql} as id from {{{{ ref('up') }}}}")
        project.dbt("run", "-s", "doubled")
        assert promote(project, code=None)["doubled"] == outcome
    assert served(project, "doubled") == [4]


@pytest.mark.engines("duckdb")
def test_a_unit_test_speaks_only_for_the_sql_that_it_ran(project):
    def write(sql, factor, expected):
        project.model(
            "cents", f"select id * {sql} as id from {{{{ ref('up') }}}}", config=published()
        )
        project.write("macros/factor.sql", f"{{% macro factor() %}}{factor}{{% endmacro %}}")
        given = [{"input": "ref('up')", "rows": [{"id": 2}]}]
        unit = {
            "name": "u",
            "model": "cents",
            "given": given,
            "expect": {"rows": [{"id": expected}]},
        }
        project.write("models/unit.yml", {"unit_tests": [unit]})

    project.model("up", "select 1 as id")
    write("{{ factor() }}", 10, 200)
    project.dbt("run")
    project.dbt("test", code=1)
    for mended in [("{{ factor() }}", 100, 200), ("1000", 10, 2000)]:
        write(*mended)
        project.dbt("test")
        assert promote(project, code=1) == {"cents": "check_failed"}
    write("{{ factor() }}", 10, 20)  # It was the test that was wrong.
    project.dbt("test")
    assert promote(project) == {"cents": "published"}
    assert served(project, "cents") == [10]


def test_a_reconciliation_holds_its_outputs_and_what_dbt_built_from_them(project):
    def split(lost):
        project.model(
            "rejected", source("arrivals") + f" where id > {1 + lost}", config=published()
        )

    project.load(arrivals=ids(1, 2, 3))
    arguments = {
        "input": "source('raw', 'arrivals')",
        "keys": "id",
        "outputs": {"accepted": "ref('accepted')", "rejected": "ref('rejected')"},
    }
    test = [{"seamgate.reconciliation": {"arguments": arguments}}]
    project.model(
        "accepted", source("arrivals") + " where id = 1", config=published(), data_tests=test
    )
    project.model("mart", ref("accepted"), config=published())
    split(lost=1)
    assert (
        "OK created sql table model" in project.dbt("build", "-s", "+mart", "rejected", code=1).text
    )
    assert project.sql(f"select id from {project.schema}.mart") == [(1,)]
    assert promote(project, code=1) == {
        "accepted": "check_failed",
        "rejected": "check_failed",
        "mart": "upstream_held",
    }
    text = project.seamgate("explain", "mart").text
    assert "3 != 1 accepted + 1 rejected = 2" in text and "2 1 0 0 lost" in text

    split(lost=0)
    project.dbt("build")
    assert set(promote(project).values()) == {"published"}

    # One state may run empty, as long as the outputs together have not.
    project.load(arrivals=ids(1))
    project.dbt("build")
    assert set(promote(project).values()) == {"published"}
    assert served(project, "rejected") == []


def test_a_group_goes_together_and_empty_output_is_held(project):
    project.load(a=ids(1), b=ids(1), c=ids(1))
    project.model("a", source("a"), config=published(group="Sales"), columns=UNIQUE_ID)
    project.model("b", source("b"), config=published(group="sales"))
    project.model("after_b", "select count(*) as id from {{ ref('b') }}", config=published())
    project.model("alone", source("c"), config=published())
    project.model("may_be_empty", source("c"), config=published(allow_empty=True))
    project.dbt("build")
    assert set(promote(project).values()) == {"published"}

    project.load(a=ids(2, 2), b=ids(2, 3), c=ids())
    project.dbt("build", code=1)
    assert promote(project, code=1) == {
        "a": "check_failed",
        "b": "group_held",
        "after_b": "upstream_held",
        "alone": "empty_output",
        "may_be_empty": "published",
    }
    assert [served(project, name) for name in ("b", "alone", "may_be_empty")] == [[1], [1], []]
    assert "The cause is in a" in project.seamgate("override", "b", "--reason", "x", code=2).text

    project.load(a=ids(), b=ids())
    project.dbt("build")
    held = promote(project, code=1)
    assert (held["a"], held["b"], held["after_b"]) == (
        "empty_output",
        "empty_output",
        "upstream_held",
    )


def test_changing_a_check_is_the_fast_way_back_and_deleting_it_the_slow(project):
    def declare(name, *tests):
        columns = [{"name": "id", "data_tests": list(tests)}]
        project.model(name, "select 1 as id union all select 1", columns=columns)
        project.model(f"from_{name}", ref(name), config=published())

    for name in ("loosened", "lowered", "deleted", "disabled"):
        declare(name, "unique")
    project.dbt("build", code=1)
    assert set(promote(project, code=1).values()) == {"upstream_held"}

    declare("loosened", {"unique": {"config": {"error_if": "> 1"}}})
    declare("lowered", {"unique": {"config": {"severity": "warn"}}})
    declare("deleted")
    declare("disabled", {"unique": {"config": {"enabled": False}}})
    for _ in range(2):
        project.dbt("build")
        second = project.seamgate("promote", "--json", code=1)
        assert outcomes(second) == {
            "from_loosened": "published",
            "from_lowered": "published",
            "from_deleted": "upstream_held",
            "from_disabled": "upstream_held",
        }
    explained = project.seamgate("explain", "from_deleted", "--json").json
    assert [cause["reason"] for cause in explained["causes"]] == ["check_removed"]
    changes = [row["summary"] for row in project.seamgate("history", "--json").json["declarations"]]
    assert sorted(changes) == [
        "unique on deleted.id was removed",
        "unique on disabled.id was removed",
        "unique on loosened.id changed: error_if from != 0 to > 1",
        "unique on lowered.id changed: severity from error to warn",
    ]

    project.seamgate("override", "deleted", "--reason", "ids repeat by design")
    assert promote(project, code=1)["from_deleted"] == "published"
    project.dbt("build", "-s", "deleted+")
    assert promote(project)["from_deleted"] == "published"


def test_a_check_stands_when_the_model_that_it_reads_is_versioned_or_renamed(project):
    def declare(to):
        test = {"relationships": {"arguments": {"to": f"ref('{to}')", "field": "id"}}}
        columns = [{"name": "id", "data_tests": [test]}]
        project.model("fct", source("orders"), config=published(), columns=columns)

    declare("dim")
    project.model("dim", source("customers"))
    project.load(orders=ids(1, 2), customers=ids(1))
    project.dbt("build", code=1)
    assert promote(project, code=1) == {"fct": "check_failed"}

    project.model("dim", source("customers"), versions=[{"v": 1}])
    project.dbt("build", "--no-partial-parse", code=1)
    assert promote(project, code=1) == {"fct": "check_failed"}
    project.load(customers=ids(1, 2))
    project.dbt("build")
    assert promote(project) == {"fct": "published"}
    assert served(project, "fct") == [1, 2]

    declare("people")
    project.model("people", source("customers"))
    project.dbt("build")
    assert promote(project) == {"fct": "published"}
    changes = [row["summary"] for row in project.seamgate("history", "--json").json["declarations"]]
    assert sorted(changes) == [
        "relationships on fct.id (dim) changed: its SQL, or what it reads",
        "relationships on fct.id (dim.v1) changed: to from ref('dim') to ref('people')",
    ]


@pytest.mark.engines("duckdb", "postgres")
def test_a_check_stands_when_its_column_is_spelled_otherwise(project):
    def night(column, *rows):
        columns = [column | {"data_tests": ["unique"]}]
        project.model("fct", source("orders"), config=published(), columns=columns)
        project.load(orders=ids(*rows))
        project.dbt("build", code=None)
        return promote(project, code=None)["fct"]

    assert night({"name": "id"}, 1, 1) == "check_failed"
    assert night({"name": "ID"}, 2, 2) == "check_failed"
    assert night({"name": "id", "quote": True}, 3) == "published"
    assert served(project, "fct") == [3]


def test_a_rule_change_is_a_version_change(project):
    def contract(version, least, description=""):
        rule = {"name": "small", "require": f"id >= {least}", "description": description}
        declared = {"version": version, "keys": ["id"], "rules": [rule]}
        test = {"seamgate.rule_failures": {"config": {"error_if": "> 1"}}}
        project.model(
            "decided",
            "{{ seamgate.decide(source('raw', 'arrivals')) }}",
            config={"meta": {"seamgate_contract": declared}},
            data_tests=[test],
        )

    project.load(arrivals=ids(1, 2, 3))
    project.model(
        "kept", ref("decided") + " where seamgate_decision = 'accepted'", config=published()
    )
    for description in ("", "Reworded."):
        contract(1, least=1, description=description)
        project.dbt("build")
        assert promote(project) == {"kept": "published"}

    contract(1, least=2)
    project.dbt("build")
    assert promote(project, code=1) == {"kept": "upstream_held"}
    assert "rules_changed on decided" in project.seamgate("explain", "kept").text

    contract(2, least=3)
    project.dbt("build", code=1)
    promote(project, code=1)
    assert (
        "came with a new version of the rules: 1 to 2" in project.seamgate("explain", "kept").text
    )

    contract(2, least=2)
    project.dbt("build")
    assert promote(project) == {"kept": "published"}
    assert served(project, "kept") == [2, 3]
    declared = project.seamgate("history", "decided", "--json").json["declarations"]
    assert [row["subject"] for row in declared if row["kind"] == "contract"] == ["1", "2"]
