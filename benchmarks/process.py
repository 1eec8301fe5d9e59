"""Time a command as a user starts it: a new process, imports and all."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from harness.project import ENVIRONMENT


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float


def cost(folder: Path, program: str, *args: str) -> Cost:
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"DBT_SEND_ANONYMOUS_USAGE_STATS": ENVIRONMENT["DBT_SEND_ANONYMOUS_USAGE_STATS"]}
    command = [Path(sys.executable).with_name(program), *args]
    start = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), command)
    return Cost(seconds, usage.ru_maxrss / 1024)
