"""Snowflake's traps, on its emulator. The shims in emulators/ give it grants and policies."""

import re

import pytest

from harness.cloud_warehouses import Native
from harness.gate import UNIQUE_ID, ids, ledger, promote, published, ref, served, source
from seamgate.engines.snowflake import DIALECT
from seamgate.relation import Relation

pytestmark = pytest.mark.engines("snowflake")


def name(project, suffix, table=""):
    return f"warehouse.{project.schema}{suffix}.{table}".upper().rstrip(".")


def readers(project, of):
    query = f"select grantee from emulator.privileges where name = '{of}'"
    return sorted(role for (role,) in project.sql(Native(query)))


def night(project, *rows, code=0):
    project.load(orders=ids(*rows))
    project.dbt("build", code=None)
    return promote(project, code=code)


@pytest.mark.smoke
def test_grants_survive_a_switch_and_future_grants_open_nothing_beneath(project, request):
    project.sql(Native("insert into emulator.future_grants values ('SCHEMA', 'ANALYST')"))
    request.addfinalizer(lambda: project.sql(Native("delete from emulator.future_grants")))
    config = published() | {"grants": {"select": ["reporter"]}}
    project.model("orders", source("orders"), config=config, columns=UNIQUE_ID)
    view = name(project, "_published", "orders")
    night(project, 1)
    project.sql(Native(f"grant select on view {view} to role auditor"))
    night(project, 2)
    project.sql(Native(f"revoke select on view {view} from role reporter"))
    night(project, 3, 3, code=1)
    assert len([sql for sql in project.warehouse.sent() if '"ORDERS" to role "REP' in sql]) == 2
    admitting = f'grant usage on schema "WAREHOUSE"."{project.schema.upper()}_PUBLISHED"'
    assert len([sql for sql in project.warehouse.sent() if admitting in sql]) == 1
    project.seamgate("rollback", "--reason", "wrong")
    assert served(project, "orders") == [1]
    assert readers(project, view) == ["AUDITOR", "REPORTER"]
    assert "REPORTER" in readers(project, name(project, "_published"))
    for suffix in ("_seamgate", "_seamgate_releases", "_seamgate_quarantine"):
        assert readers(project, name(project, suffix)) == []


def test_a_permanent_or_transient_table_is_cloned_and_reset(project):
    for model, is_transient in (("lasting", False), ("passing", True)):
        config = published("incremental") | {"transient": is_transient}
        project.model(model, source("orders"), config=config, columns=UNIQUE_ID)
    night(project, 1)
    assert set(night(project, 1, code=1).values()) == {"check_failed"}
    for model in ("lasting", "passing"):
        project.seamgate("reset-candidate", model)
    assert set(night(project, 2).values()) == {"published"}
    assert served(project, "lasting") == served(project, "passing") == [1, 2]


def test_a_policy_that_a_clone_keeps_is_published_and_one_by_schema_tag_is_held(project):
    policies = {"own": "null, null", "by_column": "'PII', 'COLUMN'", "by_schema": "'PII', 'SCHEMA'"}
    for model, tag in policies.items():
        project.model(model, source("orders"), config=published(), columns=UNIQUE_ID)
        row = f"'{name(project, '', model)}', 'MASK', {tag}"
        project.sql(Native(f"insert into emulator.policies values ({row})"))
    project.model("over", "select * from {{ ref('own') }}", config=published("view"))
    assert night(project, 1, code=1) == {
        "own": "published",
        "by_column": "published",
        "by_schema": "build_failed",
        "over": "build_failed",
    }
    assert "through a tag on its schema" in project.seamgate("explain", "by_schema").text
    night(project, 7, 7, code=1)
    assert project.warehouse.relations(f"{project.schema}_seamgate_quarantine") == set()
    assert {row["evidence"] for row in ledger(project, "measurements")} == {"[]"}


def test_a_policy_that_dbts_role_may_not_see_holds_its_model_alone(project):
    for model in ("plain", "secret"):
        project.model(model, "select 1 as id", config=published())
    hidden = f"('{name(project, '', 'secret')}', null, null, null)"
    project.sql(Native(f"insert into emulator.policies values {hidden}"))
    project.dbt("build")
    done = project.seamgate("promote", code=1)
    assert "may have a policy that dbt's role needs `apply` to see" in done.text
    assert served(project, "plain") == [1]
    assert "secret" not in project.warehouse.relations(f"{project.schema}_published")
    assert ledger(project, "objects", "object_name", "kind = 'candidate'") == []


