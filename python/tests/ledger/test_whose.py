"""One ledger with several projects and tenants, and one published schema with several ledgers."""

import pytest

from harness.gate import (
    UNIQUE_ID,
    hanging,
    ids,
    kill_dbt,
    ledger,
    outcomes,
    promote,
    published,
    ref,
    served,
)
from harness.project import Project

REASON = ("--reason", "wrong")
TENANT = "select * from {{ source('raw', var('tenant')) }}"


def night(project, *given, code=0):
    project.dbt("build", *given, code=None)
    return promote(project, *given, code=code)


def status(project, *given, code=0):
    models = project.seamgate("status", "--json", *given, code=code).json["models"]
    return [(m["view"], "retired" if m["retired"] else m["held"]) for m in models]


def of(tenant):
    return ("--vars", f"tenant: {tenant}")


class Tenants:
    """`items`, built for a or b. `place` is the config that tells them apart."""

    def __init__(self, project, place, **variables):
        self.project, self.place = project, place
        project.configure(vars={"seamgate_targets": "prod", **variables})
        project.load(a=ids(0), b=ids(0))
        self.declare(UNIQUE_ID)

    def declare(self, columns):
        config = published() | self.place
        self.project.model("items", TENANT, config=config, columns=columns)

    def night(self, tenant, *rows, code=0):
        self.project.load(**{tenant: ids(*rows)})
        return night(self.project, *of(tenant), code=code)["items"]

    def view(self, tenant):
        schema = self.project.schema
        if "alias" in self.place:
            return f"{schema}_published.{tenant}_items"
        return f"{schema}_{tenant}_published.items"

    def served(self):
        views = map(self.view, "ab")
        return [[n for (n,) in self.project.sql(f"select id from {v} order by 1")] for v in views]


def places(project):
    return {
        "schema": {"schema": "{{ var('tenant') }}"},
        "alias": {"alias": "{{ var('tenant') }}_items"},
        "name": published(publish=f"{project.schema}_{{{{ var('tenant') }}}}_published"),
    }


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("place", ["schema", "alias", "name"])
def test_a_tenant_rolls_back_to_its_own_rows_and_keeps_its_own_releases(project, place):
    tenants = Tenants(project, places(project)[place], seamgate_keep_releases=2)
    for tenant, row in (("a", 1), ("b", 2), ("a", 3), ("b", 4), ("a", 5)):
        assert tenants.night(tenant, row) == "published"
    assert status(project) == [(tenants.view("a"), False), (tenants.view("b"), False)]
    assert "pass the --vars" in project.seamgate("rollback", "items", *REASON, code=2).text

    project.seamgate("rollback", *of("b"), *REASON)
    assert tenants.served() == [[5], [2]]
    history = project.seamgate("history", "items", "--json", *of("b")).json["releases"]
    assert [(row["release"], row["origin"]) for row in history] == [(2, 2), (4, 4), (6, 2)]
    shown = f"select view_name, release from {tenants.view('b').split('.')[0]}.seamgate_status"
    assert max(project.sql(shown)) == (tenants.view("b").split(".")[1], 6)
    assert "promoted already" in project.seamgate("promote", *of("a"), code=3).text
    assert project.seamgate("explain", "items", "--json").json["holds"] == []


@pytest.mark.engines("duckdb")
def test_promote_is_about_the_tenant_that_it_is_given_whoever_ran_last(project):
    tenants = Tenants(project, places(project)["schema"])
    for tenant, row in (("a", 1), ("b", 2)):
        tenants.night(tenant, row)
    for tenant, row in (("a", 3), ("b", 4)):
        project.load(**{tenant: ids(row)})
        project.dbt("build", *of(tenant))
    assert promote(project, *of("a")) == {"items": "published"}
    assert tenants.served() == [[3], [2]]
    assert promote(project, *of("b")) == {"items": "published"}
    assert tenants.served() == [[3], [4]]


