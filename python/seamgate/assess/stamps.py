"""Ask the warehouse for the candidates' stamps, with the SQL that the hooks journaled."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from seamgate.engines.driver import Driver, QueryResult
from seamgate.verdict.facts import Stamp
from seamgate.verdict.timeline import Timeline, Version

_AT_ONCE = 10
UNREAD = "unread"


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


def moved(driver: Driver, timeline: Timeline, versions: Iterable[Version]) -> dict[str, Stamp]:
    """By key, the stamps that are no longer what the timeline last had of these candidates."""
    known = {key: s for version in versions for key, s in watched(timeline, version).items()}
    queries = {
        key: stamp.query
        for run in sorted(timeline.history.runs, key=lambda run: run.began_at)
        for key, stamp in run.closing.items()
        if key in known and stamp.query
    }
    now = _read(driver, queries)
    return {
        key: replace(stamp, value=now.get(key, UNREAD), era="")
        for key, stamp in known.items()
        if now.get(key, UNREAD) != stamp.value
    }


def _read(driver: Driver, queries: Mapping[str, str]) -> dict[str, str]:
    """One that fails is left out."""
    keys = sorted(queries)
    selects = [f"select {n}, stamp from ({queries[key]}) as stamped" for n, key in enumerate(keys)]
    batches = [selects[n : n + _AT_ONCE] for n in range(0, len(selects), _AT_ONCE)]
    answers = driver.try_all(" union all ".join(batch) for batch in batches)
    failed = (b for b, a in zip(batches, answers, strict=True) if not isinstance(a, QueryResult))
    answers += driver.try_all(select for batch in failed if len(batch) > 1 for select in batch)
    rows = (row for answer in answers if isinstance(answer, QueryResult) for row in answer.rows)
    return {keys[n]: value for n, value in rows if value is not None}
