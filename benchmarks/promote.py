"""What a promotion and a rollback cost as a table grows."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from benchmarks.measure import (
    ENGINE_NAMES,
    Figure,
    Settings,
    figure,
    millions,
    new_project,
    server_port,
)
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
    for engine in settings.engines:
        rows = settings.rows(ROWS)
        large, small = measure(settings, engine, (rows, rows // 100))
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


def measure(settings: Settings, engine: str, sizes: Sequence[int]) -> list[dict[str, list[float]]]:
    """The rounds of each size. Sizes take turns, on one server."""
    found: list[dict[str, list[float]]] = [defaultdict(list) for _ in sizes]
    with server_port(engine) as port, ExitStack() as stack:
        projects = [stack.enter_context(new_project(engine, port)) for _ in sizes]
        for project, rows in zip(projects, sizes, strict=True):
            publish_first(project, NUMBERS[engine].format(rows=rows))
        for project, rounds in list(zip(projects, found, strict=True)) * settings.repeats:
            project.dbt("build")
            if engine == "duckdb":
                rounds["copy"].append(copy_seconds(project))
            os.sync()  # Or the command's commit would wait for the build's writes.
            promoted = cost(project.folder, "seamgate", "promote")
            rounds["promote"].append(promoted.seconds)
            rounds["MB"].append(promoted.peak_megabytes)
            rolled_back = cost(project.folder, "seamgate", "rollback", "--reason", "timing")
            rounds["rollback"].append(rolled_back.seconds)
        for project, rows in zip(projects, sizes, strict=True):
            assert project.sql(f"select count(*) from {project.schema}_published.big")[0][0] >= rows
    return found


def publish_first(project: Project, numbers: str) -> None:
    project.configure(
        models={"shop": {"+materialized": "table"}}, vars={"seamgate_keep_releases": 100}
    )
    project.model("big", f"select {COLUMNS} from ({numbers}) as numbers", config=published())
    project.dbt("build")
    project.seamgate("promote")


def copy_seconds(project: Project) -> float:
    start = time.perf_counter()
    project.sql(f"create table {project.schema}.copied as select * from {project.schema}.big")
    seconds = time.perf_counter() - start
    project.sql(f"drop table {project.schema}.copied")
    return seconds
