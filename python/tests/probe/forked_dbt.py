"""Have seamgate start its `dbt parse` as a fork, which spares each probe the import of dbt."""

import multiprocessing
from pathlib import Path
from unittest.mock import patch

from harness import process
from seamgate.project.dbt_process import Exited


def fork_dbt():
    """For the harness's `before`: it lasts as long as the command's process."""
    patch.object(process, "_context", multiprocessing.get_context("fork")).start()
    patch("seamgate.project.dbt_process.run_process", _run).start()


def _run(command, env, **_):
    finished = process.Running("dbt", command[1:], Path.cwd(), env).wait()
    return Exited(finished.code, finished.output)
