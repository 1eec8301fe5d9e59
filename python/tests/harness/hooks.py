"""Step in before the statements that the package's hooks run, in a real dbt process."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from engines.faults import until


@dataclass
class Watching:
    """Pass it as `before`. `at` then sees each statement first."""

    at: Callable[[str], None]

    def __call__(self):
        from dbt.adapters.base import BaseAdapter

        execute = BaseAdapter.execute

        def watched(adapter, sql, *args, **kwargs):
            self.at(sql)
            return execute(adapter, sql, *args, **kwargs)

        BaseAdapter.execute = watched


@dataclass
class InStep:
    """Each of a job's statements that match waits for the same one of every other job."""

    folder: Path
    job: int
    jobs: int
    matching: str
    steps: int = 0

    def at(self, sql):
        if re.search(self.matching, sql):
            self.steps += 1
            (self.folder / f"step{self.steps}_{self.job}").touch()
            until(lambda: len(list(self.folder.glob(f"step{self.steps}_*"))) == self.jobs)
            time.sleep(0.1 - time.time() % 0.1)
