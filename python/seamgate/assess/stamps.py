"""Ask the warehouse for the candidates' stamps, with the SQL that the hooks journaled."""

from collections.abc import Iterable
from dataclasses import replace

from seamgate.engines.base import Engine
from seamgate.verdict.facts import Stamp
from seamgate.verdict.timeline import Timeline, Version

UNREAD = "unread"
_MARK = "moved to "


def watched(timeline: Timeline, version: Version) -> dict[str, Stamp]:
    """By key, what is frozen with a candidate, as far as it is dbt's or a test has to see it."""
    keys = set()
    for part in version.parts():
        if any(check.is_required for check in timeline.manifest.guarding[part.node.id]):
            keys |= {key for behind in part.parts() for key in behind.spans}
        elif not part.node.is_source:
            keys.add(part.node.relation.key)
    return {
        key: span.last
        for part in version.parts()
        for key, span in part.spans.items()
        if key in keys and part.materialized != "ephemeral"
    }


def moved(engine: Engine, timeline: Timeline, versions: Iterable[Version]) -> dict[str, Stamp]:
    """By key, the stamps that are no longer what the timeline last had of these candidates.

    Each is marked, so that it equals none from before. A table that has gone back to earlier rows
    is then tested again, and so the journal learns which rows were published.
    """
    known = {key: s for version in versions for key, s in watched(timeline, version).items()}
    queries = {
        key: stamp.query
        for run in sorted(timeline.history.runs, key=lambda run: run.began_at)
        for key, stamp in run.closing.items()
        if key in known and stamp.query
    }
    read = engine.stamps(queries.values())
    now = {key: value for key, query in queries.items() if isinstance(value := read[query], str)}
    return {
        key: replace(stamp, value=_MARK + now.get(key, UNREAD), era="")
        for key, stamp in known.items()
        if now.get(key) != stamp.value.removeprefix(_MARK)
    }
