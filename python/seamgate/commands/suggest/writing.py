"""`suggest --write`: each addition into its file."""

from collections.abc import Sequence
from pathlib import Path

from seamgate.commands.suggest.declarations import HOST, PROJECT_FILE, Addition, by_file
from seamgate.commands.suggest.editing import Unsafe, edit_file


def write(project_dir: Path, additions: Sequence[Addition]) -> dict[str, str | None]:
    """By file: why it was left as it is, or None if it was written."""
    outcomes: dict[str, str | None] = {}
    for file, document in by_file(additions).items():
        is_host = any(source["name"] == HOST for source in document.get("sources", ()))
        try:
            if is_host and outcomes.get(PROJECT_FILE):
                raise Unsafe(f"its tests need the guard in {PROJECT_FILE}")
            edit_file(project_dir / file, document)
            outcomes[file] = None
        except Unsafe as reason:
            outcomes[file] = str(reason)
    return outcomes
