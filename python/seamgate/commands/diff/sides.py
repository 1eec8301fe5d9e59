"""Find the table that `--from` or `--to` names."""

from typing import NamedTuple

from seamgate.errors import ConfigError
from seamgate.ledger.builds import last_built_as
from seamgate.ledger.past import served_in
from seamgate.ledger.reader import Ledger
from seamgate.relation import Relation


class Side(NamedTuple):
    kind: str
    """release, candidate or quarantine."""
    table: Relation
    release: int | None = None
    """The one that made the table."""
    is_cut: bool = False


def find_side(ledger: Ledger, key: str, name: str, option: str, typed: str | int) -> Side:
    word = str(typed).strip().lower()
    if word == "served" or (word.isascii() and word.isdecimal() and len(word) < 19):
        return _release(ledger, key, name, None if word == "served" else int(word))
    kept = [row for row in ledger.objects() if (row.kind, row.unique_id) == ("candidate", key)]
    if word == "candidate":
        # The journal, not the manifest, which may be another target's.
        node = ledger.scope.nodes.get(key)
        built = node.relation if node else last_built_as(ledger, key).relation
        if built and ledger.engine.kinds([built]):
            return Side("candidate", built)
        way = f" Pass `{option} quarantine` for the build that was held." if kept else ""
        raise ConfigError(f"{name} has no candidate in the warehouse. Build it.{way}")
    named = [row for row in kept if word in ("quarantine", row.object_name, row.address.lower())]
    if named:
        return Side("quarantine", ledger.object_of(named[-1]), None, bool(named[-1].is_cut))
    if word == "quarantine":
        raise ConfigError(f"No candidate of {name} is in quarantine.")
    raise ConfigError(
        f"{option} is {typed!r}. It must be a release's number, served, candidate, quarantine"
        + "".join(f", {row.object_name}" for row in kept)
        + "."
    )


def _release(ledger: Ledger, key: str, name: str, number: int | None) -> Side:
    """What the model's published name served as of that release."""
    served = ledger.served().get(key)
    if served is None:
        raise ConfigError(f"{name} has no release yet, so there is nothing to compare it with.")
    own = ledger.past([served])[ledger.view_of(served)]
    newest = max(row.release for row in ledger.behind_views())
    if number is not None and number > newest:
        raise ConfigError(f"There is no release {number}: the newest is {newest}.")
    then = served if number is None else served_in(own, number)
    live = {row.object_name for row in ledger.objects(everyones=True)}
    if then and then.table_name in live:
        return Side("release", ledger.table_of(then), then.origin)
    why = "it has expired, or was purged" if then else "it was first published later"
    origins = sorted({row.origin for row in own if row.table_name in live})
    raise ConfigError(
        f"There is no table of {name} for release {number}: {why}. "
        f"These are kept: {', '.join(map(str, origins))}."
    )
