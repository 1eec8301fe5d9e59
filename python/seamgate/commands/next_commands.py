"""The commands that clear a model's holds."""

import shlex
from collections.abc import Container, Iterator, Mapping, Sequence

from seamgate.assess.hold_rows import held_versions
from seamgate.commands.present import Present
from seamgate.commands.rebuilding import batch_commands, with_all_around
from seamgate.graph import UNREFRESHED, Manifest, Node
from seamgate.ledger.chain import Link
from seamgate.ledger.rows import HoldRow
from seamgate.verdict.batches import gaps_after
from seamgate.verdict.builds import RESET
from seamgate.verdict.facts import Batch
from seamgate.verdict.holds import Reason
from seamgate.verdict.judge import Judgement
from seamgate.verdict.timeline import Version

_LEAVING_ROWS = (
    "check_failed",
    "changed_since_tested",
    "partial_build",
    "rolled_back",
    "carries_held_rows",
)

_REFRESH = "if it still has the wrong rows. It loses any that its input no longer has"
_RESET = "to set its held rows aside. It loses any since its release that its input no longer has"
_RESET_SNAPSHOT = "only if it is still held. It loses all its history since its release"
_LACKING = "to build its batches again. It loses any of their rows that its input no longer has"

Step = tuple[str, str]
"""When to run a command, and the command."""
HoldKey = tuple[str, str, str, str]
"""A node, its build's run, the reason, and the message: a view can be held for two sets of rows."""


def next_commands(state: Present, links: Sequence[Link], served: Container[str]) -> Iterator[Step]:
    roots = [link.hold for link in links if link.is_root]
    if not roots:
        yield from [("to publish it", "seamgate promote")] if state.is_ready else []
        return
    shortcuts = dict(_shortcuts(state.judgement)) if state.judgement else {}
    ways = [(h, shortcuts.get((h.unique_id, h.invocation_id, h.reason, h.message))) for h in roots]
    # What clears the rows that a model carries clears the earlier builds that brought them.
    cleared = {
        h.unique_id for h, way in ways if way is not None and h.reason == "carries_held_rows"
    }
    ways = [(hold, way) for hold, way in ways if hold.is_latest or hold.unique_id not in cleared]
    if all(way == [] for _, way in ways):
        yield "which runs the tests again, and then judges", "seamgate promote"
        return
    rebuilt = [hold for hold, way in ways if way is None]
    carrying = _carrying(state, links) if any(h.reason in _LEAVING_ROWS for h in rebuilt) else []
    resets = list({h.unique_id: h for h in carrying if h.unique_id in served}.values())
    snapshots = [hold for hold in resets if hold.unique_id.startswith("snapshot.")]
    yield from (_reset(_RESET, hold) for hold in resets if hold not in snapshots)
    if stale := [_selector(state, hold) for hold in rebuilt if hold.reason == "source_stale"]:
        command = shlex.join(["dbt", "source", "freshness", "--select", *dict.fromkeys(stale)])
        yield "once it is loaded", command
    refreshed = _refreshed(state.manifest, [h for h in carrying if h.unique_id not in served])
    refreshed += _behind_rollbacks(state.manifest, rebuilt, served)
    steps = [step for _, way in ways for step in way or ()]
    yield from _builds(state, links, rebuilt, refreshed, steps)
    yield "then", "seamgate promote"
    yield from _last_resort(state, snapshots, resets)
    yield from _overrides(links, [hold for hold, way in ways if way != []])


def _reset(occasion: str, hold: HoldRow) -> Step:
    return occasion, f"seamgate reset-candidate {shlex.quote(hold.model)}"


def _refreshed(manifest: Manifest | None, holds: Sequence[HoldRow]) -> list[str]:
    nodes = manifest.nodes if manifest else {}
    models = (hold.unique_id for hold in holds if hold.unique_id.startswith("model."))
    return [key for key in models if key not in nodes or nodes[key].materialized not in UNREFRESHED]


