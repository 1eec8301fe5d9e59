"""Rows and arguments in, result out: many cases of a generic test in one dbt run."""

import json
import os
import re
from dataclasses import dataclass, field

from harness.process import OTHER_DBT


@dataclass
class Case:
    """One test over its own tables.

    In `arguments` and `model`, `@name` stands for the relation of `tables[name]` or of
    `models[name]`, and `@model` for the model. The test is declared on `model`: the name of one
    of the tables, or SQL that is built as a table.
    """

    test: str
    arguments: dict
    tables: dict
    model: str
    config: dict = field(default_factory=dict)
    models: dict = field(default_factory=dict)


@dataclass
class Outcome:
    """dbt's verdict on a case, and the rows that the test stored."""

    status: str
    failures: int | None
    message: str | None
    compiled: str | None
    rows: list = field(default_factory=list)

    def totals(self, *names):
        return tuple(self.rows[0][name] for name in names)

    def evidence(self, *names):
        return [tuple(row[name] for name in names) for row in self.rows if row["problem"]]


def run_cases(project, cases, *dbt_args):
    """Run a map of names to cases, and return a map of the same names to outcomes."""
    tables, declared = {}, {"models": [], "sources": []}
    source_tests = {}
    for number, case in enumerate(cases.values()):
        names = {name: _table_name(tables, table) for name, table in case.tables.items()}
        calls = {name: f"source('raw', '{table}')" for name, table in names.items()}
        models = case.models | ({} if case.model in case.tables else {"model": case.model})
        calls |= {name: f"ref('c{number}_{name}')" for name in models}
        for name, sql in models.items():
            project.write(f"models/c{number}_{name}.sql", _fill(sql, calls, "{{{{ {} }}}}"))
        arguments = json.loads(_fill(json.dumps(case.arguments), calls, "{}"))
        test = {case.test: {"name": f"case_{number}", "arguments": arguments}}
        test[case.test]["config"] = case.config
        if case.model in case.tables:
            source_tests.setdefault(names[case.model], []).append(test)
        else:
            declared["models"].append({"name": f"c{number}_model", "data_tests": [test]})
    listed = [{"name": name, "data_tests": source_tests.get(name, [])} for name in tables]
    declared["sources"].append({"name": "raw", "schema": project.warehouse.raw, "tables": listed})
    project.write("models/cases.yml", declared)
    project.warehouse.load(tables)
    (project.folder / "target/run_results.json").unlink(missing_ok=True)
    finished = project.dbt("build", *dbt_args, code=None)
    assert (project.folder / "target/run_results.json").exists(), finished.output
    return dict(zip(cases, _outcomes(project, len(cases)), strict=True))


def _table_name(tables, table):
    """Cases with equal tables share one, which is most of the set-up time on Trino."""
    name = next((name for name, known in tables.items() if known == table), f"t{len(tables)}")
    tables[name] = table
    return name


def _fill(text, calls, template):
    return re.sub(
        r"@(\w+)", lambda m: template.format(calls[m[1]]) if m[1] in calls else m[0], text
    )


def _outcomes(project, count):
    results = {
        result["unique_id"].split(".")[2]: result
        for result in project.artifact("run_results")["results"]
        if result["unique_id"].startswith("test.")
    }
    ordered = [results[f"case_{number}"] for number in range(count)]
    ran = (r for r in ordered if r["status"] in ("pass", "warn", "fail"))
    stored = [r for r in ran if r.get("relation_name")]
    if OTHER_DBT in os.environ:  # It says `fail` of a query's error too.
        there = project.warehouse.relations(f"{project.schema}_dbt_test__audit")
        stored = [r for r in stored if r["unique_id"].split(".")[2] in there]
    rows = project.warehouse.each([f"select * from {r['relation_name']}" for r in stored])
    rows_of = {r["unique_id"]: found for r, found in zip(stored, rows, strict=True)}
    return [
        Outcome(
            r["status"],
            r.get("failures"),
            r["message"],
            r.get("compiled_code"),
            rows_of.get(r["unique_id"], []),
        )
        for r in ordered
    ]
