"""Which models go back, and to which releases."""

from collections.abc import Callable, Collection, Sequence

from seamgate.commands.narrowing import names_in
from seamgate.commands.present import find_model
from seamgate.errors import ConfigError
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import RETIRED, ReleaseRow

Move = tuple[ReleaseRow, ReleaseRow]
"""What a name served, and what it serves instead."""


def wanted_releases(
    ledger: Ledger, typed: Sequence[str], to: int | None
) -> tuple[set[str], list[tuple[ReleaseRow, int]]]:
    """The models that are meant; and for their groups, what is served, and the release to
    go to or to undo."""
    names = sorted(names_in(ledger), key=lambda name: name.verdict.outcome != RETIRED)
    verdicts = {row.unique_id: row for row, _ in names}
    served = {row.unique_id: now for row, now in names if now and verdicts[row.unique_id] is row}
    retired = (key for key in served if verdicts[key].outcome == RETIRED)
    views = {ledger.view_of(served[key]): key for key in retired}
    for dropped in views.keys() - ledger.engine.kinds(views).keys():
        del served[views[dropped]]
    if not served:
        raise ConfigError(
            f"{ledger.scope.project} has published nothing here, so there is nothing to roll back."
        )
    chosen = [find_model(name, verdicts, None)[0] for name in typed]
    if unserved := [verdicts[key].model for key in chosen if key not in served]:
        raise ConfigError(f"{', '.join(unserved)} has no release, so there is none to roll back.")
    if not chosen:
        last = _last_release(ledger, served.values())
        chosen = [key for key, row in served.items() if to is not None or row.origin == last]
    groups = {key: verdicts[key].group_name or key for key in served}
    back_to: dict[str, int] = {}
    for key in chosen:
        release = served[key].origin if to is None else to
        back_to[groups[key]] = min(release, back_to.get(groups[key], release))
    wanted = [(served[key], back_to[group]) for key, group in groups.items() if group in back_to]
    return set(chosen), wanted


def _last_release(ledger: Ledger, served: Collection[ReleaseRow]) -> int:
    """The last that is still to be undone. One that was has left the models which it added."""
    past = ledger.past(served)
    undone = {
        row.release
        for now in served
        for row in past[ledger.view_of(now)]
        if now.kind == "rollback" and now.origin < row.release < now.release
    }
    return max(
        now.origin
        for now in served
        if now.origin not in undone or any(r.origin < now.origin for r in past[ledger.view_of(now)])
    )


def earlier_releases(
    ledger: Ledger,
    wanted: Sequence[tuple[ReleaseRow, int]],
    choose: Callable[[Sequence[ReleaseRow], int], ReleaseRow | None],
) -> tuple[list[Move], list[str]]:
    """What is served and what was then, where they differ; and the models that had nothing."""
    past = ledger.past([now for now, _ in wanted])
    rows = [row for own in past.values() for row in own]
    live = {row.object_name for row in ledger.objects(everyones=True)}
    kept = ledger.engine.kinds(ledger.table_of(row) for row in rows if row.table_name in live)
    found, left = [], []
    for now, release in sorted(wanted, key=lambda pair: pair[0].model):
        own = past[ledger.view_of(now)]
        then = choose(own, release)
        if then is None:
            left.append(now.model)
        elif ledger.table_of(then) not in kept:
            origins = sorted({row.origin for row in own if ledger.table_of(row) in kept})
            raise ConfigError(
                f"Release {then.origin} of {now.model} has expired, or was purged. "
                f"These are kept: {', '.join(map(str, origins))}. Choose one with --to."
            )
        elif then.table_name != now.table_name:
            found.append((now, then))
    return found, left
