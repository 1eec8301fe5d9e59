"""What the gate costs whatever the data: starting the command, and the journal's hooks."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks import ROOT
from benchmarks.measure import Figure, Settings, figure, new_project
from benchmarks.process import cost
from harness.gate import UNIQUE_ID, published, ref
from harness.project import Project
from seamgate.demo.folder import lay_out

MODELS = 500


def figures(settings: Settings) -> Iterator[Figure]:
    yield from starting(settings)
    yield hooks(settings)


def starting(settings: Settings) -> Iterator[Figure]:
    commands = [
        ("seamgate", "--help"),
        ("dbt", "--help"),
        ("seamgate", "promote"),
        ("dbt", "parse"),
    ]
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, "example")
        lay_out(folder)
        cost(folder, "dbt", "deps")
        rounds = []
        for _ in range(settings.repeats + 1):  # The first fills the caches.
            cost(folder, "dbt", "build")
            rounds.append([cost(folder, *command).seconds for command in commands])
    our_help, dbt_help, promote, parse = zip(*rounds[1:], strict=True)
    yield figure("`seamgate --help`", "`dbt --help`", 0.2, our_help, dbt_help)
    yield figure("`promote` on the example", "a warm `dbt parse`", 1.0, promote, parse)


def hooks(settings: Settings) -> Figure:
    count = settings.rows(MODELS)
    with new_project("duckdb") as journaled, new_project("duckdb") as bare:
        package = bare.folder / "dbt_packages/seamgate/dbt_project.yml"
        package.unlink()
        declared = yaml.safe_load((ROOT / "dbt_project.yml").read_text("utf-8"))
        package.write_text(yaml.safe_dump({k: v for k, v in declared.items() if "on-run" not in k}))
        for project in (journaled, bare):
            write_models(project, count)
            project.dbt("build")
        rounds = [
            [cost(project.folder, "dbt", "build").seconds for project in (journaled, bare)]
            for _ in range(settings.repeats)
        ]
        assert not bare.warehouse.relations(f"{bare.schema}_seamgate")
    ours, theirs = zip(*rounds, strict=True)
    work = f"`dbt build` with the journal's hooks, {count} one-row models and as many tests"
    return figure(work, "without the hooks", 1.03, ours, theirs)


def write_models(project: Project, count: int) -> None:
    for number in range(count):
        sql = ref(f"m{number // 2}") if number else "select 1 as id"
        config = published() if number % 10 == 0 else {}
        project.model(f"m{number}", sql, config=config, columns=UNIQUE_ID)
