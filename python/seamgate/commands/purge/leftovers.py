"""The stored failures that dbt never replaces: their tests are gone, or store none there now."""

from collections.abc import Collection, Iterator
from hashlib import md5

from seamgate.graph import Manifest, name_in
from seamgate.ledger.erasing import stored_failures
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ObjectRow
from seamgate.relation import Relation


def leftovers(
    ledger: Ledger, manifest: Manifest, node_ids: Collection[str], check_ids: Collection[str]
) -> Iterator[ObjectRow]:
    listed = _by_name(ledger, manifest, check_ids) | stored_failures(ledger, manifest, node_ids)
    taken = {check.stored_in.key for check in manifest.checks.values() if check.stored_in}
    taken |= {node.relation.key for node in manifest.nodes.values()}
    left = {table.key: table for table in listed if table.key not in taken}
    for table, kind in ledger.engine.kinds(left.values()).items():
        if kind == "table":
            yield ObjectRow(
                kind="failures",
                object_schema=table.schema,
                object_name=table.name,
                check_id=listed[table],
            )


def _by_name(ledger: Ledger, manifest: Manifest, check_ids: Collection[str]) -> dict[Relation, str]:
    """Format 1's journal does not say where a test stored them."""
    stored = (check.stored_in for check in manifest.checks.values() if check.stored_in)
    schemas = {f"{ledger.engine.connection.schema}_dbt_test__audit", *(t.schema for t in stored)}
    schemas -= {node.relation.schema for node in manifest.nodes.values()}
    tests = [key for key in check_ids if key.startswith("test.")]  # A unit test stores nothing.
    names = {name_in(key).lower(): key for key in tests}
    # dbt ends a name that is too long in a digest of the whole.
    names |= {md5(name_in(key).encode()).hexdigest(): key for key in tests}
    return {
        ledger.at(schema, name): key
        for schema in sorted(schemas if tests else ())
        for name in ledger.engine.names_in(ledger.database, schema)
        if (key := names.get(name.lower()) or names.get(name[-32:]))
    }
