"""The commands that clear a model's holds."""

import shlex
from collections.abc import Container, Iterator, Sequence

from seamgate.commands.chain import Link
from seamgate.commands.present import Present
from seamgate.ledger.rows import HoldRow

_LEAVING_ROWS = ("check_failed", "partial_build", "rolled_back", "carries_held_rows")


def next_commands(
    state: Present, links: Sequence[Link], served: Container[str]
) -> Iterator[tuple[str, str]]:
    """When to run each, and the command."""
    roots = [link.hold for link in links if link.is_root]
    if not roots:
        yield from [("to publish it", "seamgate promote")] if state.is_ready else []
        return
    untested = [h for h in roots if h.reason == "not_tested" and "has not run" in h.message]
    untested = [hold for hold in untested if hold.is_latest]
    carrying = _carrying(state, links) if any(h.reason in _LEAVING_ROWS for h in roots) else []
    for hold in carrying:
        if hold.unique_id in served:
            command = f"seamgate reset-candidate {shlex.quote(hold.model)}"
            yield "to set its held rows aside, before you build", command
    # `@` selects a node, its descendants, and all that those read, so every check has a result.
    to_build = (
        f"@{_selector(h)}" for h in roots if h not in untested and h.reason != "breaking_change"
    )
    if selected := list(dict.fromkeys(to_build)):
        yield "once it is mended", shlex.join(["dbt", "build", "--select", *selected])
    for hold in carrying:
        if hold.unique_id not in served and hold.unique_id.startswith("model."):
            command = f"dbt build --full-refresh --select {shlex.quote(hold.model + '+')}"
            yield "if it still has the held rows", command
    if selected := list(dict.fromkeys(map(_selector, untested))):
        yield "to test it", shlex.join(["dbt", "test", "--select", *selected])
    yield "then", "seamgate promote"
    final = {hold.unique_id for hold in roots if hold.is_final or not hold.is_latest}
    for hold in roots:
        if hold.unique_id not in final and hold.reason != "not_tested":
            until = " --until 1d" if hold.unique_id.startswith("source.") else ""
            command = f"seamgate override {shlex.quote(hold.model)} --reason '...'{until}"
            yield "or, to accept it as it is", command


def _carrying(state: Present, links: Sequence[Link]) -> list[HoldRow]:
    """The holds of the models whose next build would go on from held rows."""
    nodes = state.manifest.nodes if state.manifest else {}
    keeping = {key for key, node in nodes.items() if node.keeps_rows}
    return [
        hold
        for _, hold in links
        if hold.reason == "carries_held_rows"
        or (
            hold.reason in (*_LEAVING_ROWS, "upstream_held")
            and hold.unique_id in keeping
            and hold.build_status == "success"
        )
    ]


def _selector(hold: HoldRow) -> str:
    return f"source:{hold.model}" if hold.unique_id.startswith("source.") else hold.model
