"""What to ask dbt for, so that it builds a node again and harms nothing else."""

import shlex
from collections.abc import Iterable

from seamgate.graph import Manifest
from seamgate.verdict.batches import joined
from seamgate.verdict.facts import Batch


def with_all_around(manifest: Manifest, node_id: str) -> str:
    """`@` also selects all that its descendants read, so that their checks see one night's rows.

    But a model that keeps rows, and has no part in the fault, might append its last load again.
    """
    below = manifest.descendants(node_id)
    beside = manifest.ancestors(*below) - below - manifest.ancestors(node_id)
    selector = manifest.nodes[node_id].selector
    is_safe = not any(manifest.nodes[key].keeps_rows for key in beside)
    return f"@{selector}" if is_safe else f"+{selector}+"


def batch_commands(selector: str, batches: Iterable[Batch]) -> list[str]:
    """A window applies to every microbatch model that is selected, so none above it is."""
    build = ["dbt", "build", "--select", f"{selector}+"]
    return [
        shlex.join([*build, "--event-time-start", start, "--event-time-end", end])
        for start, end in joined(batches)
    ]
