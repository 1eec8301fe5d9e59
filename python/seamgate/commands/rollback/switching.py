"""Check the earlier tables, switch the views to them, and say what changed."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from seamgate.commands.narrowing import current_manifest, manifest_if_any, names_in, of_tenant
from seamgate.commands.rollback.choosing import Move, earlier_releases, wanted_releases
from seamgate.commands.signature import Signature
from seamgate.commit.change import Change
from seamgate.commit.session import locked, open_ledger, reading
from seamgate.errors import ConfigError
from seamgate.ledger.overrides import ending, upheld
from seamgate.ledger.past import served_before, served_in
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ChangeRow, OverrideRow, ReleaseRow
from seamgate.ledger.views import ledger_views
from seamgate.plan.grants import grants_of_dropped
from seamgate.plan.ownership import held_by_another, other_ledgers
from seamgate.plan.releases import serving
from seamgate.plan.replacing import count_rows
from seamgate.project.settings import Settings
from seamgate.results import RollbackResult, RolledBackModel


class _Plan(NamedTuple):
    moves: Sequence[Move]
    ended: Sequence[OverrideRow]
    left: Sequence[str] = ()
    """Models that had no release yet at that point, and are served as before."""


def rollback(
    settings: Settings, typed: Sequence[str], to: int | None, signature: Signature | None
) -> RollbackResult:
    """With no signature it is a dry run, which takes no lock."""
    if signature is None:
        with reading(settings) as everyones:
            ledger = of_tenant(settings, everyones, or_last_run=False)
            header = ledger.new_change("rollback", ledger.now(), is_release=True)
            return _result(settings, ledger, _planned(settings, ledger, typed, to, header), None)
    with open_ledger(settings) as everyones:
        everyones.require()
        ledger = of_tenant(settings, everyones, or_last_run=False)
        with locked(ledger) as session:
            done = session.recovered
            # If the same command was interrupted, to go on would step back twice.
            is_same = done and (done.kind, done.author, done.reason) == ("rollback", *signature)
            if done and is_same and (finished := _finished(ledger, done)):
                return _result(settings, ledger, finished, done.release)
            header = ledger.new_change(
                "rollback", ledger.now(), is_release=True, **signature._asdict()
            )
            plan = _planned(settings, ledger, typed, to, header)
            result = _result(settings, ledger, plan, header.release)
            rows = [row for _, row in plan.moves]
            switch = [*(serving(ledger, row) for row in rows), *grants_of_dropped(ledger, rows)]
            session.make(Change(header, switch=switch, rows=[*rows, *plan.ended]))
    return result


def _result(settings: Settings, ledger: Ledger, plan: _Plan, release: int | None) -> RollbackResult:
    now, warnings = ledger.now(), ledger.warned_at_release([row for _, row in plan.moves])
    # None are on record of an adopted table, or in format 1.
    unknown = (row for move in plan.moves for row in move if not row.column_types)
    found = ledger.engine.inspect(map(ledger.table_of, unknown))
    nodes = manifest.nodes if (manifest := manifest_if_any(settings)) else {}

    def columns(row: ReleaseRow) -> list[str]:
        table = found.get(ledger.table_of(row))
        return [column.name for column in table.columns] if table else [*(row.column_types or ())]

    served = tuple(
        RolledBackModel(
            name=row.model,
            unique_id=row.unique_id,
            to=row.origin,
            rows=row.row_count,
            built_at=row.built_at,
            age_seconds=int((now - row.built_at).total_seconds()),
            replaces=before.origin,
            replaced_rows=before.row_count,
            dropped_columns=[name for name in columns(before) if name not in columns(row)],
            warnings=tuple(warnings.get(row.table_name, ())),
            _served=row,
            _keeps_rows=row.unique_id in nodes and nodes[row.unique_id].keeps_rows,
        )
        for before, row in plan.moves
    )
    ended = tuple(row.model for row in plan.ended)
    return RollbackResult(release, served, tuple(plan.left), release is None, ended)


def _finished(ledger: Ledger, change: ChangeRow) -> _Plan | None:
    """None if it was another tenant's."""
    rows = ledger.releases(change.change_id)
    if not any(served in rows for _, served in names_in(ledger)):
        return None
    past = ledger.past(rows)
    ended = [row for row in ledger.override_rows() if row.change_id == change.change_id]
    moves = [(served_before(past[ledger.view_of(row)], row.release) or row, row) for row in rows]
    return _Plan(moves, ended)


