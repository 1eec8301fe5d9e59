"""What to ask dbt for, so that it builds a node again and harms nothing else."""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from seamgate.graph import Manifest, Node
from seamgate.verdict.facts import Batch
from seamgate.verdict.spans import joined

REFRESH = "if it still has the wrong rows. It loses any that its input no longer has"
_LACKING = "to build its batches again. It loses any of their rows that its input no longer has"

Step = tuple[str, str]
"""When to run a command, and the command."""
Windows = Mapping[str, Sequence[Batch]]
"""By a microbatch model's id: the stretches that it has to build."""


def with_all_around(manifest: Manifest, node_id: str) -> str:
    """`@` also selects all that its descendants read, so that their checks see one night's rows.

    But a model that keeps rows, and has no part in the fault, might append its last load again.
    """
    below = manifest.descendants(node_id)
    beside = manifest.ancestors(*below) - below - manifest.ancestors(node_id)
    selector = manifest.nodes[node_id].selector
    is_safe = not any(manifest.nodes[key].keeps_rows for key in beside)
    return f"@{selector}" if is_safe else f"+{selector}+"


def building(
    occasion: str, selected: Iterable[str], left_out: Sequence[str] = (), flags: Sequence[str] = ()
) -> Iterator[Step]:
    if names := dict.fromkeys(selected):
        excluded = ["--exclude", *dict.fromkeys(left_out)] if left_out else []
        yield occasion, shlex.join(["dbt", "build", "--select", *names, *flags, *excluded])


def window_flags(span: Batch) -> list[str]:
    return ["--event-time-start", span[0], "--event-time-end", span[1]]


def inherited(manifest: Manifest, lacking: Mapping[str, Iterable[Batch]]) -> Windows:
    """A microbatch model has to build again the batches that it read of another."""
    found: dict[str, list[Batch]] = defaultdict(list)
    for node_id, batches in lacking.items():
        for key in manifest.descendants(node_id):
            found[key] += batches if manifest.nodes[key].is_microbatch else ()
    return {key: joined(batches) for key, batches in found.items() if batches}


def rebuilds(
    manifest: Manifest,
    occasion: str,
    first: Sequence[str],
    refreshed: Collection[str],
    windows: Windows,
    later: Collection[str] = (),
) -> Iterator[Step]:
    """`first` has selectors, and `later` the sources whose readers have a turn of their own.

    A model that keeps rows is built once its parents are whole, and then once, or once a window.
    """
    special, put_off = {*refreshed, *windows}, manifest.descendants(*later)
    below = manifest.descendants(*special) - put_off
    waiting = [node for node in manifest.nodes.values() if node.id in below and node.keeps_rows]

    def and_below(nodes: Iterable[Node]) -> list[str]:
        return [f"{node.selector}+" for node in nodes]

    readers = and_below(manifest.nodes[key] for key in later)

    def step(when: str, nodes: Sequence[Node], flags: Sequence[str] = ()) -> Iterator[Step]:
        reached = manifest.descendants(*(node.id for node in nodes))
        waiting[:] = [node for node in waiting if node not in nodes]
        left_out = and_below(node for node in waiting if node.id in reached)
        return building(when, and_below(nodes), [*left_out, *readers], flags)

    # A plain build may be all that a model needs, and then it is not refreshed.
    left_out = and_below(node for node in waiting if node.id not in refreshed)
    yield from building(occasion, first, [*left_out, *readers])
    after = "either way" if refreshed else "after that"
    for node in [node for node in waiting if node.id in special]:
        above = manifest.ancestors(*node.parents)
        yield from step(after, [other for other in waiting if other.id in above])
        if node.id in refreshed:
            yield from step(REFRESH, [node], ["--full-refresh"])
        for span in () if node.id in refreshed else windows[node.id]:
            yield from step(_LACKING, [node], window_flags(span))
    yield from step(after, [*waiting])
