"""`seamgate rollback`: point views at earlier release tables. No data is copied."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from seamgate.commands.signature import Signature
from seamgate.commit.change import Change
from seamgate.commit.session import locked, open_ledger
from seamgate.errors import ConfigError
from seamgate.graph import find_name
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ReleaseRow
from seamgate.plan.releases import serving
from seamgate.project.settings import Settings


@dataclass(frozen=True)
class Rollback:
    release: int
    rows: Sequence[ReleaseRow]
    """What is served now, of the models that changed."""
    left: Sequence[str] = ()
    """Models that had no release yet at that point, and are served as before."""


def rollback(
    settings: Settings, typed: Sequence[str], to: int | None, signature: Signature
) -> Rollback:
    with open_ledger(settings) as ledger, locked(ledger) as session:
        done = session.recovered
        if done and (done.kind, done.author, done.reason) == ("rollback", *signature):
            # The same command was interrupted. To go on would step back twice.
            rows = ledger.releases(change_id=done.change_id)
            return Rollback(done.release or 0, rows)
        now = ledger.now()
        header = ledger.new_change("rollback", now, is_release=True, **signature._asdict())
        served, release = ledger.served(), header.release or 0
        if not served:
            raise ConfigError("Nothing has been published yet, so there is nothing to roll back.")
        if to is not None and to >= release:
            raise ConfigError(f"There is no release {to}: the newest is {release - 1}.")
        targets, left = _earlier(ledger, served, _wanted(ledger, served, typed, to))
        change = Change(header)
        rows = [_served_again(target, served[target.unique_id], release) for target in targets]
        for row in rows:
            if dependents := ledger.engine.dependents_broken_by(
                ledger.view_of(row), ledger.table_of(row)
            ):
                raise ConfigError(
                    f"Release {row.origin} of {row.model} has other columns, which would break "
                    f"{', '.join(dependents)}. Drop them first, and create them again afterwards."
                )
            change.switch += serving(ledger, row, served[row.unique_id])
        _check_still_ours(ledger, rows)
        change.rows += rows
        session.make(change)
    return Rollback(release, rows, left)


def _served_again(earlier: ReleaseRow, now: ReleaseRow, release: int) -> ReleaseRow:
    """The earlier rows, under today's name and grants."""
    named = replace(earlier, view_schema=now.view_schema, view_name=now.view_name, model=now.model)
    return replace(named, release=release, kind="rollback", grants=now.grants)


def _wanted(
    ledger: Ledger, served: Mapping[str, ReleaseRow], typed: Sequence[str], to: int | None
) -> dict[str, int]:
    """The release that each model goes back to. A group goes back as one."""
    verdicts = ledger.verdicts()
    names = {key: row.model for key, row in verdicts.items() if row.view_schema}
    chosen = [
        find_name(name, names | {k: row.model for k, row in served.items()}) for name in typed
    ]
    if unserved := [names[key] for key in chosen if key not in served]:
        raise ConfigError(f"{', '.join(unserved)} has no release, so there is none to roll back.")
    if not chosen:
        last = max(row.origin for row in served.values())
        chosen = [key for key, row in served.items() if to is not None or row.origin == last]
    groups = {key: (verdicts[key].group_name if key in verdicts else None) or key for key in served}
    back_to: dict[str, int] = {}
    for key in chosen:
        release = served[key].origin - 1 if to is None else to
        back_to[groups[key]] = min(release, back_to.get(groups[key], release))
    return {key: back_to[group] for key, group in groups.items() if group in back_to}


def _earlier(
    ledger: Ledger, served: Mapping[str, ReleaseRow], wanted: Mapping[str, int]
) -> tuple[list[ReleaseRow], list[str]]:
    """What was served at those releases, where it differs; and the models that had nothing."""
    rows = sorted(_past(ledger, served, wanted), key=lambda row: (row.change_id, row.release))
    then = {row.unique_id: row for row in rows if row.release <= wanted[row.unique_id]}
    targets = [row for key, row in then.items() if row.table_name != served[key].table_name]
    left = sorted(served[key].model for key in wanted if key not in then)
    kept = ledger.engine.kinds(map(ledger.table_of, rows))
    for target in targets:
        if ledger.table_of(target) not in kept:
            own = (row for row in rows if row.unique_id == target.unique_id)
            origins = sorted({row.origin for row in own if ledger.table_of(row) in kept})
            raise ConfigError(
                f"Release {target.origin} of {target.model} has expired. "
                f"These are kept: {', '.join(map(str, origins))}. Choose one with --to."
            )
    if not targets:
        why = f"{', '.join(left)} has no earlier release" if left else "that is what is served"
        raise ConfigError(f"There is nothing to roll back: {why}.")
    return sorted(targets, key=lambda row: row.model), left


def _past(
    ledger: Ledger, served: Mapping[str, ReleaseRow], wanted: Collection[str]
) -> Iterator[ReleaseRow]:
    """These models' releases, and those of the models whose views they took over."""
    heirs = {ledger.view_of(served[key]): key for key in wanted}
    for row in ledger.releases():
        if row.unique_id in wanted:
            yield row
        elif row.unique_id not in served and ledger.view_of(row) in heirs:
            yield replace(row, unique_id=heirs[ledger.view_of(row)])


def _check_still_ours(ledger: Ledger, rows: Sequence[ReleaseRow]) -> None:
    for view, kind in ledger.engine.kinds(map(ledger.view_of, rows)).items():
        if kind != "view":
            raise ConfigError(f"{view} is now a table that seamgate did not create. Move it away.")