def _builds(
    state: Present,
    links: Sequence[Link],
    rebuilt: Sequence[HoldRow],
    refreshed: Sequence[str],
    steps: Sequence[Step],
) -> Iterator[Step]:
    """`steps` are those of the holds that need no rebuild."""
    manifest, names = state.manifest, {h.unique_id: _selector(state, h) for _, h in links}
    nodes = manifest.nodes if manifest else {}
    keys = [hold.unique_id for hold in rebuilt if hold.reason != "breaking_change"]
    keys += [h.subject for h in rebuilt if h.reason == "group_held" and h.subject in nodes]
    to_build = {key: f"@{names[key]}" for key in keys if key not in nodes}
    to_build |= {key: with_all_around(manifest, key) for key in keys if manifest and key in nodes}
    crossed = [h.unique_id for _, h in links if h.upstream_id and h.unique_id.startswith("source.")]
    if manifest is None or not nodes.keys() >= set(refreshed):
        yield from _building("once it is mended", [*to_build.values()])
        for key in refreshed:
            yield from _building(_REFRESH, [names[key]], is_refresh=True)
            yield from _building("after that", [f"{names[key]}+"])
        yield from steps
        for key in reversed(crossed):
            yield from _building("after that", [f"{names[key]}+"])
        return
    windows = _held_batches(state.judgement, names) if state.judgement and rebuilt else {}
    sources = [node for node in nodes.values() if node.id in crossed]
    first, *later = _in_turn(manifest, sources, to_build, refreshed, [f"{s}+" for s in windows])
    yield from first
    yield from ((_LACKING, c) for name in windows for c in batch_commands(name, windows[name]))
    yield from (*steps, *(step for turn in later for step in turn))


def _last_resort(
    state: Present, snapshots: Sequence[HoldRow], resets: Sequence[HoldRow]
) -> Iterator[Step]:
    """A snapshot cannot build again what a reset takes out. Its children have read it once more."""
    yield from (_reset(_RESET_SNAPSHOT, hold) for hold in snapshots)
    keys = {hold.unique_id for hold in snapshots}
    below = state.manifest.descendants(*keys) - keys if state.manifest else ()
    yield from (_reset("and with it", hold) for hold in resets if hold.unique_id in below)
    yield from _building("after that", [f"{_selector(state, hold)}+" for hold in snapshots])
    yield from [("and again", "seamgate promote")] if snapshots else []


def _overrides(links: Sequence[Link], holds: Sequence[HoldRow]) -> Iterator[Step]:
    # An override of the rows that a model carries covers the builds that brought them.
    roots = [link.hold for link in links if link.is_root]
    carriers = {h.unique_id for h in roots if h.is_latest and h.reason == "carries_held_rows"}
    roots = [hold for hold in roots if hold.is_latest or hold.unique_id not in carriers]
    final = {hold.unique_id for hold in roots if hold.is_final or not hold.is_latest}
    has_skipped = any(link.hold.build_status == "skipped" for link in links)
    for hold in roots:
        if hold in holds and hold.unique_id not in final and hold.reason != "not_tested":
            until = " --until 1d" if has_skipped and hold.unique_id.startswith("source.") else ""
            command = f"seamgate override {shlex.quote(hold.model)} --reason '...'{until}"
            yield "or, to accept it as it is", command


def _building(
    occasion: str, selected: Sequence[str], left_out: Sequence[str] = (), is_refresh: bool = False
) -> Iterator[Step]:
    words = ["dbt", "build", *["--full-refresh"] * is_refresh, "--select", *dict.fromkeys(selected)]
    if selected:
        yield occasion, shlex.join([*words, *(["--exclude", *left_out] if left_out else ())])


def _in_turn(
    manifest: Manifest,
    sources: Sequence[Node],
    to_build: Mapping[str, str],
    refreshed: Sequence[str],
    left_out: Sequence[str],
) -> Iterator[list[Step]]:
    """dbt does not know that these sources are the tables of models, so each has its own turn."""

    def turn_of(key: str) -> int:
        above = manifest.ancestors(key) if key in manifest.nodes else ()
        return max((n for n, source in enumerate(sources, 1) if source.id in above), default=0)

    turns = {key: turn_of(key) for key in {*to_build, *refreshed}}
    readers = [f"{source.selector}+" for source in sources]
    for turn in range(len(sources) + 1):
        selected = [selector for key, selector in to_build.items() if turns[key] == turn]
        selected += readers[turn - 1 : turn] if turn else []
        own = [key for key in refreshed if turns[key] == turn]
        occasion = "after that" if turn else "once it is mended"
        waiting = () if turn or own else left_out
        yield list(_rebuilds(manifest, occasion, selected, own, [*readers[turn:], *waiting]))


