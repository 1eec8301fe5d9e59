"""What a run's two stamps of a relation prove about the time between them.

The hooks stamp when a run begins and when it ends. Its builds and tests come between, so the
question is since when the closing stamp has stood.
"""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import accumulate
from typing import NamedTuple

from seamgate.verdict.builds import Build, rival
from seamgate.verdict.facts import Run, Stamp, Writes

_IDS = 2**32
"""Transaction ids wrap around at this."""


class Sighting(NamedTuple):
    at: datetime
    stamp: Stamp
    run_id: str
    is_sure: bool = True
    """If not, it is taken for what a model read, but no test's result rests on it."""


class _Hook(NamedTuple):
    """One of the project's own hooks, as closely as it can be timed."""

    start: datetime
    end: datetime
    reaches: tuple[str, ...]


class Stamping:
    def __init__(self, run: Run) -> None:
        self._run = run
        ran = [r for r in run.results.values() if r.completed_at > r.started_at]
        ran.sort(key=lambda result: result.started_at)
        first = ran[0].started_at if ran else run.began_at
        last = max((result.completed_at for result in ran), default=run.began_at)
        self._of_run = [_Hook(run.began_at, first, run.start_reaches)]
        self._of_run.append(_Hook(last, run.ended_at or last, run.end_reaches))
        hooks = [
            *(_Hook(r.started_at, r.completed_at, r.details.reaches) for r in ran),
            *self._of_run,
        ]
        self._hooks = [hook for hook in hooks if hook.reaches]
        self._tested_at = [r.completed_at for r in ran if not r.details.relation]

        built = [(r, r.details.relation.key) for r in ran if r.details.relation]
        ids = [
            (result.started_at, writes.newest)
            for result, key in built
            if (writes := run.writes.get(key)) and writes.newest
            if writes.rows is not None and writes.rows == result.details.writes.rows
        ]
        self._starts = [start for start, _ in ids]
        self._oldest_from = list(accumulate((newest for _, newest in ids[::-1]), _older))[::-1]

    def sightings(self, key: str, build: Build | None) -> Iterator[Sighting]:
        """`build` is the run's own of that relation, if it made one."""
        run = self._run
        opening, closing = run.opening.get(key), run.closing.get(key)
        if opening:
            yield Sighting(run.began_at, opening, run.id)
        if closing is None or run.ended_at is None:
            return
        yield Sighting(run.ended_at, closing, run.id)
        start = build.result.completed_at if build else run.began_at
        as_built = Stamp(f"built by {run.id}")
        if build and build.until < run.ended_at:  # Another job replaced it before it was stamped.
            yield Sighting(start, as_built, run.id)
            yield Sighting(max(start, build.until - timedelta.resolution), as_built, run.id)
            return
        if opening and opening.has_rows_of(closing):
            yield Sighting(start, closing, run.id)
            return

        writes = run.writes.get(key, Writes())
        hooks = [hook for hook in self._hooks if hook.end > start and {key, "*"} & {*hook.reaches}]
        # A run hook that names a source may well be what loads it, or clears it.
        is_explained = hooks and all(h in self._of_run and key in h.reaches for h in hooks)
        since, has_other_writer = run.ended_at, False
        # What is known of the writes since the run began may then be of another job's build.
        is_shared = build and build.previous and build.previous.result.completed_at > run.began_at
        if writes.are_dbts or (is_explained and not build):
            since = max([start, *(hook.end for hook in hooks)])
            has_other_writer = bool(build) and any(key in hook.reaches for hook in hooks)
            if opening and hooks and not build:
                yield Sighting(min(hook.start for hook in hooks), opening, run.id)
        elif build and writes.last_at:
            since = min(max(start, writes.last_at), since)
            has_other_writer = writes.last_at > start and not writes.may_be_upkeep
            if writes.first_at and writes.first_at < build.result.started_at and not is_shared:
                before = Stamp(f"written before {run.id}")
                yield Sighting(max(writes.first_at, run.began_at), before, run.id)
        elif build and writes.transactions is not None:
            has_other_writer = self._is_more_than_built(build, writes)
            own = build.result.details.writes
            # A count shows that no row was deleted only if the earlier ones are accounted for.
            is_counted = writes.rows == closing.rows or (opening and opening.is_within(closing))
            is_whole = (own.rows is not None and is_counted) or not hooks
            # Nor does it show an update of just the rows that an increment brought.
            is_whole &= not (opening and any(key in hook.reaches for hook in hooks))
            is_alone = writes.transactions <= (own.transactions or 1) and not rival(build)
            if is_alone and is_whole and own.rows in (None, writes.rows) and not has_other_writer:
                since = start
        yield Sighting(since, closing, run.id)
        if since > start and (build or (run.is_opened and not opening)):
            # What a hook changes was tested as built, if the run tests as it goes.
            first_hook = min((hook.start for hook in hooks), default=start)
            is_excused = any(start < at <= first_hook for at in self._tested_at)
            is_lost = has_other_writer and not is_excused and not (is_shared and opening)
            yield Sighting(start, as_built if is_lost else closing, run.id, is_sure=False)

    def _is_more_than_built(self, build: Build, writes: Writes) -> bool:
        """By dbt's own counts; or by a transaction that is younger than a later build's."""
        own, place = (
            build.result.details.writes,
            bisect_right(self._starts, build.result.completed_at),
        )
        later = self._oldest_from[place : place + 1]
        if writes.newest and later and _older(writes.newest, later[0]) != writes.newest:
            return True
        is_miscounted = None not in (own.rows, writes.rows) and own.rows != writes.rows
        return own.transactions is not None and (
            (writes.transactions or 0) > own.transactions or is_miscounted
        )


def _older(one: int, other: int) -> int:
    return one if (other - one) % _IDS < _IDS // 2 else other
