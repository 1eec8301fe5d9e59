"""A DuckDB ledger of many nights, without running dbt for each.

dbt and `promote` make the first two nights. Those in the middle are copies of the second, in every
table. For the last few only the journal is copied, and `promote` does the rest, so it is the gate
that decides how much of the past it still needs.
"""

import shutil
from datetime import timedelta
from pathlib import Path

from harness.gate import ids, published, ref, source
from harness.project import Project
from seamgate.commands.promote import promote
from seamgate.commit.session import open_ledger
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import TABLES
from seamgate.plan.promotion import Promotion
from seamgate.project.settings import Settings

MODELS, REPLAYED = 30, 8
JOURNAL = ("runs", "node_results", "stamps")


class LongLedger:
    def __init__(self, project: Project, is_troubled: bool) -> None:
        self.folder, self.file = project.folder, Path(project.warehouse.output()["path"])
        self.settings = Settings.resolve(project.folder, project.folder)
        self.held = {"failing", "carrying"} if is_troubled else set()
        _write_models(project, is_troubled)
        for selection in ([], ["--exclude", "stale"] if is_troubled else []):
            project.dbt("build", *selection, code=int(is_troubled))
            promote(self.settings)
        self.run_id = project.artifact("run_results")["metadata"]["invocation_id"]
        self.artifacts = {
            path: path.read_text()
            for path in (self.folder / "target" / f"{n}.json" for n in ("manifest", "run_results"))
        }
        self.two_nights = shutil.copy(self.file, self.folder / "two_nights")

    def grown_to(self, runs: int) -> Path:
        """A copy of the database with so many runs, of which the last is not promoted yet."""
        shutil.copy(self.two_nights, self.file)
        with open_ledger(self.settings) as ledger:
            self._copy_nights(ledger, runs - 2 - REPLAYED)
        for night in range(REPLAYED):
            if night:
                self.check(promote(self.settings))
            with open_ledger(self.settings) as ledger:
                self._replay(ledger, f"replay-{night}")
                count = f"select count(distinct invocation_id) from {ledger.sql.table('runs')}"
                journaled = ledger.engine.driver.scalar(count)
        retests = REPLAYED - 1 if self.held else 0  # Each promotion may then run a test again.
        assert runs <= journaled <= runs + retests
        return shutil.copy(self.file, self.folder / f"{runs}_nights")

    def check(self, report: Promotion) -> None:
        assert {model.name for model in report.models if model.holds} == self.held
        assert sum(model.outcome == "published" for model in report.models) == MODELS // 3

    def _copy_nights(self, ledger: Ledger, nights: int) -> None:
        """A day apart, and all before today. A copy's tables have expired."""
        execute, change = ledger.engine.driver.execute, ledger.last_change()
        execute(f"update {ledger.sql.table('changes')} set horizon = null")
        for name in (*JOURNAL, *TABLES):
            table, (times, texts, numbers) = ledger.sql.table(name), _columns(ledger, name)
            second = (
                f"change_id = {change.change_id}" if numbers else f"invocation_id = '{self.run_id}'"
            )
            changed = [f"{c} + to_days(night::int) as {c}" for c in times]
            changed += [f"{c} + night as {c}" for c in numbers]
            changed += [f"replace({c}, '{self.run_id}', 'night-' || night) as {c}" for c in texts]
            changed += ["object_name || night as object_name"] if name == "objects" else []
            earlier = [f"{c} = {c} - to_days({nights + 1})" for c in times]
            execute(
                f"insert into {table} select made.* replace ({', '.join(changed)}) "
                f"from {table} as made, range(1, {nights + 1}) as nights(night) where {second} "
                "order by night",
                f"update {table} set {', '.join(earlier)}",
            )
        objects = ledger.sql.table("objects")
        execute(
            f"insert into {objects} select * replace ('dropped' as event) from {objects} "
            f"where change_id > {change.change_id}"
        )

    def _replay(self, ledger: Ledger, run_id: str) -> None:
        """The second night's run again, within the next few milliseconds."""
        engine, second = ledger.engine, f"invocation_id = '{self.run_id}'"
        runs = ledger.sql.table("runs")
        span = f"select min(recorded_at), max(recorded_at) from {runs} where {second}"
        (began, ended), now = engine.driver.query(span).rows[0], engine.now()
        faster = round((ended - began) / timedelta(milliseconds=5))
        for name in JOURNAL:
            changed = [
                f"{engine.dialect.literal(now)} + ({c} - {engine.dialect.literal(began)}) / "
                f"{faster} as {c}"
                for c in _columns(ledger, name)[0]
            ]
            engine.driver.execute(
                f"insert into {ledger.sql.table(name)} select * replace ({', '.join(changed)}, "
                f"'{run_id}' as invocation_id) from {ledger.sql.table(name)} where {second}"
            )
        for path, text in self.artifacts.items():
            path.write_text(text.replace(self.run_id, run_id))


def _columns(ledger: Ledger, table: str) -> tuple[list[str], ...]:
    """Those that hold a time, a run's id, and the number of a change or a release."""
    names = ledger.engine.driver.query(f"from {ledger.sql.table(table)} limit 0").columns
    return (
        [name for name in names if name.endswith("_at")],
        [name for name in names if name.endswith("invocation_id")],
        [name for name in names if name in ("change_id", "release", "origin")],
    )


def _write_models(project: Project, is_troubled: bool) -> None:
    project.load(orders=ids(1, 2, 3), repeated=ids(1, 1))
    tested = [{"name": "id", "data_tests": ["unique", "not_null"]}]
    project.model("stale", source("orders"), columns=tested)
    for n in range(MODELS):
        kind = ("table", "incremental", "table")[n % 3]
        config = published() if n % 3 == 2 else {"materialized": kind, "unique_key": "id"}
        project.model(
            f"m{n}", ref(f"m{n - 1}" if n % 6 else "stale"), config=config, columns=tested
        )
    if is_troubled:
        recent = [{"name": "id", "data_tests": [{"unique": {"config": {"where": "id > 0"}}}]}]
        project.model("failing", source("repeated"), config=published(), columns=tested)
        project.model(
            "carrying", source("repeated"), config=published("incremental"), columns=recent
        )
