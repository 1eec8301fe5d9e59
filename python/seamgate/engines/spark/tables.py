"""What Spark says of a table, and what a reset has to do beside an overwrite."""

import re

from seamgate.engines.driver import Driver
from seamgate.engines.spark.dialect import DIALECT
from seamgate.engines.standing import Column, Standing
from seamgate.relation import Relation

_QUOTED = r"`(?:[^`]|``)+`"
_NAMES = rf"\[((?:{_QUOTED}(?:, )?)*)\]"
_IN_SQL = {"long": "bigint", "short": "smallint", "byte": "tinyint"}


def standing_of(described: str) -> Standing:
    """From the text of `show table extended`."""
    head, _, schema = described.rpartition("\nSchema: root")
    kind = re.search(r"^Type: (\w+)", head, re.MULTILINE)
    query = re.search(r"^View Text: (.*?)\nView Original Text: ", head, re.MULTILINE | re.DOTALL)
    columns = re.findall(r"^ \|-- (.+): (.+) \(nullable", schema, re.MULTILINE)
    is_plain = not re.search(r"^Provider: (?!parquet|orc|hive|csv|json|avro)", head, re.MULTILINE)
    return Standing(
        "view" if kind and kind[1] == "VIEW" else "table",
        tuple(Column(name, _IN_SQL.get(kind, kind)) for name, kind in columns),
        query and query[1],
        is_plain=is_plain,
        retyped={name: "string" for name, kind in columns if kind == "void"},
        layout=_layout(head) if is_plain and not query else "",
    )


def _layout(head: str) -> str:
    """A comment may say anything, so these are found by their places before and after it."""
    clauses = ""
    if parts := re.search(rf"\nPartition Columns: {_NAMES}\Z", head):
        clauses += f" partitioned by ({parts[1]})"
    buckets = rf"\nNum Buckets: (\d+)\nBucket Columns: {_NAMES}\nSort Columns: {_NAMES}"
    if found := re.search(buckets, head.partition("\nComment: ")[0]):
        number, by, order = found.groups()
        clauses += f" clustered by ({by}){order and f' sorted by ({order})'} into {number} buckets"
    return clauses


def empty_new_partitions(
    driver: Driver, candidate: Relation, found: Standing, table: Relation
) -> None:
    """An overwrite may leave those that it has no rows for. To drop one may leave its files."""
    listed = re.match(rf" partitioned by \(((?:{_QUOTED}(?:, )?)+)\)", found.layout)
    if not listed:
        return
    name, keys = DIALECT.name(candidate), re.findall(_QUOTED, listed[1])
    nothing = f"select {DIALECT.literals([None] * (len(found.columns) - len(keys)))} where false"
    values = f"select {', '.join(DIALECT.cast(key, 'text') for key in keys)} from "
    for row in driver.query(f"{values}{name} except {values}{DIALECT.name(table)}").rows:
        which = ", ".join(f"{k} = {DIALECT.literal(v)}" for k, v in zip(keys, row, strict=True))
        driver.execute(f"insert overwrite table {name} partition ({which}) {nothing}")


def reshaped(driver: Driver, candidate: Relation, found: Standing, table: Relation) -> str:
    """What follows the name of a table with a release's columns, stored as its candidate is."""
    return f"{_definition(driver, table)[0]} {_storage(driver, candidate, found)}"


def _definition(driver: Driver, table: Relation) -> tuple[str, str]:
    """Its bracketed columns, and the clauses after them."""
    ddl = driver.scalar(f"show create table {DIALECT.name(table)}")
    head, _, storage = ddl.partition(")\nUSING ")
    return head[head.index("(") :] + ")", f"using {storage}"


def _storage(driver: Driver, table: Relation, found: Standing) -> str:
    """Its format, layout, place and properties. Spark cannot spell those of a Hive table."""
    schema, name = DIALECT.quote(table.schema), DIALECT.literal(table.name.lower())
    about = driver.query(f"show table extended in {schema} like {name}").rows[0][3]
    if "\nProvider: hive\n" not in about:
        return _definition(driver, table)[1]
    place = re.findall("(?m)^Location: (.*)", about)[-1]
    is_external = "\nType: EXTERNAL\n" in about
    return f"using hive{found.layout}" + f" location {DIALECT.literal(place)}" * is_external