def test_a_policy_is_found_beneath_another_roles_view_and_a_secure_one_is_not_copied(project):
    project.load(orders=ids(1), masked=ids(1), unseen=ids(1))
    theirs, raw = f"{project.schema}_theirs", project.warehouse.raw
    project.sql(Native(f"create schema {theirs}"))
    tables = {"plain": "orders", "hiding": "masked", "secure_one": "orders", "blind": "unseen"}
    for view, table in tables.items():
        query = f"with picked as (select id from {raw}.{table}) select id from picked"
        project.sql(Native(f"create view {theirs}.{view} as {query}"))
        project.model(view, f"select id from {theirs}.{view}", config=published("view"))
    policy = f"('WAREHOUSE.{raw.upper()}.MASKED', 'MASK', null, null)"
    project.sql(Native(f"insert into emulator.policies values {policy}"))
    project.dbt("build")
    held = dict.fromkeys(("hiding", "secure_one", "blind"), "build_failed")
    assert promote(project, code=1) == {"plain": "published", **held}
    assert "has the policy MASK" in project.seamgate("explain", "hiding").text


def test_a_check_stores_no_keys_from_beneath_another_roles_view_that_may_have_a_policy(project):
    project.load(orders=ids(7, 7), masked=ids(7, 7), unseen=ids(7, 7))
    theirs, raw = f"{project.schema}_theirs", project.warehouse.raw
    project.sql(Native(f"create schema {theirs}"))
    tables = {"plain": "orders", "hiding": "masked", "secure_one": "orders", "blind": "unseen"}
    listed = [{"name": view} for view in tables]
    project.write("models/theirs.yml", {"sources": [{"name": theirs, "tables": listed}]})
    for view, table in tables.items():
        project.sql(Native(f"create view {theirs}.{view} as select id from {raw}.{table}"))
        seam = dict.fromkeys(("left", "right"), f"source('{theirs}', '{view}')")
        seam |= {"keys": "id", "relationship": "many_to_one", "output": "unchecked"}
        check = {"seamgate.cardinality": {"name": f"of_{view}", "arguments": seam}}
        project.model(view, "select 1 as id", data_tests=[check])
    policy = f"('WAREHOUSE.{raw.upper()}.MASKED', 'MASK', null, null)"
    project.sql(Native(f"insert into emulator.policies values {policy}"))
    project.dbt("build", code=1)
    stored = f"select failures, key_1 from {project.schema}_dbt_test__audit.of_"
    assert [project.sql(stored + view) for view in tables] == [[(4, 7)], *[[(4, None)]] * 3]


def test_a_policy_is_found_on_another_roles_table_though_it_is_not_listed(project):
    theirs, tables = f"{project.schema}_theirs", ("plain", "masked")
    project.sql(Native(f"create schema {theirs}"))
    listed = [{"name": table} for table in tables]
    project.write("models/theirs.yml", {"sources": [{"name": theirs, "tables": listed}]})
    for table in tables:
        project.sql(Native(f"create table {theirs}.{table} as select 7 as id union all select 7"))
        read = f"source('{theirs}', '{table}')"
        project.model(table, f"select id from {{{{ {read} }}}}", config=published("view"))
        seam = {"left": read, "right": read, "keys": "id", "relationship": "many_to_one"}
        check = {"name": f"of_{table}", "arguments": seam | {"output": "unchecked"}}
        project.model(f"{table}_2", "select 1 as id", data_tests=[{"seamgate.cardinality": check}])
    policy = f"('{name(project, '_theirs', 'masked')}', 'MASK', null, null)"
    project.sql(Native(f"insert into emulator.policies values {policy}"))
    project.dbt("build", code=1)
    stored = f"select failures, key_1 from {project.schema}_dbt_test__audit.of_"
    assert [project.sql(stored + table) for table in tables] == [[(4, 7)], [(4, None)]]
    assert promote(project, code=1) == {"plain": "published", "masked": "build_failed"}
    assert "masked" not in project.warehouse.relations(f"{project.schema}_published")


@pytest.mark.parametrize(
    "table", ["raw..orders", "identifier('raw.public.orders')", "TABLE( 'raw..orders' ) o"]
)
def test_a_table_is_found_however_it_is_named(table):
    view = Relation("db", "marts", "v")
    assert DIALECT.reads(f"select 1 from {table}", view) == {Relation("raw", "public", "orders")}


def test_a_secure_view_stays_secure(project):
    project.model("by_config", source("orders"), config=published("view") | {"secure": True})
    for model in ("by_hand", "plain"):
        project.model(model, source("orders"), config=published())
    night(project, 1)
    shared = name(project, "_published", "by_hand")
    project.sql(Native(f"create or replace secure view {shared} as select 1 as id"))
    night(project, 2)
    project.seamgate("rollback", "--reason", "wrong")
    secure = (
        "select lower(table_name) from information_schema.views "
        f"where table_schema = '{project.schema.upper()}_PUBLISHED' and is_secure = 'YES'"
    )
    assert sorted(project.sql(Native(secure))) == [("by_config",), ("by_hand",)]
    assert served(project, "by_hand") == [1]


