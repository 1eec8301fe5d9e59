"""Awkward names, keys of two types and an empty lookup: suggest agrees with the real join."""

import pytest
import yaml

from harness.warehouses import Table

# The left type and key, and the right type and keys. Every right key equals the left one.
PAIRS = {
    "duckdb": [("integer", 7, "varchar", ["7", "007"]), ("varchar", "07", "bigint", [7, 7])],
    "postgres": [
        ("varchar", "a ", "char(3)", ["a", "a"]),
        ("real", 16777216, "integer", [16777216, 16777216]),
    ],
    "trino": [("real", 16777216, "integer", [16777216, 16777217])],
}


@pytest.mark.engines(*PAIRS)
def test_what_it_prints_is_the_real_join_and_passes(project, engine):
    tables = {"none": Table('"Unit Price" integer'), "some": Table('"Unit Price" integer', [1])}
    joins = {"empty": ("some", "none", '"Unit Price"'), "named": ("some", "some", '"Unit Price"')}
    for n, (left, key, right, keys) in enumerate(PAIRS[engine]):
        tables[f"l{n}"] = Table(f'"current_user" {left}', [key])
        near = [16777217] if engine == "postgres" and right == "integer" else []
        tables[f"r{n}"] = Table(f'"current_user" {right}', keys + near)
        joins[f"pair_{n}"] = (f"l{n}", f"r{n}", '"current_user"')
    project.load(**tables)
    for name, (left, right, key) in joins.items():
        sides = (f"{{{{ source('raw', '{table}') }}}}" for table in (left, right))
        sql = "select l.{2} from {0} l left join {1} r on l.{2} = r.{2}".format(*sides, key)
        project.write(f"models/{name}.sql", sql)
    seam = dict.fromkeys(["left", "right"], "source('raw', 'some')")
    seam |= {"keys": "unit price", "relationship": "one_to_one"}
    named = {"name": "named", "data_tests": [{"seamgate.cardinality": {"arguments": seam}}]}
    project.write("models/named.yml", {"models": [named]})
    project.dbt("run")

    printed = project.seamgate("suggest").stdout
    found = {
        model["name"]: model["data_tests"][0]["seamgate.cardinality"]["arguments"]
        for model in yaml.safe_load(printed)["models"]
    }
    assert set(found) == set(joins) - {"named"}
    assert found["empty"]["unmatched"] == "allow"
    assert printed.count("FANS OUT: 1 rows become 2,") == len(PAIRS[engine])
    project.write("models/seams.yml", printed)
    project.dbt("test", "--warn-error")


@pytest.mark.engines("duckdb")
def test_a_declaration_outlasts_types_vars_and_versions(project):
    codes = Table("k varchar, region varchar", [("7", "eu"), ("007", "us")])
    project.load(ids=Table("k integer", [7]), codes=codes)
    ids, codes = (f"{{{{ source('raw', '{name}') }}}}" for name in ("ids", "codes"))
    models = {
        "dim_v1": f"select * from {ids}",
        "grouped": f"with r as (select k from {codes} group by k) "
        f"select l.k from {ids} l left join r on l.k = r.k",
        "by_var": f"select l.k from {ids} l left join {codes} r "
        "on l.k = r.k and r.region = '{{ var('region', 'eu') }}'",
        "latest": f"select l.k from {ids} l left join {{{{ ref('dim') }}}} r on l.k = r.k",
    }
    for name, sql in models.items():
        project.write(f"models/{name}.sql", sql)
    project.write("models/dim.yml", {"models": [{"name": "dim", "versions": [{"v": 1}]}]})
    project.dbt("run")
    said = project.seamgate("suggest")
    assert "right: ref('dim')\n" in said.stdout
    assert "FANS OUT: 1 rows become 2," in said.stdout
    assert "has a filter that Jinja computes" in said.text and "'eu'" not in said.stdout
