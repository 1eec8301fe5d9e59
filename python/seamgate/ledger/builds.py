"""What the journal has of one model's builds at one address. Tenants share a unique id."""

from collections.abc import Container, Iterable, Iterator
from datetime import datetime
from functools import cache, partial
from typing import NamedTuple

from seamgate.ledger.journal import read_details
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ObjectRow
from seamgate.ledger.stamps import runs_without
from seamgate.verdict.builds import UNFINISHED
from seamgate.verdict.facts import Batch, BuildKey, Details, Run


class _Built(NamedTuple):
    run_id: str
    at: datetime
    details: Details


def last_built_as(ledger: Ledger, unique_id: str) -> Details:
    """How a model was defined the last time that dbt built it where it was last judged."""
    judged = ledger.verdicts().get(unique_id)
    builds = _builds(ledger, unique_id, judged.relation if judged else None)
    return next((built.details for built in builds), Details())


def batches_lost(ledger: Ledger, reset: ObjectRow) -> tuple[Batch, ...]:
    """The microbatches that a reset takes out, in order. dbt does not build them again."""
    builds = list(_builds(ledger, reset.unique_id or "", reset.relation))
    released = [built for built in builds if built.run_id == reset.invocation_id]
    since = max((built.at for built in released), default=datetime.min)
    later = (built for built in builds if since < built.at <= reset.recorded_at)
    return tuple(sorted({b for built in later for b in built.details.batches}))


def batches_had(ledger: Ledger, runs: Iterable[Run]) -> dict[BuildKey, list[Batch]]:
    """For each attempt at a window that was not made. The horizon has forgotten most builds."""
    found, builds = {}, cache(lambda *model: list(_builds(ledger, *model))[::-1])
    creating = cache(partial(runs_without, ledger))
    for run in runs:
        for key, result in run.results.items():
            table = result.details.relation
            if table and result.status in ("skipped", UNFINISHED) and result.details.failed_batches:
                made = (one for one in builds(key, str(table).lower()) if one.details.batches)
                earlier = (one for one in made if one.at < run.began_at)
                found[key, run.id] = _left_by(earlier, creating(table))
    return found


def _left_by(builds: Iterable[_Built], creating: Container[str]) -> list[Batch]:
    """`creating` has the ids of the runs that found no table."""
    had: list[Batch] = []
    for run_id, at, made in builds:
        if run_id in creating or made.full_refresh:
            had = []
        elif not had:  # Its table is older than the journal.
            had = [("", min(made.batches)[0])]
        # A batch that was still open had only the rows of that time.
        had += [(start, min(end, f"{at:%Y-%m-%d %H:%M:%S}")) for start, end in made.batches]
    return had


def _builds(ledger: Ledger, unique_id: str, address: str | None) -> Iterator[_Built]:
    """Newest first. A row of format 1 has no address."""
    rows = ledger.sql.query(
        "select ran.invocation_id, ran.recorded_at, built.details "
        f"from {ledger.sql.table('node_results')} as built "
        f"join {ledger.sql.table('runs')} as ran on ran.invocation_id = built.invocation_id "
        f"where {ledger.sql.matching(unique_id=[unique_id], event=['ended'])} "
        "and completed_at is not null order by 2 desc"
    )
    for run_id, at, text in rows:
        details = read_details(text)
        if address in (None, str(details.relation).lower()):
            yield _Built(run_id, at, details)
