"""The copy of the dbt package, and of the example, that comes with the command."""

import shutil
from collections.abc import Iterable
from pathlib import Path

# pyproject.toml puts the same parts in the wheel. Naming them leaves build litter behind.
PACKAGE_PARTS = ("dbt_project.yml", "macros", "tests", "models", "seeds")


def bundle() -> Path:
    """In a checkout, the checkout."""
    installed = Path(__file__).resolve().parents[1]
    return installed / "bundle" if (installed / "bundle").is_dir() else installed.parents[1]


def copy_parts(source: Path, parts: Iterable[str], target: Path) -> None:
    """Contents only: an installation's files may be read-only."""
    for part in parts:
        for file in [source / part, *(source / part).rglob("*")]:
            if file.is_file():
                copy = target / file.relative_to(source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
