"""Play simulated sequences again through real dbt, and compare what readers get.

Many sequences share one project, each with models of its own, so that they share dbt's runs.
What no script can time is left out: overlapping jobs, kills, and writes during a run.
"""

from random import Random

from harness.gate import outcomes
from harness.warehouses import Table, literal
from seamgate.graph import Node
from verdict.sequences import ACTIONS, Sequence, random_project

CLEAN = "{% test clean(model) %} select * from {{ model }} where ok is null {% endtest %}"
FAILING = "{{ ', nonsense' if execute and this.name in env_var('FAILING').split() }}"
NIGHT = "{{ env_var('NIGHT') if execute else 0 }}"


class Pack(Sequence):
    def __init__(self, random, engine, size):
        self.size = size
        super().__init__(random, engine)
        self.is_shared, self.trouble = False, 0.1

    def projects(self):
        self.each = [random_project(self.random, f"p{n}") for n in range(self.size)]
        return {"shop": [part for parts in self.each for part in parts]}

    def actions(self):
        scripted = (self.build_all, self.build_some, self.run_some, self.run_then_test)
        weights = super().actions()
        return {action: weights[action] for action in (*scripted, self.test_some, self.retry)}

    def _some(self, keys=None):
        each = ([part.id for part in parts if isinstance(part, Node)] for parts in self.each)
        return [key for keys in each for key in Sequence._some(self, keys)]

    def _flags(self, parts, is_plain):
        return {"refresh": self.random.random() < 0.1}

    def _faults(self, one, flags):
        return ["error"]


def replay(project, seed, size):
    """How many promotions of a model agreed. It raises AssertionError if one does not."""
    pack = Pack(Random(seed), project.warehouse.name, size)
    _declare(project, pack)
    pack.world.script.clear()
    for _ in range(ACTIONS):
        pack.act()
    pack.promote(pack.last["shop"])
    steps = {"dbt": _dbt, "write": _write, "promote": _promote}
    return sum(steps[kind](project, *facts) or 0 for kind, *facts in pack.world.script)


def _declare(project, pack):
    """The project, built once before it has a journal."""
    nodes, stored = pack.manifest.nodes, pack.warehouse.stored
    sources = [node for node in nodes.values() if node.is_source]
    columns = "id integer, night integer, flaw varchar, ok varchar"
    rows = {n.name: [(*row[:3], "") for row in stored[n.relation.key].rows] for n in sources}
    project.load(**{name: Table(columns, rows[name]) for name in rows})
    project.write("macros/clean.sql", CLEAN)
    tests = {key: [_test(project, c) for c in pack.manifest.guarding[key]] for key in nodes}
    tables = [{"name": node.name, "data_tests": tests[node.id]} for node in sources]
    raw = {"name": "raw", "schema": project.warehouse.raw, "tables": tables}
    project.write("models/_raw.yml", {"sources": [raw]})
    for node in (node for node in nodes.values() if not node.is_source):
        meta = {"publish": node.is_published, "group": node.policy.group, "allow_empty": True}
        config = {"materialized": node.materialized}
        config["meta"] = {f"seamgate_{key}": value for key, value in meta.items()}
        project.model(node.name, _sql(node, nodes), config=config, data_tests=tests[node.id])
    project.dbt("run", "--vars", "seamgate_targets: none", env={"NIGHT": "0", "FAILING": ""})


def _sql(node, nodes):
    reads = (f"source('raw', '{p}')" if nodes[p].is_source else f"ref('{p}')" for p in node.parents)
    rows = " union all ".join(f"select id, night, flaw from {{{{ {read} }}}}" for read in reads)
    night = "night" if node.materialized in ("view", "ephemeral") else f"{NIGHT} as night"
    failing = "" if node.materialized == "ephemeral" else FAILING
    return (
        f"select id, {night}, flaw, nullif(flaw, '{node.name}') as ok{failing} from ({rows}) as r "
        "{% if is_incremental() %} where id not in (select id from {{ this }}) {% endif %}"
    )


def _test(project, check):
    config = dict(check.config)
    if "where" in config:
        config["where"] = f"night = (select max(night) from {project.schema}.{check.guards[0]})"
    declared = {"name": check.name, "config": config}
    if check.type == "not_null":
        return {"not_null": declared | {"arguments": {"column_name": "ok"}}}
    return {"clean": declared}


def _dbt(project, dbt):
    args = [dbt.run.command]
    if dbt.run.command != "retry":
        args += ["--indirect-selection", "empty", "-s", *(part.name for part in dbt.run.parts)]
        args += ["--full-refresh"] * dbt.refresh
    env = {"NIGHT": str(dbt.job.night), "FAILING": " ".join(dbt.faults)}
    project.dbt(*args, code=None, env=env)
    found = {
        r["unique_id"].split(".")[2]: r["status"]
        for r in project.artifact("run_results")["results"]
    }
    expected = {
        key.removeprefix("test.shop."): r.status for key, r in dbt.run.reported().results.items()
    }
    assert {name: found.get(name) for name in expected} == expected, "dbt is simulated wrongly"


def _write(project, node, added, removed):
    table = f"{project.warehouse.raw if node.is_source else project.schema}.{node.name}"
    statements = [f"delete from {table} where id in ({', '.join(map(str, removed)) or 'null'})"]
    for number, night, flaw in added:
        ok = literal(None if flaw == node.name else flaw)
        statements.append(f"insert into {table} values ({number}, {night}, '{flaw}', {ok})")
    project.sql(*statements)


def _promote(project, found, served):
    env = {"NIGHT": "0", "FAILING": ""}
    finished = project.seamgate("promote", "--json", code=None, env=env)
    if finished.code != 3:
        real = {name: outcome.replace("+", " ") for name, outcome in outcomes(finished).items()}
        assert real == found, {
            name: (real[name], found[name]) for name in found if real[name] != found[name]
        }
    views = project.warehouse.relations(f"{project.schema}_published") & found.keys()
    assert views == served.keys()
    rows = project.warehouse.each(f"select id from {project.schema}_published.{v}" for v in served)
    assert [sorted(row["id"] for row in of_view) for of_view in rows] == list(served.values())
    return len(found)
