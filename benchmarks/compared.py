"""drift against one aggregate over each side, and diff against one full join."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from benchmarks import measure, process
from benchmarks.measure import Figure, Settings
from harness.gate import published, source
from harness.project import Project
from seamgate.commands.diff.comparing import diff
from seamgate.commands.diff.sides import Side
from seamgate.engines import open_engine
from seamgate.project.settings import Settings as Where
from seamgate.relation import Relation

ROWS = {"duckdb": 10_000_000, "postgres": 10_000_000}
VALUES = ("customer", "amount", "status", "sold_on")
MEASURES = ["count(*)", "sum(amount)"]
DRIFTS = {"whole": [], "by_day": ["sold_on"]}
DUCKDB_MEMORY = "200MB"


def figures(settings: Settings) -> Iterator[Figure]:
    for engine in (engine for engine in ROWS if engine in settings.engines):
        size = settings.rows(ROWS[engine])
        where = f"{measure.millions(size)} rows a side, {measure.ENGINE_NAMES[engine]}"
        with measure.new_project(engine) as project:
            _two_nights(project, size // 4)
            fewer = _peak_memory(project)
        with measure.new_project(engine) as project:
            _two_nights(project, size)
            yield from _drift(settings, project, size, where)
            yield from _diff(settings, project, size, where)
            yield measure.figure(
                f"`seamgate diff --keys`, peak MB, {where}",
                "the same on a quarter of the rows",
                1.2,
                [_peak_memory(project)],
                [fewer],
            )


def _two_nights(project: Project, size: int) -> None:
    """One row in 200 changes, and one in 400 gets another id."""
    raw = project.warehouse.raw
    project.sql(
        f"""create view {raw}.sales as select
            n as id, n % 100000 as customer, cast(n % 9973 * 0.01 as decimal(12, 2)) as amount,
            'status ' || n % 7 as status, date '2023-01-01' + cast(n % 1000 as integer) as sold_on
        from generate_series(1, {size}) as numbers(n)"""
    )
    measure.declare_sources(project, {"sales": []})
    project.model("fct", source("sales"), config=published())
    project.dbt("build")
    project.seamgate("promote")
    limits = {"measures": MEASURES, "max_drop": "10%"}
    checks = [
        {"seamgate.drift": {"name": name, "arguments": limits | {"group_by": groups}}}
        for name, groups in DRIFTS.items()
    ]
    project.model("fct", source("sales"), config=published(), data_tests=checks)
    candidate = f"{project.schema}.fct"
    project.sql(
        f"update {candidate} set amount = amount + 0.01 where id % 200 = 1",
        f"update {candidate} set id = -id where id % 400 = 0",
        f"vacuum analyze {candidate}",
        f"vacuum analyze {_release(project)}",
    )


def _release(project: Project) -> Relation:
    schema = f"{project.schema}_seamgate_releases"
    [name] = project.warehouse.relations(schema)
    return Relation(project.warehouse.database, schema, name)


def _drift(settings: Settings, project: Project, size: int, where: str) -> Iterator[Figure]:
    project.dbt("test")
    nodes = project.artifact("manifest")["nodes"].values()
    compiled = {node["name"]: node.get("compiled_code") for node in nodes}
    sides = (f"{project.schema}.fct", f"{project.schema}_published.fct")
    for name, groups in DRIFTS.items():
        grouping = " group by 1" if groups else ""
        by_hand = {s: f"select {', '.join(groups + MEASURES)} from {s}{grouping}" for s in sides}
        queries = {"check": compiled[name], **by_hand}
        # These take milliseconds on DuckDB, and need many rounds.
        repeats = settings.repeats * (10 if project.warehouse.name == "duckdb" else 1)
        seconds, answers = measure.time_queries(
            replace(settings, repeats=repeats), project, queries
        )
        assert answers["check"][0][:4] == (0, "compared", size, size), answers["check"]
        yield measure.figure(
            f"`drift`, count and sum{' by day' if groups else ''}, {where}",
            "one aggregate over each side",
            1.2,
            seconds["check"],
            measure.together(*(seconds[side] for side in sides)),
        )


def _diff(settings: Settings, project: Project, size: int, where: str) -> Iterator[Figure]:
    release = _release(project)
    sides = [
        Side("release", release),
        Side("candidate", release._replace(schema=project.schema, name="fct")),
    ]
    differs = [f"count(case when l.{v} is distinct from r.{v} then 1 end)" for v in VALUES]
    join = (
        f"select count(l.id), count(r.id), {', '.join(differs)} "
        f"from {release} as l full join {project.schema}.fct as r on l.id = r.id"
    )
    with open_engine(Where.resolve(project.folder, project.folder)) as engine:

        def compare(keys: list[str], expected: tuple[int, int | None]) -> None:
            found = diff(engine, ("fct", "fct"), sides, keys, [], 5)
            assert (found.rows_added, found.rows_changed) == expected, found

        moved, changed = size // 400, (size + 199) // 200
        for keys, target, expected in (
            (["id"], 1.5, (moved, changed)),
            ([], None, (moved + changed, None)),
        ):
            tasks = {
                "diff": partial(compare, keys, expected),
                "join": partial(engine.driver.query, join),
            }
            tasks["join"]()  # The first query to run pays for reading the tables in.
            seconds = measure.time_rounds(settings, tasks)
            work = f"`diff` {'with' if keys else 'without'} keys, five columns, {where}"
            yield measure.figure(work, "one full join", target, seconds["diff"], seconds["join"])


def _peak_memory(project: Project) -> float:
    """DuckDB works in the command's own process, and takes what its setting allows."""
    if project.warehouse.name == "duckdb":
        project.profile(
            prod=project.warehouse.output() | {"settings": {"memory_limit": DUCKDB_MEMORY}}
        )
    return process.cost(project.folder, "seamgate", "diff", "fct", "--keys", "id").peak_megabytes
