"""Tell quickly that a project does not declare something, which saves a dbt process."""

import os
import re
from pathlib import Path

from seamgate.project.settings import Settings

_OUTSIDE = re.compile(r"(?<![\w/}])(?:\.\.)?/[^\s\"',\]]+")


def may_declare(settings: Settings, key: str) -> bool:
    """Whether the key occurs in YAML under the project, its packages, or a path that it names."""
    project = settings.project_dir
    paths = re.findall(rb"-paths?:(?:.|\n\s*-)*", (project / "dbt_project.yml").read_bytes())
    outside = _OUTSIDE.findall(os.fsdecode(b" ".join(paths)))
    seen = {settings.target_path.resolve(), (project / "dbt_packages/seamgate").resolve()}
    seen.discard(project.resolve())
    roots = [project, *(project / path for path in outside)]
    return any(_mentions(root, key.encode(), seen) for root in roots)


def _mentions(root: Path, key: bytes, seen: set[Path]) -> bool:
    for name, folders, files in os.walk(root, followlinks=True):
        folder = Path(name).resolve()
        if folder in seen or "pyvenv.cfg" in files:
            folders.clear()
            continue
        seen.add(folder)
        folders[:] = [child for child in folders if not child.startswith(".")]
        documents = (folder / file for file in files if file.endswith((".yml", ".yaml")))
        if any(os.access(d, os.R_OK) and key in d.read_bytes() for d in documents):
            return True
    return False
