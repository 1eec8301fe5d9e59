"""Speed as ratios: `python -m benchmarks`. Projects and servers come from the test harness."""

import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The harness forks dbt from a fresh interpreter, which has to find the harness too.
os.environ["PYTHONPATH"] = str(ROOT / "python/tests")
sys.path.insert(0, os.environ["PYTHONPATH"])