def test_a_policy_on_a_stable_view_is_not_lost_by_a_switch(project):
    for model in ("own", "by_schema"):
        project.model(model, source("orders"), config=published())
    night(project, 1)
    night(project, 2)
    for model, tag in {"own": "null, null", "by_schema": "'PII', 'SCHEMA'"}.items():
        row = f"'{name(project, '_published', model)}', 'MASK', {tag}"
        project.sql(Native(f"insert into emulator.policies values ({row})"))
    assert night(project, 3, code=1) == {"own": "build_failed", "by_schema": "published"}
    refused = project.seamgate("rollback", "own", "--reason", "wrong", code=2).text
    assert "has the policy MASK, which a new view would not" in refused
    assert served(project, "own") == [2]


def test_an_adopted_table_hands_its_readers_to_the_view(project):
    table = name(project, "_published", "orders")
    project.sql(
        Native(f"create schema {project.schema}_published"),
        Native(f"create table {table} as select 0 as id"),
        Native(f"grant select on table {table} to role auditor"),
    )
    project.model("orders", "select 1 as id", config=published() | {"grants": {"select": ["bi"]}})
    project.dbt("build")
    assert promote(project, "--adopt") == {"orders": "published"}
    granted = f"select object_type, grantee from emulator.privileges where name = '{table}'"
    assert sorted(project.sql(Native(granted))) == [("VIEW", "AUDITOR"), ("VIEW", "BI")]


def test_a_table_with_a_policy_is_adopted_only_if_its_candidate_has_one(project):
    project.sql(Native(f"create schema {project.schema}_published"))
    masked = [name(project, "", "alike")]
    for model in ("alike", "bare"):
        masked.append(name(project, "_published", model))
        project.sql(Native(f"create table {masked[-1]} as select 0 as id"))
        project.model(model, "select 1 as id", config=published())
    rows = ", ".join(f"('{table}', 'MASK', null, null)" for table in masked)
    project.sql(Native(f"insert into emulator.policies values {rows}"))
    project.dbt("build")
    assert promote(project, "--adopt", code=1) == {"alike": "published", "bare": "build_failed"}
    assert [served(project, model) for model in ("alike", "bare")] == [[1], [0]]


def test_a_description_is_not_taken_for_what_a_view_reads(project):
    said = "The customer's id, taken from shop.example.com"
    config = {"materialized": "view", "persist_docs": {"columns": True}}
    query = f"select id from {project.warehouse.raw}.orders where 'a' = 'a'"
    project.model("staged", query, config=config, columns=[UNIQUE_ID[0] | {"description": said}])
    project.model("orders", ref("staged"), config=published())
    assert night(project, 1) == {"orders": "published"}
    project.sql(f"insert into {project.warehouse.raw}.orders values (1)")
    project.dbt("build", "-s", "orders")
    assert promote(project, code=1) == {"orders": "upstream_held"}


def test_names_that_dbt_quotes_keep_their_case(project):
    project.configure(quoting={"identifier": True})
    tests = [{"name": '"orderId"', "data_tests": ["unique"]}]
    sql = 'select id as "orderId" from ' + f"{project.warehouse.raw}.orders"
    project.model("orders", sql, config=published("table"), columns=tests)
    assert night(project, 1) == {"orders": "published"}
    assert night(project, 2, 2, code=1) == {"orders": "check_failed"}
    view = f'{project.schema}_published."orders"'
    assert project.sql(Native(f'select "orderId" from {view}')) == [(1,)]


@pytest.mark.parametrize(
    "sql",
    [
        "select sysdate() at time zone 'UTC'",
        "select count(*) filter (where true)",
        "select row_number() over (partition by id) from {}.orders",
        'select "id" from {}.orders',
        'select * from {}."orders"',
    ],
)
def test_the_analyzer_refuses_what_the_service_would(project, sql):
    project.load(orders=ids(1))
    with pytest.raises(Exception, match="SQL compilation error"):
        project.sql(Native(sql.format(project.warehouse.raw)))


def test_a_contract_sorts_and_matches_a_shape_as_its_text(project):
    shapes = enumerate(["POINT(1 1)", "POINT(1 1)", "POINT(1 1)", "POINT(2 1)"])
    rows = (f"select {n // 2} as id, cast('{shape}' as geometry) as place" for n, shape in shapes)
    project.model("shops", " union all ".join(rows))
    contract = {"seamgate_contract": {"version": 1, "keys": "id", "missing_values": "N/A"}}
    project.model("decided", "{{ seamgate.decide(ref('shops')) }}", config={"meta": contract})
    project.dbt("build")
    decisions = project.sql(f"select id, seamgate_decision from {project.schema}.decided")
    assert sorted(decisions) == [(0, "accepted"), (1, "rejected")]
    (deciding,) = (sql for sql in project.warehouse.sent() if "seamgate_ranked" in sql)
    assert set(re.findall(r'(?:order by |cast\()(\S*"PLACE"\)?)', deciding)) == {
        'st_aswkt("PLACE")'
    }
