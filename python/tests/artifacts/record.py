"""Record the artifacts of one dbt version: `python record.py path/to/dbt`.

Macros and docs are dbt's own text and most of the file, so only the name of one is kept.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]
JOURNAL = "macro.seamgate.journal_start"


def record(dbt):
    with tempfile.TemporaryDirectory() as parent:
        folder = shutil.copytree(HERE / "project", Path(parent, "shop"))
        package = folder / "dbt_packages/seamgate"
        for part in ("macros", "tests"):
            shutil.copytree(ROOT / part, package / part)
        (package / "dbt_project.yml").write_text((ROOT / "dbt_project.yml").read_text())
        (folder / "packages.yml").write_text("packages: [{local: dbt_packages/seamgate}]")
        subprocess.run([dbt, "build", "--profiles-dir", "."], cwd=folder, check=False)
        for name in ("manifest.json", "run_results.json"):
            text = (folder / "target" / name).read_text().replace(str(folder), "shop")
            document = json.loads(text)
            document["metadata"].update(env={}, user_id=None)
            if name == "manifest.json":
                document.update(macros={JOURNAL: {"name": document["macros"][JOURNAL]["name"]}})
                own = {key: raw for key, raw in document["disabled"].items() if ".shop." in key}
                document.update(docs={}, disabled=own)
            path = HERE / "recorded" / document["metadata"]["dbt_version"] / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(document) + "\n")


if __name__ == "__main__":
    record(sys.argv[1])
