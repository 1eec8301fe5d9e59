"""What a promotion and a rollback cost as a table grows."""

import time
from collections import defaultdict
from collections.abc import Iterator

from benchmarks.measure import ENGINE_NAMES, Figure, Settings, figure, millions, new_project
from benchmarks.process import cost
from harness.gate import published
from harness.project import Project

ROWS = 10_000_000
NUMBERS = {
    "duckdb": "select range as n from range({rows})",
    "postgres": "select n from generate_series(1::bigint, {rows}) as n",
    "trino": (
        "select a * 10000 + b as n from unnest(sequence(0, ({rows} - 1) / 10000)) as x(a) "
        "cross join unnest(sequence(0, 9999)) as y(b)"
    ),
}
COLUMNS = (
    "n, n % 1000 as customer, n * 7 % 9973 as amount, 'note ' || cast(n % 5000 as varchar) as note"
)


def figures(settings: Settings) -> Iterator[Figure]:
    for engine in dict.fromkeys((*settings.engines, "trino")):
        rows = settings.rows(ROWS)
        large, small = (measure(settings, engine, size) for size in (rows, rows // 100))
        where, hundredth = (
            f"{ENGINE_NAMES[engine]}, {millions(rows)} rows",
            "a hundredth of the rows",
        )
        if engine == "duckdb":
            ours, theirs = (
                [a - b for a, b in zip(large[name], small[name], strict=True)]
                for name in ("promote", "copy")
            )
            yield figure(
                f"`promote`, {where}, less its fixed cost", "`create table as`", 1.2, ours, theirs
            )
        else:
            yield figure(f"`promote`, {where}", hundredth, 1.2, large["promote"], small["promote"])
        yield figure(f"`rollback`, {where}", hundredth, 1.2, large["rollback"], small["rollback"])
        yield figure(f"Peak MB of `promote`, {where}", hundredth, None, large["MB"], small["MB"])


def measure(settings: Settings, engine: str, rows: int) -> dict[str, list[float]]:
    found: dict[str, list[float]] = defaultdict(list)
    with new_project(engine) as project:
        project.configure(
            models={"shop": {"+materialized": "table"}}, vars={"seamgate_keep_releases": 100}
        )
        numbers = NUMBERS[engine].format(rows=rows)
        project.model("big", f"select {COLUMNS} from ({numbers}) as numbers", config=published())
        project.dbt("build")
        project.seamgate("promote")
        for _ in range(settings.repeats):
            project.dbt("build")
            if engine == "duckdb":
                found["copy"].append(copy_seconds(project))
            promoted = cost(project.folder, "seamgate", "promote")
            found["promote"].append(promoted.seconds)
            found["MB"].append(promoted.peak_megabytes)
            found["rollback"].append(
                cost(project.folder, "seamgate", "rollback", "--reason", "timing").seconds
            )
        served = project.sql(f"select count(*) from {project.schema}_published.big")
        assert served[0][0] >= rows
    return found


def copy_seconds(project: Project) -> float:
    start = time.perf_counter()
    project.sql(f"create table {project.schema}.copied as select * from {project.schema}.big")
    seconds = time.perf_counter() - start
    project.sql(f"drop table {project.schema}.copied")
    return seconds
