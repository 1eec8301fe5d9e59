"""Which models a purge covers, under each name and address that they have had."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from seamgate.commands.present import find_model
from seamgate.graph import Manifest, Node, Policy
from seamgate.ledger.reader import Ledger
from seamgate.ledger.renames import sharing, unversioned
from seamgate.ledger.rows import RETIRED, VerdictRow
from seamgate.ledger.scope import Scope


def covered(ledger: Ledger, manifest: Manifest, typed: Sequence[str]) -> dict[str, str]:
    """Names by unique id. A parent that once held a model counts, though it is one no longer."""
    verdicts = {row.unique_id: row for row in left_project(ledger)} | ledger.verdicts()
    names = dict(find_model(name, verdicts, manifest) for name in typed)
    names |= {row.unique_id: row.model for row in _former(ledger, manifest, names)}
    known = {key: row.model for key, row in verdicts.items() if not row.view_schema}
    known |= {key: node.name for key, node in manifest.nodes.items()}
    parents = defaultdict(set, {key: set(node.parents) for key, node in manifest.nodes.items()})
    for child, parent in ledger.passed_on():
        parents[child].add(parent)
    published, waiting = {node.id for node in manifest.published}, list(names)
    while waiting:
        new = (parents[waiting.pop()] & known.keys()) - published - names.keys()
        names |= {key: known[key] for key in new}
        waiting += new
    return names


def _former(ledger: Ledger, manifest: Manifest, ids: Collection[str]) -> list[VerdictRow]:
    """Of the models that these were, before a rename or before they had versions."""
    gone = [row for row in ledger.everyones_verdicts() if row.unique_id not in manifest.nodes]
    renamed = sharing(gone, filter(None, map(manifest.nodes.get, ids)))
    first = set(map(unversioned, ids)) - set(ids)
    before = [row for row in gone if row.unique_id in first and ledger.scope.is_projects(row)]
    # The version that has taken over its name has its past too.
    taken = sharing(before, manifest.nodes.values())
    return renamed + [row for row in before if row not in taken]


def through_renames(
    ledger: Ledger, manifest: Manifest, names: Collection[str]
) -> tuple[set[str], list[Ledger]]:
    """The ids and the ledger, under each name that the project has had."""
    rows, now = _former(ledger, manifest, names), manifest.project
    before = sorted({row.project for row in rows if row.project} - {now})
    ids = {key.replace(f".{now}.", f".{name}.", 1) for key in names for name in (now, *before)}
    ids |= {row.unique_id for row in rows}
    scopes = [*(Scope(name, frozenset()) for name in before), *_earlier_scopes(ledger, names)]
    return ids, [ledger, *map(ledger.within, scopes)]


def left_project(ledger: Ledger) -> list[VerdictRow]:
    """Of a tenant's models that are deleted or disabled, and so are not in its scope."""
    rows = filter(ledger.scope.is_beside, ledger.everyones_verdicts())
    return [row for row in rows if row.unique_id not in ledger.scope.nodes]


def _earlier_scopes(ledger: Ledger, names: Collection[str]) -> Iterator[Scope]:
    """This tenant's, with a model at an address that it had under the same vars."""
    scope = ledger.scope
    had = filter(scope.had, ledger.everyones_verdicts()) if scope.vars_digest else ()
    moved = (row for row in had if row.outcome == RETIRED or not row.view_schema)
    for row in (*moved, *left_project(ledger)):
        if scope.manifest and row.relation and row.unique_id in names:
            place = ledger.at_address(row.relation)
            node = Node(row.unique_id, row.model, "table", place, policy=Policy(row.view_schema))
            yield replace(scope, manifest=replace(scope.manifest, nodes={node.id: node}))
