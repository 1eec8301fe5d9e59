"""A warehouse as the release with format 1 left it, on each engine.

The dumps in ledger/warehouses/ were taken after that release had run these nights on the project
below. They are never made again.

1. Order 1 is published, as release 1.
2. Order 2 is published, as release 2. `dim` is rolled back, as release 3.
3. Order 3 arrives twice, and the customer is listed twice. `dim` is published, as release 4, and on
   PostgreSQL and Trino a stand-in view is left in its place. `fct` is held by its seam, and the
   incremental `events` by a test that sees only the newest night. Both are in quarantine.
"""

import hashlib
from pathlib import Path

from harness.gate import published, ref, source
from harness.warehouses import Table

DUMPS = Path(__file__).parents[1] / "ledger/warehouses"
SCHEMA = "format_one"
MODELS = {
    "dim": ("table", "select max(night) as id from {{ source('raw', 'orders') }}"),
    "fct": (
        "table",
        "select o.id from {{ source('raw', 'orders') }} as o "
        "left join {{ source('raw', 'customers') }} as c on o.customer = c.customer",
    ),
    "events": (
        "incremental",
        source("orders") + " {% if is_incremental() %} "
        "where night > (select max(night) from {{ this }}) {% endif %}",
    ),
    "over_dim": ("view", ref("dim")),
}
SEAM = {
    "left": "source('raw', 'orders')",
    "right": "source('raw', 'customers')",
    "keys": "customer",
    "relationship": "many_to_one",
}


def deliver(project, orders, customers):
    """Order n is of night n."""
    project.load(
        orders=Table("id integer, night integer, customer varchar", [(n, n, "a") for n in orders]),
        customers=Table("customer varchar", list(customers)),
    )


def declare(project):
    newest = f"night = (select max(night) from {project.warehouse.raw}.orders)"
    unique = {"unique": {"name": "one_event", "config": {"where": newest}}}
    seam = {"seamgate.cardinality": {"name": "one_customer", "arguments": SEAM}}
    tests = {
        "fct": {"data_tests": [seam]},
        "events": {"columns": [{"name": "id", "data_tests": [unique]}]},
    }
    for name, (materialized, sql) in MODELS.items():
        config = {"materialized": "view"} if name == "over_dim" else published(materialized)
        project.model(name, sql, config=config, **tests.get(name, {}))


def load(project):
    """The project, and its warehouse after the third night, under the test's own schemas."""
    declare(project)
    deliver(project, [1, 2, 3, 3], "aa")
    dump = (DUMPS / f"{project.warehouse.name}.sql").read_text("utf-8")
    for old, new in zip(
        *(_fingerprints(project, s) for s in (SCHEMA, project.schema)), strict=True
    ):
        assert old in dump
        dump = dump.replace(old, new)
    project.sql(*dump.replace(SCHEMA, project.schema).removesuffix(";\n").split(";\n"))


def _fingerprints(project, schema):
    """Those of format 1 that have the schema's name in them."""
    newest = f"night = (select max(night) from {schema}_raw.orders)"
    texts = [f"error||{newest}|!= 0|!= 0|count(*)"]
    for name, (materialized, sql) in MODELS.items():
        checksum = hashlib.sha256(sql.encode()).hexdigest()
        texts.append(f"{checksum}|{project.warehouse.database}|{schema}|{name}|{materialized}")
    return [hashlib.md5(text.encode()).hexdigest()[:16] for text in texts]
