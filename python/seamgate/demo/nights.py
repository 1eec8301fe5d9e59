"""What arrives on each of the four nights."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path


@dataclass(frozen=True)
class Night:
    title: str
    story: str
    day: date
    """The last day delivered."""
    orders: tuple[tuple[str, int, int], ...] = ()
    """That day's new orders: identifier, customer and amount."""
    customers_added: tuple[str, ...] = ()
    customers_removed: tuple[str, ...] = ()
    first_day: date | None = None
    """If set, the vendor leaves out all that was ordered before it."""
    held_model: str | None = None
    diff_keys: str | None = None

    def deliver(self, project: Path) -> None:
        """Change the seeds as the vendor and the customer system would, and move the clock."""
        seeds = project / "seeds"
        if self.orders:
            rows = [",".join(map(str, (*order, self.day, self.day))) for order in self.orders]
            _edit(seeds / "order_arrivals.csv", tuple(rows))
            total = sum(amount for _, _, amount in self.orders)
            _edit(seeds / "order_control.csv", (f"{self.day},{len(rows)},{total}",))
        for name in ("order_arrivals.csv", "order_control.csv") if self.first_day else ():
            lines = (seeds / name).read_text("utf-8").splitlines()
            days = {line: re.search(r"\d{4}-\d\d-\d\d", line) for line in lines}
            old = (line for line, day in days.items() if day and day[0] < str(self.first_day))
            _edit(seeds / name, (), tuple(old))
        _edit(seeds / "customer_list.csv", self.customers_added, self.customers_removed)
        settings = project / "dbt_project.yml"
        as_of = f'as_of: "{self.day + timedelta(days=1)}"'
        settings.write_text(re.sub('as_of: ".*"', as_of, settings.read_text("utf-8")), "utf-8")


def _edit(file: Path, added: tuple[str, ...], removed: tuple[str, ...] = ()) -> None:
    kept = [line for line in file.read_text("utf-8").splitlines() if line not in removed]
    file.write_text("\n".join([*kept, *added, ""]), "utf-8")


NIGHTS = (
    Night(
        "all is well",
        "A shop's orders are joined to its customers and summed into revenue. dbt builds and "
        "checks each model as a candidate; readers see only what seamgate then publishes.",
        date(2025, 4, 7),
    ),
    Night(
        "a customer is listed twice",
        "Customer 4 has moved, and the export now lists both regions. The join raises no error: "
        "it just counts each of that customer's orders twice.",
        date(2025, 4, 8),
        orders=(("A1119", 4, 7250), ("A1120", 1, 3100), ("A1121", 5, 9900)),
        customers_added=("4,Dogwood Cycles,west",),
        held_model="fct_orders",
    ),
    Night(
        "the export is mended",
        "The old row is gone. Customer 7 has arrived too, so the order that was pending for "
        "that customer is accepted.",
        date(2025, 4, 9),
        orders=(("A1122", 2, 4800), ("A1123", 7, 6150), ("A1124", 3, 2700), ("A1125", 6, 8400)),
        customers_added=("7,Ginkgo Tea,north",),
        customers_removed=("4,Dogwood Cycles,south",),
    ),
    Night(
        "the oldest orders go missing",
        "The vendor has begun to send only the last month. Its control file agrees with what it "
        "sent, and each order is sound, so every other check passes. Only drift, which compares "
        "the build with what is served, sees that revenue has shrunk.",
        date(2025, 4, 10),
        orders=(("A1126", 5, 5200), ("A1127", 1, 3900), ("A1128", 2, 7400)),
        first_day=date(2025, 3, 11),
        held_model="fct_orders",
        diff_keys="order_id",
    ),
)
