"""What every benchmark shares. Each module beside this one has `figures(settings)`.

A figure is the median, over several rounds, of the work's time divided by its baseline's in the
same round, so that a machine that slows down slows both.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import ROOT
from harness.project import Project
from harness.servers import SERVERS
from harness.warehouses import WAREHOUSES

CACHE = ROOT / ".cache"
ENGINE_NAMES = {"duckdb": "DuckDB", "postgres": "PostgreSQL", "trino": "Trino"}
Rounds = Sequence[float]


@dataclass(frozen=True)
class Settings:
    scale: float = 1.0
    repeats: int = 5
    engines: Sequence[str] = tuple(ENGINE_NAMES)
    clock: Callable[[], float] = time.perf_counter

    def rows(self, full_size: int) -> int:
        return max(1, round(full_size * self.scale))


@dataclass(frozen=True)
class Figure:
    work: str
    baseline: str
    target: float | None
    """The highest ratio that is good enough; None for a figure that only informs."""
    seconds: float
    baseline_seconds: float
    ratio: float


def figure(work: str, baseline: str, target: float | None, ours: Rounds, theirs: Rounds) -> Figure:
    ratios = [a / b for a, b in zip(ours, theirs, strict=True)]
    return Figure(work, baseline, target, median(ours), median(theirs), median(ratios))


def time_rounds(settings: Settings, tasks: Mapping[str, Callable[[], object]]) -> dict[str, Rounds]:
    """Each task's seconds in each round. A round runs every task once."""
    seconds: dict[str, list[float]] = {name: [] for name in tasks}
    for _ in range(settings.repeats):
        for name, task in tasks.items():
            start = settings.clock()
            task()
            seconds[name].append(settings.clock() - start)
    return dict(seconds)


def time_queries(
    settings: Settings, project: Project, queries: Mapping[str, str], pairs: int = 0
) -> tuple[dict[str, Rounds], dict[str, list[tuple]]]:
    """Each query's seconds in each round, and its rows: check them, as wrong can be fast."""
    answers = {}
    # What `before_check` and `before_pairs` set. Statements sent together are one transaction.
    setting = "jit = off" if pairs < 50_000_000 else "jit_inline_above_cost = -1"
    before = f"set local {setting};" if project.warehouse.name == "postgres" else ""
    with closing(project.warehouse.connect()) as connection:

        def ask(name: str) -> None:
            cursor = connection.cursor()
            cursor.execute(before * (name == "check") + queries[name])
            answers[name] = cursor.fetchall()

        return time_rounds(settings, {name: partial(ask, name) for name in queries}), answers


def together(*parts: Rounds) -> Rounds:
    """The rounds of a baseline that is several queries."""
    return [sum(seconds) for seconds in zip(*parts, strict=True)]


def compiled(project: Project) -> dict[str, str]:
    """The SQL that dbt compiles for each model and test, by name."""
    project.dbt("compile")
    nodes = project.artifact("manifest")["nodes"].values()
    return {node["name"]: node["compiled_code"] for node in nodes if node.get("compiled_code")}


@contextmanager
def server_port(engine: str) -> Iterator[int]:
    """That of a throwaway server, unless one is given as for pytest."""
    port = int(os.environ.get(f"SEAMGATE_TEST_{engine.upper()}_PORT", 0))
    with ExitStack() as stack:
        if engine in SERVERS and not port:
            server = SERVERS[engine]()
            stack.callback(server.remove)
            port = server.port
        yield port


@contextmanager
def new_project(engine: str, port: int = 0) -> Iterator[Project]:
    """An empty dbt project."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        port = port or stack.enter_context(server_port(engine))
        warehouse = WAREHOUSES[engine](folder, port)
        stack.callback(warehouse.remove)
        warehouse.sql(f"create schema if not exists {warehouse.raw}")
        yield Project(folder, warehouse)


def declare_sources(project: Project, tests: Mapping[str, Sequence[object]]) -> None:
    """Make these tables of the raw schema the source `raw`, each with its data tests."""
    tables = [{"name": name, "data_tests": list(listed)} for name, listed in tests.items()]
    source = {"name": "raw", "schema": project.warehouse.raw, "tables": tables}
    project.write("models/sources.yml", {"sources": [source]})


def millions(rows: int) -> str:
    return f"{rows / 1e6:g}M"
