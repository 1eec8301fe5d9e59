"""The demo's own copy of the example project and of the dbt package."""

import shutil
from pathlib import Path

from seamgate.errors import ConfigError

MARKER = ".seamgate-demo"
PACKAGE = "seamgate_package"
# pyproject.toml puts the same parts in the wheel. Naming them leaves build litter behind.
PACKAGE_PARTS = ("dbt_project.yml", "macros", "tests", "models", "seeds")
EXAMPLE_PARTS = ("dbt_project.yml", "profiles.yml", "README.md", "models", "seeds")


def lay_out(folder: Path) -> None:
    """Make `folder` a fresh project. It must be absent, empty, or an earlier demo's."""
    here = Path(__file__).resolve().parent
    root = here / "bundle" if (here / "bundle").is_dir() else here.parents[2]
    try:
        _clear(folder)
        _copy(root / "examples/orders", EXAMPLE_PARTS, folder)
        _copy(root, PACKAGE_PARTS, folder / PACKAGE)
        (folder / "packages.yml").write_text(f"packages:\n  - local: {PACKAGE}\n", "utf-8")
    except OSError as error:
        raise ConfigError(f"Could not set up the demo in {folder}: {error}") from None


def _clear(folder: Path) -> None:
    # The marker names its folder, so a copy that someone has made their own is not the demo's.
    marker, mark = folder / MARKER, b"`seamgate demo` may replace " + bytes(folder)
    is_ours = marker.is_file() and marker.read_bytes() == mark
    if folder.exists() and not is_ours and (not folder.is_dir() or any(folder.iterdir())):
        raise ConfigError(
            f"{folder} exists, and the demo did not make it. "
            "Name another folder: `seamgate demo FOLDER`."
        )
    folder.mkdir(parents=True, exist_ok=True)
    marker.write_bytes(mark)
    for entry in set(folder.iterdir()) - {marker}:
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()


def _copy(source: Path, parts: tuple[str, ...], target: Path) -> None:
    """Contents only: an installation's files may be read-only, and the demo edits its copy."""
    for part in parts:
        for file in [source / part, *(source / part).rglob("*")]:
            if file.is_file():
                copy = target / file.relative_to(source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