@pytest.mark.engines("duckdb", "postgres")
def test_no_hold_or_override_passes_between_tenants(project):
    tenants = Tenants(project, places(project)["schema"], seamgate_reporting=True)
    assert tenants.night("a", 1) == "published"
    assert tenants.night("b") == "published", "nothing of b's is served yet"
    assert tenants.night("a", code=1) == "empty_output"

    assert tenants.night("a", 1, 1, code=1) == "check_failed"
    project.seamgate("override", "items", "--until", "1d", *REASON)
    assert promote(project, *of("a")) == {"items": "published"}
    assert tenants.night("b", 2, 2, code=1) == "check_failed"
    assert tenants.night("a", 3, 3) == "published"
    assert status(project, code=1) == [(tenants.view("a"), False), (tenants.view("b"), True)]
    assert status(project, *of("a")) == [(tenants.view("a"), False)]
    assert project.seamgate("explain", "items", "--json", *of("b")).json["held"] is True
    still_open = f"select reason from {project.schema}_seamgate_reporting.seamgate_holds"
    assert project.sql(f"{still_open} where is_open") == [("check_failed",)]

    tenants.declare([])
    assert tenants.night("a", 4) == "published"
    assert tenants.night("b", 5, 5, code=1) == "check_removed"
    assert tenants.served() == [[4], []]


def neighbour(project, name):
    """Another project with the same target."""
    folder = project.folder / f"../{project.folder.name}_{name}"
    other = Project(folder.resolve(), project.warehouse)
    other.configure(name=name, models={name: {"+materialized": "table"}})
    return other


def install(project, alias):
    """The package `common`, whose one model has the same unique id in every project."""
    package = project.package("common")
    project.write(f"{package}/models/shared.sql", f"select id from {project.warehouse.raw}.{alias}")
    config = published("table") | {"alias": alias}
    listed = {"name": "shared", "config": config, "columns": UNIQUE_ID}
    project.write(f"{package}/models/shared.yml", {"models": [listed]})


@pytest.mark.engines("duckdb")
def test_a_neighbours_macros_neither_stand_for_an_edit_nor_hide_one(project):
    def build(one, cap, *args):
        body = f"select * from {{{{ model }}}} where id > {cap}"
        one.write(
            "macros/not_null.sql",
            f"{{% macro default__test_not_null(model, column_name) %}}{body}{{% endmacro %}}",
        )
        one.dbt("build", *args)

    def promoted(code):
        return project.seamgate("promote", "--json", code=code).json["retests"]

    other, columns = neighbour(project, "other"), [{"name": "id", "data_tests": ["not_null"]}]
    other.model("theirs", "select 1 as id", config=published(), columns=columns)
    project.model("staged", "select 500 as id", columns=columns)
    project.model(
        "mart", "select id + {{ var('n', 0) }} as id from {{ ref('staged') }}", config=published()
    )
    build(project, 900)
    build(other, 800)
    assert promoted(0) == []

    build(project, 100, "-s", "mart", "--vars", "n: 1")
    build(other, 900)
    assert len(promoted(1)) == 1
    assert served(project, "mart") == [500]


@pytest.mark.engines("duckdb", "postgres")
def test_two_projects_share_a_ledger_and_a_package(project):
    other = neighbour(project, "other")
    install(project, "a")
    install(other, "b")
    for row in (1, 2):
        project.load(a=ids(row), b=ids(row))
        assert night(project) == night(other) == {"shared": "published"}
    project.load(b=ids(3, 3))
    assert night(other, code=1) == {"shared": "check_failed"}
    schema = f"{project.schema}_published"
    assert status(project) == [(f"{schema}.a", False)]
    assert status(other, code=1) == [(f"{schema}.b", True)]

    project.seamgate("rollback", *REASON)
    assert (served(project, "a"), served(project, "b")) == ([1], [2])
    shown = served(project, "seamgate_status", "view_name, release, is_held")
    assert shown == [("a", 5, False), ("b", 4, True)]
    assert project.seamgate("history", "--json").json["holds"] == []

    other.model(
        "mine",
        "select 9 as id",
        config=published(publish=schema) | {"alias": "a", "schema": "apart"},
    )
    other.dbt("build", "--select", "mine")
    refusal = other.seamgate("promote", code=2).text
    assert "published by the project shop" in refusal and "other would publish mine" in refusal
    assert served(project, "a") == [1]
    other.seamgate("promote", "--adopt")
    assert served(project, "a") == [9] and status(project) == []


