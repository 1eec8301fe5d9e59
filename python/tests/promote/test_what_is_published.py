"""Every kind of model, under every kind of name."""

from harness.gate import UNIQUE_ID, appending, ids, ledger, promote, published, ref, served, source

SNAPSHOT = """
{% snapshot snap %}
{{ config(unique_key='id', strategy='check', check_cols='all', meta={'seamgate_publish': true}) }}
select * from {{ ref('base') }}
{% endsnapshot %}"""
LONG = "a_model_whose_name_goes_on_for_all_of_fifty_five_letters"[:55]


def test_tables_views_incrementals_snapshots_and_seeds(project, engine):
    project.load(base=ids(1, 2, 3))
    project.model("base", source("base"), columns=UNIQUE_ID)
    project.model("as_table", ref("base"), config=published())
    project.model("as_view", ref("as_table"), config=published("view"), columns=UNIQUE_ID)
    project.model("growing", appending(ref("base")), config=published("incremental"))
    if engine == "spark":  # Its parquet tables take no snapshot.
        project.model("snap", ref("base"), config=published())
    else:
        project.write("snapshots/snap.sql", SNAPSHOT)
    project.write("seeds/listed.csv", "id\n7\n")
    project.write("seeds/listed.yml", {"seeds": [{"name": "listed", "config": published()}]})
    names = ("as_table", "as_view", "growing", "snap")

    for rows in ([1, 2, 3], [1, 2, 3, 4]):
        project.load(base=ids(*rows))
        project.dbt("build")
        assert promote(project) == dict.fromkeys((*names, "listed"), "published")
        assert [served(project, name) for name in names] == [rows] * 4
    assert served(project, "listed") == [7]

    project.load(base=ids(9, 9))
    project.dbt("run")
    assert [served(project, name) for name in names] == [[1, 2, 3, 4]] * 4


def test_aliases_versions_schemas_and_long_names(project):
    shared = f"{project.schema}_shared"
    project.configure(vars={"seamgate_targets": ["prod"]})
    project.model("renamed", "select 1 as id", config=published() | {"alias": "by_alias"})
    project.model("apart", "select 2 as id", config=published() | {"schema": "marts"})
    project.model("named", "select 3 as id", config=published(publish=shared))
    project.model("worded", "select 4 as id", config=published(publish="True"))
    project.model("private", "select 0 as id", config=published(publish="false"))
    project.model(f"{LONG}_x", "select 5 as id", config=published())
    project.model(f"{LONG}_y", "select 6 as id", config=published())
    for version in (1, 2):
        project.write(f"models/dim_v{version}.sql", f"select {version}0 as id")
    versions = {"name": "dim", "config": published(), "versions": [{"v": 1}, {"v": 2}]}
    project.write("models/dim.yml", {"models": [versions | {"columns": UNIQUE_ID}]})
    project.dbt("build")

    names = ["renamed", "apart", "named", "worded", f"{LONG}_x", f"{LONG}_y", "dim.v1", "dim.v2"]
    assert promote(project) == dict.fromkeys(names, "published")
    aliases = ["by_alias", "worded", f"{LONG}_x", f"{LONG}_y", "dim_v1", "dim_v2"]
    assert [served(project, alias) for alias in aliases] == [[1], [4], [5], [6], [10], [20]]
    assert project.sql(f"select id from {project.schema}_marts_published.apart") == [(2,)]
    assert project.warehouse.relations(shared) == {
        "named",
        "seamgate_status",
        "seamgate_measurements",
    }
    assert "dim.v2 is not held" in project.seamgate("explain", "dim_v2").text
    assert "could be any of" in project.seamgate("explain", "dim", code=2).text


def test_a_view_must_be_tested_after_its_parents_last_build(project):
    project.load(base=ids(1))
    project.model("base", source("base"), config={"materialized": "incremental"})
    project.model("seen", ref("base"), config=published("view"), columns=UNIQUE_ID)
    project.dbt("build")
    project.dbt("run", "-s", "base")
    assert promote(project) == {"seen": "check_failed"}  # Exit 0: this run did not touch it.
    project.dbt("test", code=1)
    assert promote(project, code=1) == {"seen": "check_failed"}


def test_a_view_that_cannot_be_read_holds_only_itself(project, engine):
    project.model("base", "select '1' as id union all select 'x'")
    number = "to_number(id, '9')" if engine == "spark" else "cast(id as integer)"
    project.model("bad", ref("base").replace("*", f"{number} as id"), config=published("view"))
    project.model("good", "select 1 as id", config=published())
    project.dbt("build")
    assert promote(project, code=1) == {"bad": "build_failed", "good": "published"}


def test_another_owners_table_is_replaced_only_with_adopt(project):
    schema = f"{project.schema}_published"
    project.sql(f"create schema {schema}", f"create table {schema}.items as select 0 as id")
    project.model("items", "select 1 as id", config=published())
    project.dbt("build")
    assert "--adopt" in project.seamgate("promote", code=2).text
    assert (served(project, "items"), ledger(project, "changes")) == ([0], [])

    assert promote(project, "--adopt") == {"items": "published"}
    assert served(project, "items") == [1]
    project.seamgate("rollback", "--reason", "as it was")
    assert served(project, "items") == [0]


def test_status_tells_stale_from_no_longer_published(project):
    project.model("kept", "select 1 as id", config=published(max_age="1 day"))
    project.model("brief", "select 1 as id", config=published(max_age="0.5s"))
    project.dbt("build")
    promote(project)
    models = project.seamgate("status", "--json", code=1).json["models"]
    assert [(m["name"], m["stale"], m["held"]) for m in models] == [
        ("brief", True, False),
        ("kept", False, False),
    ]
    project.model("brief", "select 2 as id")
    project.dbt("build")
    assert promote(project) == {"kept": "published"}
    assert "no longer published" in project.seamgate("status").text
    assert served(project, "brief") == [1]