def _planned(
    settings: Settings, ledger: Ledger, typed: Sequence[str], to: int | None, header: ChangeRow
) -> _Plan:
    release = header.release or 0
    if to is not None and to >= release > 1:
        raise ConfigError(f"There is no release {to}: the newest is {release - 1}.")
    chosen, wanted = wanted_releases(ledger, typed, to)
    earlier, left = earlier_releases(ledger, wanted, served_before if to is None else served_in)
    # Not its group alone, which would leave the model that is meant as it is.
    if not earlier or (typed and to is None and chosen.isdisjoint(r.unique_id for r, _ in earlier)):
        lack = f"{', '.join(left)} {'have' if left[1:] else 'has'} no earlier release"
        why = lack if left else "that is what is served"
        hint = " For other models, name them or pass --to." if left and not typed else ""
        raise ConfigError(f"There is nothing to roll back: {why}.{hint}")
    uncounted = [ledger.table_of(row) for pair in earlier for row in pair if row.row_count is None]
    counts = count_rows(ledger.engine, uncounted)

    def counted(row: ReleaseRow) -> ReleaseRow:
        return replace(row, row_count=counts.get(ledger.table_of(row), row.row_count))

    moves = [(counted(now), _served_again(counted(then), now, release)) for now, then in earlier]
    _check_views(ledger, [row for _, row in moves])
    back = {now.unique_id: then.recorded_at for now, then in earlier if then.origin < now.origin}
    return _Plan(moves, _withdrawn(settings, ledger, back, header), left)


def _withdrawn(
    settings: Settings, ledger: Ledger, back_to: Mapping[str, datetime], header: ChangeRow
) -> list[OverrideRow]:
    """End the overrides that may have let the fault through, and so would again tonight."""
    rows = [row for row in upheld(ledger) if any(row.lasts_until >= t for t in back_to.values())]
    graph, ended = None, {}
    with suppress(ConfigError):
        graph = current_manifest(settings, ledger) if rows else None
    for key in sorted(back_to, key=back_to.__getitem__, reverse=True):
        apart = graph.nodes.keys() - graph.ancestors(key) if graph and key in graph.nodes else ()
        for row in rows:
            if row.lasts_until >= back_to[key] and row.unique_id not in apart:
                ended[row.subject] = ending(row, header, back_to[key])
    return list(ended.values())


def _served_again(then: ReleaseRow, now: ReleaseRow, release: int) -> ReleaseRow:
    """The earlier rows, as today's model."""
    kept = ("origin", "table_name", "invocation_id", "built_at", "has_rows", "stamp")
    fields = {name: getattr(then, name) for name in (*kept, "row_count", "column_types")}
    return replace(now, release=release, kind="rollback", **fields)


def _check_views(ledger: Ledger, rows: Sequence[ReleaseRow]) -> None:
    marks = ledger_views(ledger, (row.view_schema for row in rows))
    found = ledger.engine.inspect([*marks, *map(ledger.view_of, rows), *map(ledger.table_of, rows)])
    if others := other_ledgers(ledger, found):
        raise held_by_another(ledger, others)
    views = {view: found[view] for view in map(ledger.view_of, rows) if view in found}
    views = ledger.engine.screened({}, replaced=views)
    for row in rows:
        view = views.get(ledger.view_of(row))
        if view and view.restriction:
            raise ConfigError(f"Nothing was rolled back: {ledger.view_of(row)} {view.restriction}.")
        if view and view.kind != "view":
            raise ConfigError(
                f"{ledger.view_of(row)} is now a table that seamgate did not create. Move it away."
            )
        if view and (breakage := view.broken_by(found[ledger.table_of(row)])):
            raise ConfigError(
                f"In release {row.origin} of {row.model}, the column {breakage}. Drop "
                f"{', '.join(view.dependents)} first, roll back, and create what you dropped again."
            )
