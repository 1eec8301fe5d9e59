"""Models that are published together or not at all."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from seamgate.graph import Manifest, Node


@dataclass(frozen=True, eq=False)
class Group:
    name: str | None
    """None for a model that is on its own."""
    members: tuple[Node, ...]


def groups(manifest: Manifest) -> Mapping[str, Group]:
    """Each published model's group: by `seamgate_group`, and as outputs of a reconciliation."""
    ties: dict[str, list[str]] = defaultdict(list)
    for node in manifest.published:
        if node.policy.group:
            ties[node.policy.group.lower()].append(node.id)
    for check in manifest.checks.values():
        outputs = [key for key in check.outputs if manifest.nodes[key].is_published]
        if len(outputs) > 1:
            ties[check.label] += outputs
    names: dict[str, list[str]] = defaultdict(list)
    for name, members in ties.items():
        for node_id in members:
            names[node_id].append(name)

    found: dict[str, Group] = {}
    for node in manifest.published:
        if node.id in found:
            continue
        joined, ids = list(names[node.id]), {node.id}
        for name in joined:
            ids.update(ties[name])
            joined += {other for key in ties[name] for other in names[key]} - set(joined)
        ordered = tuple(manifest.nodes[key] for key in sorted(ids, key=manifest.order.__getitem__))
        found |= dict.fromkeys(ids, Group(" + ".join(sorted(set(joined))) or None, ordered))
    return found