@pytest.mark.engines("duckdb")
def test_a_name_is_retired_when_its_model_is_gone_or_has_moved_but_not_while_disabled(project):
    project.configure(vars={"seamgate_keep_releases": 1})
    schema = f"{project.schema}_published"
    for name in ("gone", "moved", "off", "private"):
        project.model(name, "select 1 as id", config=published())
    night(project)
    for suffix in ("sql", "yml"):
        (project.folder / f"models/gone.{suffix}").unlink()
    project.model("moved", "select 1 as id", config=published() | {"alias": "there"})
    project.model("off", "select 1 as id", config=published() | {"enabled": False})
    project.model("private", "select 1 as id")
    night(project)
    assert sorted(status(project)) == [
        (f"{schema}.gone", "retired"),
        (f"{schema}.moved", "retired"),
        (f"{schema}.off", False),
        (f"{schema}.private", "retired"),
        (f"{schema}.there", False),
    ]
    releases = f"{project.schema}_seamgate_releases"
    assert any(name.startswith("r1_moved") for name in project.warehouse.relations(releases))
    project.sql(f"drop view {schema}.off", f"drop view {schema}.moved")
    night(project)
    assert not any(name.startswith("r1_moved") for name in project.warehouse.relations(releases))
    assert (f"{schema}.off", "retired") in status(project)


@pytest.mark.engines("duckdb")
def test_a_name_that_passes_to_a_new_version_goes_back_to_what_it_served(project):
    project.configure(vars={"seamgate_reporting": True, "seamgate_keep_releases": 2})

    def declare(current):
        versions = [
            {"v": v, "config": {"alias": "items" if v == current else f"items_v{v}"}}
            for v in (1, 2)
        ]
        listed = {"name": "items", "config": published(), "versions": versions}
        project.write("models/items.yml", {"models": [listed | {"latest_version": current}]})

    for version in (1, 2):
        sql = f"select {version} as id, '{{{{ invocation_id }}}}' as run"
        project.write(f"models/items_v{version}.sql", sql)
    for current in (1, 1, 2):
        declare(current)
        night(project)
    assert served(project, "items") == [2]
    project.seamgate("rollback", "items.v2", *REASON)
    assert served(project, "items") == [1]
    table = f"{project.schema}_seamgate_reporting.seamgate_releases"
    now = f"select origin_release_number from {table} where is_served and view_name = 'items'"
    assert project.sql(now) == [(2,)]
    tables = project.warehouse.relations(f"{project.schema}_seamgate_releases")
    assert not [name for name in tables if name.startswith("r1_items")]


def test_a_named_schema_needs_its_targets_and_has_one_ledger(project):
    schema, dev = f"{project.schema}_analytics", ("--target", "dev")
    project.profile(dev=project.warehouse.output() | {"schema": f"{project.schema}_dev"})
    sql = "select '{{ target.name }}' as id, '{{ invocation_id }}' as run"
    project.model("items", sql, config=published(publish=schema))

    def serving():
        return project.sql(f"select id from {schema}.items")[0][0]

    project.dbt("build", *dev)
    assert "seamgate_targets" in project.seamgate("promote", *dev, code=2).text
    assert project.warehouse.relations(schema) == set()

    project.configure(vars={"seamgate_targets": ["prod", "dev"]})
    for _ in range(2):
        night(project)
    project.dbt("build", *dev)
    refusal = project.seamgate("promote", *dev, code=2).text
    assert f"{project.schema}_seamgate," in refusal.lower()
    assert f"{project.schema}_dev_seamgate" in refusal
    assert serving() == "prod"

    adopted = project.seamgate("promote", "--adopt", "--json", *dev)
    assert outcomes(adopted) == {"items": "published"} and serving() == "dev"
    assert project.sql(f"select release from {schema}.seamgate_status") == [(1,)]
    changes = sorted(map(str, ledger(project, "changes")))
    assert "--adopt" in project.seamgate("rollback", *REASON, code=2).text
    project.configure()
    project.dbt("build")
    assert "--adopt" in project.seamgate("promote", code=2).text
    assert serving() == "dev" and sorted(map(str, ledger(project, "changes"))) == changes

    assert night(project, *dev) == {"items": "published"}, "it publishes there already"
    project.seamgate("rollback", "--to", "0", *REASON, *dev)
    assert serving() == "prod"


