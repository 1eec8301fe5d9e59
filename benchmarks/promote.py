"""What a promotion and a rollback cost as a table grows, and as a project does."""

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
from engines.faults import Delay, statements
from harness.gate import published
from harness.project import Project

ROWS = 10_000_000
MODELS, THREADS, DELAY_SECONDS = 100, 8, 0.1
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
    if "postgres" in settings.engines:
        yield from many_models(settings)
        yield unchanged(settings)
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
            yield figure(f"`promote`, {where}", hundredth, None, large["promote"], small["promote"])
        yield figure(f"`rollback`, {where}", hundredth, 1.2, large["rollback"], small["rollback"])
        yield figure(f"Peak MB of `promote`, {where}", hundredth, None, large["MB"], small["MB"])


def many_models(settings: Settings) -> Iterator[Figure]:
    """A night on which each model has new rows, and a release of each expires."""
    found = defaultdict(list)
    ways = {
        "plain": Delay(0),
        "intent": Delay(0, is_by_intent=True),
        "delayed": Delay(DELAY_SECONDS, is_by_intent=True),
    }
    with new_project("postgres") as project:
        project.configure(vars={"seamgate_keep_releases": 1})
        project.profile(prod=project.warehouse.output() | {"threads": THREADS})
        tests = [{"name": "id", "data_tests": ["unique", "not_null"]}]
        config = published("table") | {"grants": {"select": ["reader"]}}
        for number in range(MODELS):
            project.model(f"m{number}", "select random() as id", config=config, columns=tests)
        project.dbt("build")
        project.seamgate("promote")
        for name, hook in list(ways.items()) * settings.repeats:
            project.dbt("build")
            start = time.perf_counter()
            finished = project.start("seamgate", "promote", "--json", before=hook).wait()
            found[name].append(time.perf_counter() - start)
            assert [m["outcome"] for m in finished.json["models"]] == ["published"] * MODELS
            found[f"{name} trips"].append(len(statements(finished)))
    what, ones = f"{MODELS} models with {2 * MODELS} tests", [1] * settings.repeats
    yield figure(
        f"Round trips of `promote`, PostgreSQL, {what}",
        "the models",
        8,
        found["plain trips"],
        [MODELS] * settings.repeats,
    )
    added = [slow - quick for slow, quick in zip(found["delayed"], found["intent"], strict=True)]
    delay = f"{DELAY_SECONDS * 1000:g} ms a statement adds, by intent on {THREADS} threads"
    yield figure(f"What {delay}", "one second", 15, added, ones)


def unchanged(settings: Settings) -> Figure:
    """An incremental that gets no rows, on a server that has no vacuuming left to do."""
    sizes = (settings.rows(ROWS), settings.rows(ROWS) // 100)
    rounds: list[list[float]] = [[], []]
    with server_port("postgres") as port, ExitStack() as stack:
        projects = [stack.enter_context(new_project("postgres", port)) for _ in sizes]
        for project, rows in zip(projects, sizes, strict=True):
            query = f"select {COLUMNS} from ({NUMBERS['postgres'].format(rows=rows)}) as numbers"
            first = "{% if is_incremental() %} where false {% endif %}"
            project.model("big", f"{query} {first}", config=published("incremental"))
            project.dbt("build")
            project.seamgate("promote")
            project.sql("vacuum analyze")
        for project, seconds in list(zip(projects, rounds, strict=True)) * settings.repeats:
            project.dbt("build")
            os.sync()
            seconds.append(cost(project.folder, "seamgate", "promote").seconds)
            assert len(project.warehouse.relations(f"{project.schema}_seamgate_releases")) == 1
    work = f"`promote` of an unchanged incremental, PostgreSQL, {millions(sizes[0])} rows"
    return figure(work, "a hundredth of the rows", 1.5, *rounds)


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
