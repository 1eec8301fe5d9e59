"""The commands that clear a model's holds."""

import shlex
from collections.abc import Container, Iterable, Iterator, Sequence

from seamgate.assess.hold_rows import held_versions
from seamgate.commands.chain import Link
from seamgate.commands.present import Present
from seamgate.ledger.rows import HoldRow
from seamgate.verdict.facts import Batch
from seamgate.verdict.holds import Reason
from seamgate.verdict.judge import Judgement

_LEAVING_ROWS = (
    "check_failed",
    "changed_since_tested",
    "partial_build",
    "rolled_back",
    "carries_held_rows",
)

HoldKey = tuple[str, str, str, str | None]
"""A node, its build's run, the reason, and the check."""


def next_commands(
    state: Present, links: Sequence[Link], served: Container[str]
) -> Iterator[tuple[str, str]]:
    """When to run each, and the command."""
    roots = [link.hold for link in links if link.is_root]
    if not roots:
        yield from [("to publish it", "seamgate promote")] if state.is_ready else []
        return
    shortcuts = dict(_shortcuts(state.judgement)) if state.judgement else {}
    ways = [(h, shortcuts.get((h.unique_id, h.invocation_id, h.reason, h.check_id))) for h in roots]
    # What clears the rows that a model carries clears the earlier builds that brought them.
    cleared = {
        h.unique_id for h, way in ways if way is not None and h.reason == "carries_held_rows"
    }
    ways = [(hold, way) for hold, way in ways if hold.is_latest or hold.unique_id not in cleared]
    if all(way == [] for _, way in ways):
        yield "which runs the tests again, and then judges", "seamgate promote"
        return
    rebuilt = [hold for hold, way in ways if way is None]
    is_leaving_rows = any(hold.reason in _LEAVING_ROWS for hold in rebuilt)
    carrying = _carrying(state, links) if is_leaving_rows else []
    for hold in carrying:
        if hold.unique_id in served:
            command = f"seamgate reset-candidate {shlex.quote(hold.model)}"
            yield "to set its held rows aside, before you build", command
    if stale := [_selector(state, hold) for hold in rebuilt if hold.reason == "source_stale"]:
        command = shlex.join(["dbt", "source", "freshness", "--select", *dict.fromkeys(stale)])
        yield "once it is loaded", command
    # `@` selects a node, its descendants, and all that those read, so every check has a result.
    to_build = (f"@{_selector(state, h)}" for h in rebuilt if h.reason != "breaking_change")
    if selected := list(dict.fromkeys(to_build)):
        yield "once it is mended", shlex.join(["dbt", "build", "--select", *selected])
    for hold in carrying:
        if hold.unique_id not in served and hold.unique_id.startswith("model."):
            command = (
                f"dbt build --full-refresh --select {shlex.quote(_selector(state, hold) + '+')}"
            )
            yield "if it still has the held rows", command
    yield from (step for _, way in ways for step in way or ())
    yield "then", "seamgate promote"
    # An override of the rows that a model carries covers the builds that brought them.
    carriers = {h.unique_id for h in roots if h.is_latest and h.reason == "carries_held_rows"}
    ways = [(hold, way) for hold, way in ways if hold.is_latest or hold.unique_id not in carriers]
    final = {hold.unique_id for hold, _ in ways if hold.is_final or not hold.is_latest}
    has_skipped = any(link.hold.build_status == "skipped" for link in links)
    for hold, way in ways:
        if hold.unique_id not in final and hold.reason != "not_tested" and way != []:
            until = " --until 1d" if has_skipped and hold.unique_id.startswith("source.") else ""
            command = f"seamgate override {shlex.quote(hold.model)} --reason '...'{until}"
            yield "or, to accept it as it is", command


def _shortcuts(judgement: Judgement) -> Iterator[tuple[HoldKey, list[tuple[str, str]]]]:
    """The holds that need no rebuild, with what they need. Nothing, if `promote` settles them."""
    assessor = judgement.assessor
    for version, holds in held_versions(judgement):
        node, taints = version.node, assessor.carried.taints(version)
        name = node.selector
        for hold in holds:
            key = (node.id, version.build.run.id, hold.reason.value, hold.check_id)
            check = assessor.timeline.manifest.checks.get(hold.check_id or "")
            if hold.retest:
                yield key, []
            elif hold.reason == Reason.NOT_TESTED and check and not check.missing_refs:
                if assessor.results.can_retest(check, version):
                    yield key, [("to test it", shlex.join(["dbt", "test", "--select", name]))]
            elif hold.reason == Reason.CARRIES_HELD_ROWS and version.is_current:
                if all(taint.batch for taint in taints):
                    yield key, [_batch(name, *span) for span in _joined(t.batch for t in taints)]
                elif all(t.is_untested for t in taints) and any(assessor.carried.retests(version)):
                    yield key, []


def _joined(batches: Iterable[Batch | None]) -> list[Batch]:
    spans: list[Batch] = []
    for start, end in sorted(set(filter(None, batches))):
        is_next = spans and spans[-1][1] >= start
        spans.append((spans.pop()[0] if is_next else start, end))
    return spans


def _batch(name: str, start: str, end: str) -> tuple[str, str]:
    window = ["--event-time-start", start, "--event-time-end", end]
    command = shlex.join(["dbt", "build", "--select", f"{name}+", *window])
    return "to build the batch that it lacks", command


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


def _selector(state: Present, hold: HoldRow) -> str:
    if state.manifest and (node := state.manifest.nodes.get(hold.unique_id)):
        return node.selector
    return f"source:{hold.model}" if hold.unique_id.startswith("source.") else hold.model
