"""The commands that clear a model's holds."""

import shlex
from collections.abc import Container, Iterator, Mapping, Sequence
from enum import Enum, auto

from seamgate.assess.hold_rows import held_versions
from seamgate.commands.present import Present
from seamgate.commands.rebuilding import (
    REFRESH,
    Step,
    Windows,
    building,
    inherited,
    rebuilds,
    with_all_around,
)
from seamgate.graph import UNREFRESHED, Manifest, Node
from seamgate.ledger.chain import Link, root_holds
from seamgate.ledger.rows import HoldRow
from seamgate.verdict.builds import RESET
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

_RESET = "to set aside its rows since its release. It loses any that its next build does not select"
_RESET_SNAPSHOT = "only if it is still held. It loses all its history since its release"


class _Way(Enum):
    """What clears a hold."""

    RETEST = auto()
    """`promote` does it."""
    TEST = auto()
    WINDOWS = auto()
    REBUILD = auto()


HoldKey = tuple[str, str, str, str]
"""A node, its build's run, the reason, and the message: a view can be held for two sets of rows."""


def next_commands(state: Present, links: Sequence[Link], served: Container[str]) -> Iterator[Step]:
    roots = root_holds(links)
    if not roots:
        yield from [("to publish it", "seamgate promote")] if state.is_ready else []
        return
    shortcuts = dict(_shortcuts(state.judgement)) if state.judgement else {}
    keys = ((h, (h.unique_id, h.invocation_id, h.reason, h.message)) for h in roots)
    ways = [(hold, shortcuts.get(key, _Way.REBUILD)) for hold, key in keys]
    # What clears the rows that a model carries clears the earlier builds that brought them.
    cleared = {
        h.unique_id for h, way in ways if way != _Way.REBUILD and h.reason == "carries_held_rows"
    }
    ways = [(hold, way) for hold, way in ways if hold.is_latest or hold.unique_id not in cleared]
    if all(way == _Way.RETEST for _, way in ways):
        yield "which runs the tests again, and then judges", "seamgate promote"
        return
    rebuilt = [hold for hold, way in ways if way == _Way.REBUILD]
    lacking = any(way == _Way.WINDOWS for _, way in ways)
    has_left_rows = lacking or any(hold.reason in _LEAVING_ROWS for hold in rebuilt)
    carrying = _carrying(state, links) if has_left_rows else []
    renewed = [h for h in carrying if h.unique_id not in served or _is_stranded(state, h)]
    resets = list({h.unique_id: h for h in carrying if h not in renewed}.values())
    snapshots = [hold for hold in resets if hold.unique_id.startswith("snapshot.")]
    yield from (_reset(_RESET, hold) for hold in resets if hold not in snapshots)
    if stale := [_selector(state, hold) for hold in rebuilt if hold.reason == "source_stale"]:
        command = shlex.join(["dbt", "source", "freshness", "--select", *dict.fromkeys(stale)])
        yield "once it is loaded", command
    refreshed = _refreshed(state.manifest, renewed)
    refreshed += _behind_rollbacks(state.manifest, rebuilt, served)
    untested = [_selector(state, hold) for hold, way in ways if way == _Way.TEST]
    steps = [("to test it", shlex.join(["dbt", "test", "--select", name])) for name in untested]
    yield from _builds(state, links, rebuilt, refreshed, steps)
    yield "then", "seamgate promote"
    yield from _last_resort(state, snapshots, resets)
    yield from _overrides(links, [hold for hold, way in ways if way != _Way.RETEST])


def _reset(occasion: str, hold: HoldRow) -> Step:
    return occasion, f"seamgate reset-candidate {shlex.quote(hold.model)}"


def _is_stranded(state: Present, hold: HoldRow) -> bool:
    """It has a gap, which a reset keeps, and it is no longer built in batches."""
    assessor = state.judgement and state.judgement.assessor
    node = assessor and assessor.timeline.manifest.nodes.get(hold.unique_id)
    if not assessor or not node or node.is_microbatch:
        return False
    return any(taint.batch for taint in assessor.carried.taints(assessor.timeline.standing(node)))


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
    names |= {key: nodes[key].selector for key in refreshed if key in nodes}
    keys = [hold.unique_id for hold in rebuilt if hold.reason != "breaking_change"]
    keys += [h.subject for h in rebuilt if h.reason == "group_held" and h.subject in nodes]
    to_build = {key: f"@{names[key]}" for key in keys if key not in nodes}
    to_build |= {key: with_all_around(manifest, key) for key in keys if manifest and key in nodes}
    crossed = [h.unique_id for _, h in links if h.upstream_id and h.unique_id.startswith("source.")]
    if manifest is None or not nodes.keys() >= set(refreshed):
        yield from building("once it is mended", [*to_build.values()])
        for key in refreshed:
            yield from building(REFRESH, [names[key]], flags=["--full-refresh"])
            yield from building("after that", [f"{names[key]}+"])
        yield from steps
        for key in reversed(crossed):
            yield from building("after that", [f"{names[key]}+"])
        return
    windows = inherited(manifest, _held_batches(state.judgement, names) if state.judgement else {})
    sources = [key for key in nodes if key in crossed]
    first, *later = _in_turn(manifest, sources, to_build, refreshed, windows)
    yield from (*first, *steps, *(step for turn in later for step in turn))