def _rebuilds(
    manifest: Manifest,
    occasion: str,
    to_build: Sequence[str],
    refreshed: Sequence[str],
    later: Sequence[str],
) -> Iterator[Step]:
    """Any other model that keeps rows waits until its parents are sound, and keeps its own."""

    def keeping_below(*keys: str) -> list[str]:
        others = (n for n in manifest.nodes.values() if n.keeps_rows and n.id not in refreshed)
        return [f"{n.selector}+" for n in others if not manifest.ancestors(n.id).isdisjoint(keys)]

    yield from _building(occasion, to_build, [*keeping_below(*refreshed), *later])
    for key in sorted(set(refreshed), key=manifest.order.__getitem__):
        below, name = keeping_below(key), manifest.nodes[key].selector
        yield from _building(_REFRESH, [f"{name}+"], [*below, *later], is_refresh=True)
        yield from _building("either way", below, later)


def _behind_rollbacks(
    manifest: Manifest | None, holds: Sequence[HoldRow], served: Container[str]
) -> list[str]:
    """No test has found what was wrong, so it may have come from an incremental ancestor."""
    if manifest is None:
        return []
    withdrawn = {h.unique_id for h in holds if h.reason == "rolled_back"} & manifest.nodes.keys()
    above = (manifest.nodes[key] for key in manifest.ancestors(*withdrawn))
    return [n.id for n in above if n.materialized == "incremental" and n.id not in served]


def _shortcuts(judgement: Judgement) -> Iterator[tuple[HoldKey, list[Step]]]:
    """The holds that need no rebuild, with what they need. Nothing, if `promote` settles them."""
    assessor = judgement.assessor
    for version, holds in held_versions(judgement):
        node, taints = version.node, assessor.carried.taints(version)
        name = node.selector
        for hold in holds:
            key = (node.id, version.build.run.id, hold.reason.value, hold.message)
            check = assessor.timeline.manifest.checks.get(hold.check_id or "")
            if hold.retest:
                yield key, []
            elif hold.reason == Reason.NOT_TESTED and check and not check.missing_refs:
                if assessor.results.can_retest(check, version):
                    yield key, [("to test it", shlex.join(["dbt", "test", "--select", name]))]
            elif hold.reason == Reason.CARRIES_HELD_ROWS and version.is_current:
                if all(taint.batch for taint in taints):
                    commands = batch_commands(name, (t.batch for t in taints if t.batch))
                    yield key, [(_LACKING, command) for command in commands]
                elif all(t.is_untested or t.check_id for t in taints) and any(
                    assessor.carried.retests(version)
                ):
                    yield key, []


def _held_batches(judgement: Judgement, node_ids: Container[str]) -> dict[str, set[Batch]]:
    """By selector: those that a plain build does not go back to. Descendants come with them."""
    assessor, timeline = judgement.assessor, judgement.assessor.timeline
    found: dict[str, set[Batch]] = {}
    for node in timeline.manifest.nodes.values():
        if node.is_source or node.id not in node_ids:
            continue
        version: Version | None = timeline.standing(node)
        batches = {gap.batch for gap in gaps_after(timeline.standing(node).build) if gap.batch}
        while version and assessor.open(version):
            batches.update(version.build.result.details.batches)
            batches.update(taint.batch for taint in assessor.carried.taints(version) if taint.batch)
            version = assessor.carried.built_on(version)
        if batches and timeline.manifest.ancestors(node.id).isdisjoint(found):
            found[node.id] = batches
    return {timeline.manifest.nodes[key].selector: found[key] for key in found}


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
            and hold.build_status in ("success", RESET)
        )
    ]


def _selector(state: Present, hold: HoldRow) -> str:
    if state.manifest and (node := state.manifest.nodes.get(hold.unique_id)):
        return node.selector
    return f"source:{hold.model}" if hold.unique_id.startswith("source.") else hold.model
