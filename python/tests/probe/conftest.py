"""A project whose profile has a second target, `shop_db`, that holds the source."""

import pytest


class Probing:
    """`source` is a warehouse of the harness. The target's schema is its raw schema."""

    def __init__(self, project, source):
        self.project, self.source = project, source
        self.schema = f"{project.schema}_controls"
        self.connect_to()

    def connect_to(self, **changes):
        self.project.profile(shop_db=self.source.output() | {"schema": self.source.raw} | changes)

    def declare(self, **probes):
        """Each name is a control table, and each value its meta over a daily count of `orders`."""
        usual = {"target": "shop_db", "table": "orders", "interval_column": "ordered_at"}
        tables = [
            {"name": name, "config": {"meta": {"seamgate_probe": usual | probe}}}
            for name, probe in probes.items()
        ]
        source = {"name": "controls", "schema": self.schema, "tables": tables}
        self.project.write("models/controls.yml", {"sources": [source]})

    def probe(self, at, *args, code=0):
        env = {"SEAMGATE_RUN_STARTED_AT": at}
        finished = self.project.start("seamgate", "probe", *args, env=env).wait()
        assert finished.code == code, finished.output
        return finished

    def rows(self, name, *sums):
        columns = ", ".join(["cast(interval_start as varchar)", "row_count", *sums])
        return self.project.sql(f"select {columns} from {self.schema}.{name} order by 1 nulls last")


@pytest.fixture(scope="session")
def new_probing():
    return Probing


@pytest.fixture
def probing(new_project):
    return Probing(new_project(), new_project().warehouse)
