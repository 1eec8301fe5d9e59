"""The server stops in the middle of a promotion. Each test has a server of its own."""

import pytest

from engines.books import check_books, serving
from engines.faults import Paused
from harness.gate import published
from harness.project import Project
from harness.servers import PostgresServer, TrinoServer
from harness.warehouses import WAREHOUSES

pytestmark = pytest.mark.engines("postgres", "trino")

MODELS = {"orders": "table", "events": "incremental"}
MOMENTS = {
    "postgres": [r"create table \S+_releases", r'insert into \S+"changes"'],
    "trino": [r'create or replace view \S+"orders"'],
}


@pytest.fixture
def server(engine):
    server = PostgresServer() if engine == "postgres" else TrinoServer()
    yield server
    server.remove()


def test_the_next_command_carries_on_once_the_server_is_back(engine, server, tmp_path):
    project = Project(tmp_path, WAREHOUSES[engine](tmp_path, server.port))
    for name, materialized in MODELS.items():
        config = published(materialized) | {"full_refresh": True}
        project.model(name, "select {{ env_var('NIGHT') }} as id", config=config)
    project.dbt("build", env={"NIGHT": "1"})
    project.seamgate("promote")

    for night, moment in enumerate(MOMENTS[engine], 2):
        project.dbt("build", env={"NIGHT": str(night)})
        promoting = Paused(project, moment, "promote")
        server.stop()
        assert promoting.resume().code == 4
        assert "hunter2" not in project.seamgate("promote", code=4).output
        server.start()

        found = serving(project, MODELS)
        assert found["orders"] == [night - 1]
        assert found["events"] in ([night - 1], [night] if engine == "trino" else None)
        project.seamgate("promote")
        assert serving(project, MODELS) == {name: [night] for name in MODELS}
        assert check_books(project) == night
