import pytest

from harness.gate import published, ref, source
from harness.warehouses import Table

JOIN = (
    "select o.id, o.customer, o.amount from {{ ref('orders') }} as o "
    "left join {{ ref('customers') }} as c on o.customer = c.customer"
)


class Shop:
    """orders and customers, joined in `fct` and summed in `revenue`; `products` stands apart."""

    def __init__(self, project):
        self.project = project
        self.deliver(orders=[(1, "a", 10), (2, "a", 20), (3, "b", 5)], customers=["a", "b"])
        project.model("orders", source("orders"))
        project.model("customers", source("customers"))
        self.declare()
        total = "select sum(amount) as amount from {{ ref('fct') }}"
        project.model("revenue", total, config=published(owner="finance"))
        project.model("products", "select 1 as id", config=published())
        project.model("unread", ref("products"))

    def deliver(self, orders=None, customers=None):
        tables = {
            "orders": Table("id integer, customer varchar, amount integer", orders),
            "customers": Table("customer varchar", customers),
        }
        self.project.load(**{name: t for name, t in tables.items() if t.rows is not None})

    def declare(self, tests=None, sql=JOIN, config=None, **arguments):
        """Write `fct` with its seam, or with these tests."""
        seam = {
            "left": "ref('orders')",
            "right": "ref('customers')",
            "keys": ["customer"],
            "relationship": "many_to_one",
            **arguments,
        }
        if tests is None:
            tests = [{"seamgate.cardinality": {"arguments": seam, "config": config or {}}}]
        self.project.model("fct", sql, config=published(owner="finance"), data_tests=tests)

    def revenue(self):
        return self.project.sql(f"select amount from {self.project.schema}_published.revenue")[0][0]


@pytest.fixture
def shop(project):
    return Shop(project)
