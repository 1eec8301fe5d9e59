"""The demo's own copy of the example project and of the dbt package."""

import shutil
from pathlib import Path

from seamgate.errors import ConfigError
from seamgate.project.bundle import PACKAGE_PARTS, bundle, copy_parts

MARKER = ".seamgate-demo"
PACKAGE = "seamgate_package"
EXAMPLE_PARTS = ("dbt_project.yml", "profiles.yml", "README.md", "models", "seeds")


def lay_out(folder: Path) -> None:
    """Make `folder` a fresh project. It must be absent, empty, or an earlier demo's."""
    root = bundle()
    try:
        _clear(folder)
        copy_parts(root / "examples/orders", EXAMPLE_PARTS, folder)
        copy_parts(root, PACKAGE_PARTS, folder / PACKAGE)
        (folder / "packages.yml").write_text(f"packages:\n  - local: {PACKAGE}\n", "utf-8")
        # From 1.12 on, dbt loads the nearest of these, and the next may be a real project's.
        (folder / ".env").touch()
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
