"""Readers that go on reading while releases are made."""

import threading
import time
from collections import Counter
from contextlib import closing, contextmanager
from dataclasses import dataclass, field

from harness.gate import published

MODELS = {"built": "table", "copied": "incremental", "frozen": "view"}
ROWS = 100


def declare(project, **variables):
    """Three models of `ROWS` rows, each row marked with the night that built it."""
    project.configure(vars=variables)
    numbers = ", ".join(f"({n})" for n in range(ROWS))
    rows = f"select id, {{{{ env_var('NIGHT') }}}} as night from (values {numbers}) as v (id)"
    project.model("built", rows, config=published("table"))
    config = published("incremental") | {
        "unique_key": "id",
        "incremental_strategy": "delete+insert",
    }
    for name, given in (("copied", config), ("frozen", published("view"))):
        project.model(name, "select * from {{ ref('built') }}", config=given)


def release(project, night):
    project.dbt("build", env={"NIGHT": str(night)})
    assert project.seamgate("promote", "--json").json["release"] == night


@dataclass
class Tally:
    reads: int = 0
    failed: Counter = field(default_factory=Counter)
    mixed: int = 0
    """Statements that saw two releases."""
    short: int = 0
    """Statements that missed rows."""
    nights: set = field(default_factory=set)
    longest_seconds: float = 0


@contextmanager
def reading(project, pause=0.01):
    """Two readers, who take the views in opposite orders: that is what deadlocks."""
    tally, is_over, counting = Tally(), threading.Event(), threading.Lock()

    def read(models):
        query = " union all ".join(
            f"select night, count(*) from {project.schema}_published.{model} group by night"
            for model in models
        )
        with closing(project.warehouse.connect()) as connection:
            while not is_over.wait(pause):
                start, rows, error = time.monotonic(), [], None
                try:
                    cursor = connection.cursor()
                    cursor.execute(query)
                    rows = cursor.fetchall()
                except Exception as refusal:
                    error = str(refusal)
                with counting:
                    _count(tally, rows, error, time.monotonic() - start)

    threads = [threading.Thread(target=read, args=([*MODELS][::way],)) for way in (1, -1)]
    for thread in threads:
        thread.start()
    try:
        yield tally
    finally:
        is_over.set()
        for thread in threads:
            thread.join()


def _count(tally, rows, error, seconds):
    tally.reads += 1
    tally.longest_seconds = max(tally.longest_seconds, seconds)
    if error:
        tally.failed[error] += 1
        return
    nights = {night for night, _ in rows}
    tally.nights |= nights
    tally.mixed += len(nights) > 1
    tally.short += [count for _, count in rows] != [ROWS] * len(MODELS)
