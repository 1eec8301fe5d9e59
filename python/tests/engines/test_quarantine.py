"""A quarantine that is cut still has the rows that failed."""

from harness.gate import ledger, promote, published, ref, source
from harness.warehouses import Table


def test_the_offending_rows_come_first(project):
    project.configure(vars={"seamgate_quarantine_rows": 10})
    rows = [(n, "a", n) for n in range(200)] + [(199, "a", 0), (201, "z", 0), (202, "a", None)]
    project.load(
        orders=Table('id integer, kind varchar, "Amount" integer', rows),
        notes=Table("id integer", [*range(203), 150]),
    )
    seam = {"left": "source('raw', 'orders')", "right": "source('raw', 'notes')", "keys": "id"}
    seam = {"seamgate.cardinality": {"arguments": seam | {"relationship": "many_to_one"}}}
    known = {"accepted_values": {"arguments": {"values": ["a"]}}}
    columns = [
        {"name": "id", "data_tests": ["unique"]},
        {"name": "kind", "data_tests": [known]},
        {"name": "Amount", "quote": True, "data_tests": ["not_null"]},
    ]
    project.model("orders", source("orders"), config=published(), columns=columns)
    project.write("tests/not_180.sql", f"{ref('orders')} where id = 180")
    joined = "{{ source('raw', 'orders') }} as o left join {{ source('raw', 'notes') }} as n"
    for name, column in (("joined", "o.id"), ("keyless", "o.kind")):
        query = f"select {column} from {joined} on o.id = n.id order by o.id"
        project.model(name, query, config=published(), data_tests=[seam])
    project.dbt("build", code=1)
    assert set(promote(project, code=1).values()) == {"check_failed"}

    kept = ledger(project, "objects", where="kind = 'candidate'")
    assert [(row["row_count"], row["is_cut"]) for row in kept] == [(10, True)] * 3
    found = {
        row["unique_id"]: project.sql(f"select * from {row['object_schema']}.{row['object_name']}")
        for row in kept
    }
    assert [len(rows) for rows in found.values()] == [10] * 3
    ids = [row[0] for row in found["model.shop.orders"]]
    assert [ids.count(n) for n in (180, 199, 201, 202)] == [1, 2, 1, 1]
    assert found["model.shop.joined"].count((150,)) == 2
