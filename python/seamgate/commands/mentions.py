"""Tell quickly that a project does not declare something, which saves a dbt process."""

import os
from collections.abc import Iterator
from pathlib import Path

from seamgate.project.settings import Settings, load_project


def may_declare(settings: Settings, *keys: str) -> bool:
    """Whether a key occurs in YAML that dbt may read, of the project or of its packages."""
    project, home = load_project(settings), settings.project_dir
    packages = (p for p in (home / project.packages_install_path).glob("*") if p.name != "seamgate")
    roots = [*(home / path for path in project.all_source_paths), *packages]
    seen: set[Path] = set()
    files = [*home.glob("*.yml"), *(file for root in roots for file in _documents(root, seen))]
    texts = (file.read_bytes() for file in files if os.access(file, os.R_OK))
    return any(key.encode() in text for text in texts for key in keys)


def _documents(root: Path, seen: set[Path]) -> Iterator[Path]:
    """A local package is a whole checkout, perhaps with a venv and a link to itself."""
    for name, folders, files in os.walk(root, followlinks=True):
        folder = Path(name).resolve()
        if folder in seen or ("pyvenv.cfg" in files and "dbt_project.yml" not in files):
            folders.clear()
            continue
        seen.add(folder)
        folders[:] = [child for child in folders if child != ".git"]
        yield from (folder / file for file in files if file.endswith((".yml", ".yaml")))
