"""The --engine option, its server, and the fixtures that give a test a dbt project."""

import os
from pathlib import Path

import pytest

from harness.cloud_warehouses import WAREHOUSES
from harness.project import Project
from harness.servers import OFF_THE_NETWORK, SERVERS
from harness.skips import why_skipped

# The fork server is a fresh interpreter, and has to find the harness too.
os.environ["PYTHONPATH"] = str(Path(__file__).parent)
os.environ.update(OFF_THE_NETWORK)


def port_variable(engine):
    return f"SEAMGATE_TEST_{engine.upper()}_PORT"


def pytest_addoption(parser):
    parser.addoption("--engine", choices=sorted(WAREHOUSES), default="duckdb")


def pytest_configure(config):
    """Start the engine's server, unless its port is given. xdist's workers inherit the port."""
    engine = os.environ["SEAMGATE_TEST_ENGINE"] = config.getoption("engine")
    if engine in SERVERS and port_variable(engine) not in os.environ:
        server = SERVERS[engine]()
        config.add_cleanup(server.remove)
        os.environ[port_variable(engine)] = str(server.port)


def pytest_collection_modifyitems(config, items):
    """Leave out tests for other engines. Tests that need no database run with DuckDB alone."""
    engine = config.getoption("engine")

    def wanted(item):
        smoke = item.get_closest_marker("smoke")
        if config.option.markexpr == "smoke" and smoke and smoke.args and engine not in smoke.args:
            return False
        if marker := item.get_closest_marker("engines"):
            return engine in marker.args
        return engine == "duckdb" or "new_project" in item.fixturenames

    config.hook.pytest_deselected(items=[item for item in items if not wanted(item)])
    items[:] = filter(wanted, items)
    for item in items:
        if reason := why_skipped(engine, item):
            item.add_marker(pytest.mark.skip(reason))


@pytest.fixture(scope="session")
def engine(request):
    return request.config.getoption("engine")


@pytest.fixture(scope="module")
def new_project(engine, tmp_path_factory):
    """Makes empty projects, each with its own schemas, for fixtures that a module shares."""
    warehouses = []

    def make():
        folder = tmp_path_factory.mktemp("project")
        port = int(os.environ.get(port_variable(engine), 0))
        warehouses.append(WAREHOUSES[engine](folder, port))
        return Project(folder, warehouses[-1])

    yield make
    for warehouse in warehouses:
        warehouse.remove()


@pytest.fixture
def project(new_project):
    return new_project()