@pytest.mark.engines("duckdb")
def test_tenants_that_build_one_table_never_get_each_others_rows(project):
    tenants = Tenants(project, places(project)["name"])
    own = {"materialized": "incremental", "schema": "{{ var('tenant') }}"}
    project.model("child", ref("items"), config=places(project)["name"] | own)
    project.model("other", "select 1 as id", config=places(project)["name"])
    tenants.night("a", 1)
    tenants.night("b", 2)
    assert night_of(project, "a", "other") == {
        "items": "unchanged",
        "child": "unchanged",
        "other": "published",
    }
    assert night_of(project, "a", "child", code=1)["child"] == "upstream_held"
    assert night_of(project, "a", "items+", code=1)["child"] == "carries_held_rows"
    project.load(a=ids(3), b=ids(4))
    for tenant in "ab":
        project.dbt("build", *of(tenant))
    assert "was made for" in project.seamgate("promote", *of("a"), code=1).text
    assert tenants.served() == [[1], [2]]
    assert project.sql(f"select id from {project.schema}_a_published.child") == [(1,)]


@pytest.mark.engines("duckdb")
def test_tenants_that_share_an_incremental_never_get_each_others_rows(project):
    tenants = Tenants(project, places(project)["name"] | {"materialized": "incremental"})
    assert tenants.night("a", 1) == "published"
    assert tenants.night("b", 2, code=1) == tenants.night("a", 3, code=1) == "carries_held_rows"
    assert project.sql(f"select id from {tenants.view('a')}") == [(1,)]
    assert "items" not in project.warehouse.relations(f"{project.schema}_b_published")


@pytest.mark.engines("duckdb")
def test_an_incremental_whose_published_schema_moves_needs_one_override(project):
    tenants = Tenants(project, places(project)["name"] | {"materialized": "incremental"})
    assert tenants.night("a", 1) == "published"
    assert tenants.night("b", 2, code=1) == "carries_held_rows"
    project.seamgate("override", "items", *of("b"), "--reason", "it has moved")
    assert promote(project, *of("b"))["items"] == tenants.night("b", 3) == "published"
    assert tenants.served() == [[1], [1, 2, 3]]
    tenants.place = {"materialized": "incremental"}
    tenants.declare(UNIQUE_ID)
    assert tenants.night("b", 4, code=1) == "carries_held_rows"  # The default may be a tenant's.
    project.seamgate("override", "items", *of("b"), "--reason", "it has moved")
    assert (promote(project)["items"], served(project, "items")) == ("published", [1, 2, 3, 4])


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("between", ["a killed run", "a reset"])
def test_nothing_hides_that_tenants_share_an_incremental(project, between):
    tenants = Tenants(project, {})
    config = places(project)["name"] | {"materialized": "incremental"}
    project.model("items", TENANT + hanging(), config=config)
    assert tenants.night("a", 1) == "published"
    kill_dbt(project, "build", *of("b"))
    assert tenants.night("a", 2) == "published"
    if between == "a reset":
        project.dbt("build", *of("a"))
        project.seamgate("reset-candidate", "items", *of("a"))
    else:
        kill_dbt(project, "build", *of("b"))
    assert tenants.night("b", 3, code=1) == "carries_held_rows"
    assert "items" not in project.warehouse.relations(f"{project.schema}_b_published")


def night_of(project, tenant, model, code=0):
    return outcomes(project.seamgate("run", "--json", "-s", model, *of(tenant), code=code))


def releases(project):
    names = project.warehouse.relations(f"{project.schema}_seamgate_releases")
    return sorted(name.partition("_")[0] for name in names)


@pytest.mark.engines("duckdb")
def test_purge_follows_a_tenants_model_to_its_earlier_name(project):
    tenants = Tenants(project, places(project)["schema"])
    tenants.night("a", 1)
    tenants.night("b", 2)
    tenants.night("a", 777, 777, code=1)
    tenants.place |= {"alias": "goods"}
    tenants.declare(UNIQUE_ID)
    tenants.night("a", 3)
    project.sql(f"drop view {project.schema}_a_published.items")
    project.seamgate("purge", "items", *REASON, *of("a"))
    assert releases(project) == ["r2", "r3"]
    assert project.warehouse.relations(f"{project.schema}_seamgate_quarantine") == set()
    assert "777" not in str(ledger(project, "measurements", "evidence"))


@pytest.mark.engines("duckdb")
def test_a_tenant_of_an_environment_variable_is_found_while_it_shows_as_retired(project):
    project.configure(vars={"seamgate_keep_releases": 4})
    config = published() | {"schema": "{{ env_var('TENANT') }}"}
    project.model("items", "select {{ env_var('ID', 0) }} as id", config=config)
    for number, tenant in enumerate("aabb"):
        project.seamgate("run", env={"TENANT": tenant, "ID": str(number)})
    project.seamgate("rollback", *REASON, env={"TENANT": "a"})
    views = (f"{project.schema}_{tenant}_published.items" for tenant in "ab")
    assert [project.sql(f"select id from {view}") for view in views] == [[(0,)], [(3,)]]
    project.seamgate("purge", "items", *REASON, env={"TENANT": "a"})
    assert releases(project) == ["r1", "r3", "r4"]


