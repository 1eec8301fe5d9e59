"""Turn the journal's results into each model's attempts, in order."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from seamgate.graph import Manifest, Node
from seamgate.verdict.facts import BEFORE_JOURNAL, MISSING, Batch, Details, History, Result, Run
from seamgate.verdict.spans import without

DAWN, DOOM = datetime.min, datetime.max
NO_RUN = Run(BEFORE_JOURNAL, DAWN, DAWN, {})

# Statuses of our own, beside dbt's.
UNFINISHED = "began"
PREDATING = "predates the journal"
RESET = "reset"
DEFERRED = "deferred"
SOURCE = "source"
WHOLE = ("success", "ephemeral", PREDATING, RESET)
NODES = ("model.", "seed.", "snapshot.", "source.")
TESTS = ("test.", "unit_test.")
"""How their unique ids begin."""
PASSING = ("pass", "warn")

LONGEST_RUN = timedelta(hours=24)
"""An unfinished run that began longer ago is taken to be dead."""


@dataclass(eq=False, slots=True)
class Build:
    """One attempt at a model. All but a skipped one may have changed its table."""

    result: Result
    run: Run
    previous: "Build | None" = None
    next: "Build | None" = None
    until: datetime = DOOM
    """When another build first began to replace it."""
    skipped: dict[str, "Build"] = field(default_factory=dict)
    """The attempts at batches that dbt skipped next: for each start of a window, the longest."""

    @property
    def status(self) -> str:
        return self.result.status

    @property
    def key(self) -> tuple[str, str]:
        return self.result.node_id, self.result.run_id


def may_be_running(run: Run, now: datetime) -> bool:
    return run.ended_at is None and now - run.began_at < LONGEST_RUN


def rival(build: Build) -> Build | None:
    """An attempt that began earlier and has not reported. It may yet write over this one."""
    earlier, time = build.previous, build.result.completed_at
    while earlier and time - earlier.result.completed_at < LONGEST_RUN:
        if earlier.status == UNFINISHED and earlier.run.ended_at is None:
            return earlier
        earlier = earlier.previous
    return None


def stand_in(node_id: str, status: str, run: Run = NO_RUN) -> Build:
    """A build that the journal has no result for, at the start of `run`."""
    return Build(Result(node_id, run.id, status, run.began_at, run.began_at), run)


def attempts(manifest: Manifest, history: History) -> dict[str, list[Build]]:
    """Each model's attempts in the order in which they ended, from one before the journal."""
    found: dict[str, list[Build]] = defaultdict(list)
    for run in sorted(history.runs, key=lambda run: run.began_at):
        for node_id, result in run.results.items():
            if not node_id.startswith(TESTS):
                found[node_id].append(Build(_as_attempt(manifest, run, result), run))
        if run.command == "retry" and run.ended_at is None:
            # dbt does not say what a retry selects: it is whatever had not succeeded.
            for node_id, builds in found.items():
                if builds[-1].status not in WHOLE:
                    builds.append(stand_in(node_id, UNFINISHED, run))
    for reset in history.resets:
        node = manifest.nodes.get(reset.node_id)
        closing = {node.relation.key: reset.stamp} if node and reset.stamp else {}
        run = Run(reset.run_id, reset.at, reset.at, {}, closing=closing)
        released = (b.result.details for b in found[reset.node_id] if b.run.id == reset.run_id)
        details = Details(failed_batches=reset.lost, publish=next(released, Details()).publish)
        result = Result(reset.node_id, run.id, RESET, reset.at, reset.at, details=details)
        found[reset.node_id].append(Build(result, run))
    for node_id in manifest.nodes.keys() | found.keys():
        ordered = sorted(found[node_id], key=lambda build: build.result.completed_at)
        found[node_id] = [stand_in(node_id, PREDATING), *ordered]
        _note_skipped_batches(manifest.nodes.get(node_id), found[node_id], history)
        _link([build for build in found[node_id] if build.status != "skipped"])
    return dict(found)


def _note_skipped_batches(node: Node | None, builds: list[Build], history: History) -> None:
    last = builds[0]
    for at, build in enumerate(builds, 1):
        window, *_ = build.result.details.failed_batches or [None]
        if window and build.status in ("skipped", UNFINISHED):
            had = history.had_batches.get(build.key, ())
            if node and node.begin and _starts_afresh(node, build, builds[at:]):
                window, had = (window[0] or node.begin, window[1]), ()
            gap = () if build.run.partial else tuple(without(_started(window, last), had))
            details = replace(build.result.details, failed_batches=gap)
            build.result = replace(build.result, details=details)
        if build.status != "skipped":
            last = build
        elif gap := build.result.details.failed_batches:
            known = last.skipped.get(gap[0][0])
            if known is None or known.result.details.failed_batches < gap:
                last.skipped[gap[0][0]] = build


def _starts_afresh(node: Node, attempt: Build, later: Sequence[Build]) -> bool:
    """It had no table, or it was a full refresh that may have got as far as this model."""
    if any(build.status == RESET for build in later):  # That has brought the past back.
        return False
    key = node.relation.key
    before = attempt.run.opening.get(key)
    if attempt.status == UNFINISHED and attempt.result.details.full_refresh and before != MISSING:
        after = next(filter(None, (build.run.opening.get(key) for build in later)), None)
        return not (before and after and before.has_rows_of(after))
    return before == MISSING


def _started(window: Batch, last: Build) -> Batch:
    """With no start, dbt would have gone on from the last build, if any."""
    start, end = window
    return start or (end if last.run is NO_RUN else f"{last.run.began_at:%Y-%m-%d %H:%M:%S}"), end


def _link(builds: list[Build]) -> None:
    for later, earlier in zip(builds[::-1], builds[-2::-1], strict=False):
        later.previous, earlier.next = earlier, later
        earlier.until = min(later.result.started_at, later.until)
        if later.status == "ephemeral" != earlier.status:  # That run's stamps are not the table's.
            earlier.until -= timedelta.resolution


def awaited(manifest: Manifest, node_id: str, result: Result) -> list[Node]:
    """The nodes that dbt waits for before a model: its parents, and those behind ephemeral ones."""
    recorded = result.details.parents
    keys = list(dict.fromkeys(manifest.nodes[node_id].parents if recorded is None else recorded))
    for key in keys:
        if key in manifest.nodes and manifest.nodes[key].materialized == "ephemeral":
            keys += [parent for parent in manifest.nodes[key].parents if parent not in keys]
    return [manifest.nodes[key] for key in keys if key in manifest.nodes]


def _as_attempt(manifest: Manifest, run: Run, result: Result) -> Result:
    """--fail-fast also calls a model skipped when it was cancelled halfway."""
    is_cut = result.status == "skipped" and "fail_fast" in (result.message or "")
    if not is_cut or result.node_id not in manifest.nodes:
        return result
    keys = [parent.id for parent in awaited(manifest, result.node_id, result)]
    parents = [run.results[key] for key in keys if key in run.results]
    checks = [check for key in keys for check in manifest.guarding[key] if check.id in run.results]
    failed = [check for check in checks if run.results[check.id].status not in PASSING]
    # A test stops only what is built from all that it reads.
    if any(parent.status not in WHOLE for parent in parents) or any(
        manifest.ancestors(result.node_id).issuperset(check.reads) for check in failed
    ):
        return result
    start = max((parent.completed_at for parent in parents), default=run.began_at)
    return replace(result, status=UNFINISHED, started_at=start, completed_at=run.ended_at or start)
