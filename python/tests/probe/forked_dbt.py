"""Have seamgate start its `dbt parse` as a fork, which spares each probe the import of dbt."""

import multiprocessing
from pathlib import Path
from subprocess import CompletedProcess
from unittest.mock import patch

from harness import process


def fork_dbt():
    """For the harness's `before`: it lasts as long as the command's process."""
    patch.object(process, "_context", multiprocessing.get_context("fork")).start()
    patch("seamgate.project.dbt_process.subprocess", run=_run).start()


def _run(command, **_):
    finished = process.Running("dbt", command[1:], Path.cwd()).wait()
    return CompletedProcess(command, finished.code, finished.stdout, finished.stderr)