@pytest.mark.engines("duckdb")
def test_what_a_dropped_view_served_is_neither_served_again_nor_kept_from_a_purge(project):
    for name in ("items", "private"):
        project.model(name, "select '{{ invocation_id }}' as id", config=published())
    night(project)
    night(project)
    project.model("private", "select 1 as id")
    project.sql(f"drop view {project.schema}_published.private")
    night(project)
    project.seamgate("rollback", "--to", "1", *REASON)
    assert "private" not in project.warehouse.relations(f"{project.schema}_published")
    project.seamgate("purge", "private", *REASON)
    assert releases(project) == ["r1", "r2", "r3"]


@pytest.mark.engines("duckdb")
def test_a_move_does_not_make_rollback_ask_for_the_jobs_vars(project):
    config = published() | {"schema": "{{ var('env', 'dev') }}"}
    project.model("items", "select '{{ invocation_id }}' as id", config=config)
    for alias in ("before", "after"):
        project.model("moved", "select 1 as id", config=config | {"alias": alias})
        night(project, "--vars", "env: live")
    [model] = project.seamgate("rollback", "items", "--json", *REASON).json["models"]
    assert (model["name"], model["to"]) == ("items", 1)


@pytest.mark.engines("duckdb")
def test_a_tenants_deleted_model_is_purged_for_that_tenant_alone(project):
    config = published() | {"schema": "{{ var('tenant', 'a') }}"}
    for name in ("items", "gone"):
        project.model(name, "select 1 as id", config=config)
    for tenant in "ab":
        night(project, "--vars", f"tenant: {tenant}")
        project.sql(f"drop view {project.schema}_{tenant}_published.gone")
    for suffix in ("sql", "yml"):
        (project.folder / f"models/gone.{suffix}").unlink()
    night(project, "--vars", "tenant: a")
    project.seamgate("purge", "gone", "--vars", "tenant: b", *REASON)
    assert releases(project) == ["r1", "r1", "r2"]


@pytest.mark.engines("duckdb")
def test_a_model_that_is_disabled_before_its_first_release_is_held_no_more(project):
    project.model("items", "select 1 as id", config=published())
    project.model("new", "select no_such", config=published())
    project.seamgate("run", code=1)
    project.model("new", "select no_such", config=published() | {"enabled": False})
    project.seamgate("run")
    assert [m["name"] for m in project.seamgate("status", "--json").json["models"]] == ["items"]


@pytest.mark.engines("duckdb")
def test_a_model_that_one_tenant_disables_is_still_the_others(project):
    config = published() | {"schema": "{{ env_var('TENANT') }}"}
    project.model("items", "select 1 as id", config=config)
    project.model(
        "extra", "{{ config(enabled=env_var('TENANT') == 'b') }} select no_such", config=config
    )
    told = [project.seamgate("run", env={"TENANT": t}, code=int(t == "b")).text for t in "baba"]
    assert "Unless it is another tenant's" in told[1] and "drop it" not in told[3]
    project.seamgate("status", env={"TENANT": "b"}, code=1)
    refused = project.seamgate("purge", "extra", *REASON, env={"TENANT": "a"}, code=2)
    assert "No model is named extra" in refused.text


def compile_for_dev(project):
    project.profile(dev=project.warehouse.output() | {"schema": f"{project.schema}_dev"})
    project.dbt("compile", "--target", "dev")


@pytest.mark.engines("duckdb", "postgres")
@pytest.mark.parametrize("has_tenants", [False, True])
def test_another_targets_manifest_says_nothing_of_where_a_model_is(project, has_tenants):
    tenants = Tenants(project, places(project)["schema"], tenant="a")
    if has_tenants:
        tenants.night("b", 2)
    project.load(a=ids(1, 1))
    assert night(project, code=1) == {"items": "check_failed"}
    compile_for_dev(project)
    project.seamgate("override", "items", *REASON)
    assert promote(project, "--from-ledger") == {"items": "published"}
    assert project.sql(f"select id from {tenants.view('a')}") == [(1,), (1,)]
    assert f"{project.schema}_a.items" in project.seamgate("purge", "items", *REASON).text
