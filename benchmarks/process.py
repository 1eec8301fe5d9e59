"""Time a command as a user starts it: a new process, imports and all."""

import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from harness.project import ENVIRONMENT

# A child's peak memory starts at its parent's, so a small process has to start the command.
STARTER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float


def cost(folder: Path, program: str, *args: str) -> Cost:
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"DBT_SEND_ANONYMOUS_USAGE_STATS": ENVIRONMENT["DBT_SEND_ANONYMOUS_USAGE_STATS"]}
    command = [sys.executable, "-c", STARTER, str(Path(sys.executable).with_name(program)), *args]
    return Cost(*map(float, subprocess.check_output(command, cwd=folder, env=environment).split()))
