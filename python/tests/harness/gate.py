"""Shorthand for tests that build, promote, and look at what readers get."""

import shlex

from harness.warehouses import Table

UNIQUE_ID = [{"name": "id", "data_tests": ["unique"]}]


def published(materialized=None, **meta):
    """A model's `config`. Keywords are meta keys without `seamgate_`."""
    keys = {f"seamgate_{key}": value for key, value in {"publish": True, **meta}.items()}
    return {"meta": keys, **({"materialized": materialized} if materialized else {})}


def ids(*values):
    return Table("id integer", list(values))


def source(name):
    return f"select * from {{{{ source('raw', '{name}') }}}}"


def ref(name):
    return f"select * from {{{{ ref('{name}') }}}}"


def appending(query):
    """An incremental model that takes the rows of `query` above its highest id."""
    newer = "where id > (select coalesce(max(id), 0) from {{ this }})"
    return f"{query} {{% if is_incremental() %}} {newer} {{% endif %}}"


def outcomes(finished):
    """From `--json`: each model's outcome, or its distinct hold reasons joined by `+`."""
    return {
        model["name"]: "+".join(sorted({h["reason"] for h in model["holds"]})) or model["outcome"]
        for model in finished.json["models"]
    }


def promote(project, *args, code=0):
    return outcomes(project.seamgate("promote", "--json", *args, code=code))


def follow(project, name, *args):
    """Run what `explain` suggests, but for an override, and give the exit codes."""
    commands = project.seamgate("explain", name, *args, "--json").json["next"]
    ran = (shlex.split(command) for command in commands if " override " not in command)
    return [project.start(*words).wait().code for words in ran]


def served(project, name, columns="id"):
    """What readers get, sorted: bare values for one column."""
    rows = sorted(project.sql(f"select {columns} from {project.schema}_published.{name}"))
    return rows if "," in columns else [value for (value,) in rows]


def ledger(project, table, columns="*", where="true"):
    return project.warehouse.dicts(
        f"select {columns} from {project.schema}_seamgate.{table} where {where}"
    )


def hanging(when="true"):
    """A model's last clause, on DuckDB. It is where `kill_dbt` ends the run."""
    forever = (
        "{% do log('hanging', info=true) %} where (from range(1e15::bigint) select sum(range)) > 0"
    )
    return f" {{% if execute and env_var('HANG', '') and {when} %}}{forever}{{% endif %}}"


def kill_dbt(project, *args):
    project.start("dbt", *args, env={"HANG": "1"}).kill_after("hanging")
