"""Tell quickly that a project declares no probe, which saves `seamgate run` a `dbt parse`."""

import os
import re
from pathlib import Path

from seamgate.commands.probe.declaration import META_KEY
from seamgate.project.settings import Settings

_OUTSIDE = re.compile(r"(?<![\w/}])(?:\.\.)?/[^\s\"',\]]+")


def may_declare_probes(settings: Settings) -> bool:
    """Whether the key occurs in YAML under the project, its packages, or a path that it names."""
    project = settings.project_dir
    paths = re.findall(rb"-paths?:(?:.|\n\s*-)*", (project / "dbt_project.yml").read_bytes())
    outside = _OUTSIDE.findall(os.fsdecode(b" ".join(paths)))
    seen = {settings.target_path.resolve(), (project / "dbt_packages/seamgate").resolve()}
    seen.discard(project.resolve())
    return any(_mentions(root, seen) for root in [project, *(project / path for path in outside)])


def _mentions(root: Path, seen: set[Path]) -> bool:
    for name, folders, files in os.walk(root, followlinks=True):
        folder = Path(name).resolve()
        if folder in seen or "pyvenv.cfg" in files:
            folders.clear()
            continue
        seen.add(folder)
        folders[:] = [child for child in folders if not child.startswith(".")]
        documents = (folder / file for file in files if file.endswith((".yml", ".yaml")))
        if any(os.access(d, os.R_OK) and META_KEY.encode() in d.read_bytes() for d in documents):
            return True
    return False