def _last_resort(
    state: Present, snapshots: Sequence[HoldRow], resets: Sequence[HoldRow]
) -> Iterator[Step]:
    """A snapshot cannot build again what a reset takes out. Its children have read it once more."""
    yield from (_reset(_RESET_SNAPSHOT, hold) for hold in snapshots)
    keys = {hold.unique_id for hold in snapshots}
    below = state.manifest.descendants(*keys) - keys if state.manifest else ()
    yield from (_reset("and with it", hold) for hold in resets if hold.unique_id in below)
    yield from building("after that", [f"{_selector(state, hold)}+" for hold in snapshots])
    yield from [("and again", "seamgate promote")] if snapshots else []


def _overrides(links: Sequence[Link], holds: Sequence[HoldRow]) -> Iterator[Step]:
    # An override of the rows that a model carries covers the builds that brought them.
    roots = root_holds(links)
    carriers = {h.unique_id for h in roots if h.is_latest and h.reason == "carries_held_rows"}
    roots = [hold for hold in roots if hold.is_latest or hold.unique_id not in carriers]
    final = {hold.unique_id for hold in roots if hold.is_final or not hold.is_latest}
    has_skipped = any(link.hold.build_status == "skipped" for link in links)
    for hold in roots:
        if hold in holds and hold.unique_id not in final and hold.reason != "not_tested":
            until = " --until 1d" if has_skipped and hold.unique_id.startswith("source.") else ""
            command = f"seamgate override {shlex.quote(hold.model)} --reason '...'{until}"
            yield "or, to accept it as it is", command


def _in_turn(
    manifest: Manifest,
    sources: Sequence[str],
    to_build: Mapping[str, str],
    refreshed: Sequence[str],
    windows: Windows,
) -> Iterator[list[Step]]:
    """dbt does not know that these sources are the tables of models, so each has its own turn."""

    def turn_of(key: str) -> int:
        above = manifest.ancestors(key) if key in manifest.nodes else ()
        return max((n for n, source in enumerate(sources, 1) if source in above), default=0)

    turns = {key: turn_of(key) for key in {*to_build, *refreshed, *windows}}
    for turn in range(len(sources) + 1):
        selected = [selector for key, selector in to_build.items() if turns[key] == turn]
        selected += [f"{manifest.nodes[sources[turn - 1]].selector}+"] if turn else []
        own = [key for key in refreshed if turns[key] == turn]
        batched = {key: spans for key, spans in windows.items() if turns[key] == turn}
        occasion = "after that" if turn else "once it is mended"
        yield list(rebuilds(manifest, occasion, selected, own, batched, sources[turn:]))


def _behind_rollbacks(
    manifest: Manifest | None, holds: Sequence[HoldRow], served: Container[str]
) -> list[str]:
    """No test has found what was wrong, so it may have come from an incremental ancestor."""
    if manifest is None:
        return []
    withdrawn = {h.unique_id for h in holds if h.reason == "rolled_back"} & manifest.nodes.keys()
    above = (manifest.nodes[key] for key in manifest.ancestors(*withdrawn))
    return [n.id for n in above if n.materialized == "incremental" and n.id not in served]


def _shortcuts(judgement: Judgement) -> Iterator[tuple[HoldKey, _Way]]:
    """The holds that need no rebuild."""
    assessor = judgement.assessor
    for version, holds in held_versions(judgement):
        node, taints = version.node, assessor.carried.taints(version)
        for hold in holds:
            key = (node.id, version.build.run.id, hold.reason.value, hold.message)
            check = assessor.timeline.manifest.checks.get(hold.check_id or "")
            if hold.retest:
                yield key, _Way.RETEST
            elif hold.reason == Reason.NOT_TESTED and check and not check.missing_refs:
                if assessor.results.can_retest(check, version):
                    yield key, _Way.TEST
            elif hold.reason == Reason.CARRIES_HELD_ROWS and version.is_current:
                if all(taint.batch for taint in taints) and node.is_microbatch:
                    yield key, _Way.WINDOWS
                elif all(t.is_untested or t.check_id for t in taints) and any(
                    assessor.carried.retests(version)
                ):
                    yield key, _Way.RETEST


def _held_batches(judgement: Judgement, node_ids: Container[str]) -> dict[str, set[Batch]]:
    """Those that a plain build does not go back to."""
    assessor, timeline = judgement.assessor, judgement.assessor.timeline
    found: dict[str, set[Batch]] = {}
    for node in timeline.manifest.nodes.values():
        if not (node.is_microbatch and node.id in node_ids):
            continue
        standing = timeline.standing(node)
        found[node.id] = set(assessor.carried.gaps(standing))
        version = None if _has_sound_rows(judgement, node) else standing
        while version and assessor.open(version):
            found[node.id].update(version.build.result.details.batches)
            version = assessor.carried.built_on(version)
    return found


def _has_sound_rows(judgement: Judgement, node: Node) -> bool:
    """Whether its table has no held rows, though it may lack some."""
    assessor = judgement.assessor
    version = assessor.timeline.standing(node)
    are_gaps = node.is_microbatch and all(taint.batch for taint in assessor.carried.taints(version))
    return all(h.reason == Reason.CARRIES_HELD_ROWS and are_gaps for h in assessor.open(version))


def _carrying(state: Present, links: Sequence[Link]) -> list[HoldRow]:
    """The holds of the models whose next build would go on from held rows."""
    nodes, judgement = state.manifest.nodes if state.manifest else {}, state.judgement
    keeping = {key for key, node in nodes.items() if node.keeps_rows}
    linked = keeping.intersection(hold.unique_id for _, hold in links)
    sound = {key for key in linked if judgement and _has_sound_rows(judgement, nodes[key])}
    return [
        hold
        for _, hold in links
        if hold.unique_id not in sound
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
