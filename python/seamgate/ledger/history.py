"""Gather what the verdict needs to know of the past."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import OverrideRow, ReleaseRow, VerdictRow
from seamgate.ledger.stamps import with_stamps
from seamgate.verdict.facts import (
    BEFORE_JOURNAL,
    Accepted,
    BuildKey,
    History,
    Override,
    RecordedHold,
    Reset,
    Run,
)
from seamgate.verdict.horizon import Horizon


def read_history(
    ledger: Ledger,
    now: datetime,
    runs: Sequence[Run],
    horizon: Horizon | None,
    served: Mapping[str, ReleaseRow],
    verdicts: Mapping[str, VerdictRow],
) -> History:
    resets = [
        Reset(row.unique_id or "", row.invocation_id or "", row.recorded_at, stamp)
        for row, stamp in with_stamps(ledger, ledger.resets())
    ]
    run_ids = [BEFORE_JOURNAL, *(run.id for run in runs), *(reset.run_id for reset in resets)]
    of_runs = ledger.sql.matching(invocation_id=run_ids)
    releases = ledger.sql.select(
        ReleaseRow, f"kind = 'rollback' or (kind = 'publish' and {of_runs})"
    )
    published = [row for row in releases if row.kind == "publish"]
    return History(
        now=now,
        runs=runs,
        published={(row.unique_id, row.invocation_id or ""): row.recorded_at for row in published},
        withdrawn=withdrawn(published, (row for row in releases if row.kind == "rollback")),
        serves_rows={node_id: row.has_rows for node_id, row in served.items()},
        served_since={node_id: row.recorded_at for node_id, row in served.items()},
        resets=resets,
        overrides=[as_override(row) for row in ledger.overrides()],
        recorded_holds=_recorded_holds(ledger, of_runs),
        open_checks={node_id: row.open_checks for node_id, row in verdicts.items()},
        contracts=ledger.all_contracts(),
        carried=horizon.carried if horizon else {},
    )


def withdrawn(
    published: Iterable[ReleaseRow], rollbacks: Iterable[ReleaseRow]
) -> dict[BuildKey, datetime]:
    """The builds that a rollback stepped back over, unless a later one returned to them."""
    builds: dict[str, list[ReleaseRow]] = defaultdict(list)
    for row in published:
        builds[row.unique_id].append(row)
    found: dict[BuildKey, datetime] = {}
    for rollback in rollbacks:
        for row in builds[rollback.unique_id]:
            key = (row.unique_id, row.invocation_id or "")
            if rollback.origin < row.release < rollback.release:
                found.setdefault(key, rollback.recorded_at)
            elif rollback.origin == row.release:
                found.pop(key, None)
    return found


def as_override(row: OverrideRow) -> Override:
    return Override(
        row.change_id,
        row.unique_id,
        row.invocation_id,
        row.author,
        row.reason,
        row.recorded_at,
        row.expires_at,
        tuple(Accepted(**accepted) for accepted in row.accepted),
    )


def _recorded_holds(ledger: Ledger, of_runs: str) -> dict[BuildKey, list[RecordedHold]]:
    found: dict[BuildKey, list[RecordedHold]] = defaultdict(list)
    for node_id, run_id, *hold in ledger.engine.driver.query(
        "select distinct unique_id, invocation_id, reason, message, subject, check_id, "
        f"result_invocation_id from {ledger.sql.table('holds')} "
        f"where reason in ('check_failed', 'empty_output') and {of_runs}"
    ).rows:
        found[node_id, run_id].append(RecordedHold(*hold))
    return found
