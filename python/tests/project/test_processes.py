"""dbt does not outlive the command that started it, and shares its cut-off."""

import os
import signal
import sys
import threading
import time
from datetime import UTC, datetime

import pytest

from harness.gate import published, source
from harness.warehouses import Table
from seamgate.engines import open_engine
from seamgate.errors import Terminated, raising_on_sigterm
from seamgate.project import dbt_process
from seamgate.project.settings import Settings


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def in_the_foreground():
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.mark.engines("postgres")
@pytest.mark.parametrize(
    ("command", "sent", "code"),
    [("run", signal.SIGTERM, 143), ("run", signal.SIGINT, 130), ("suggest", signal.SIGTERM, 143)],
)
def test_a_signal_stops_dbt_and_its_query(project, command, sent, code):
    sleep = f"select pg_sleep(200) as {project.schema}_nap"
    model = f"select 1 as id from ({sleep}) as nap"
    if command == "suggest":
        model = f"{{% do run_query('{sleep}') %}} select 1 as id"
    project.model("slow", model, config=published())
    naps = f"select 1 from pg_stat_activity where query like '%{project.schema}' || '_nap%'"
    running = project.start(
        "seamgate", command, env={"SEAMGATE_TEST_SPAWN": "a real process"}, before=in_the_foreground
    )
    until(lambda: project.sql(naps))
    os.kill(running.process.pid, sent)
    finished = running.wait()
    assert (finished.code, finished.stderr.splitlines()[-1]) == (code, "Interrupted.")
    assert project.sql(naps) == []


def interrupted(project, running, sent=signal.SIGINT):
    naps = "select 1 from pg_stat_activity where wait_event = 'PgSleep' and query like "
    naps += f"'%{project.schema}%'"
    until(lambda: project.sql(naps))
    os.kill(running.process.pid, sent)
    until(lambda: not project.sql(naps))
    return running.wait()


@pytest.mark.engines("postgres")
@pytest.mark.parametrize(("sent", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_stops_a_promotions_copy(project, sent, code):
    seconds = "200 * sign(position('create table' in current_query()))"
    project.model("slow", f"select pg_sleep({seconds})::text as nap", config=published("view"))
    project.dbt("build")
    running = project.start("seamgate", "promote", before=in_the_foreground)
    finished = interrupted(project, running, sent)
    assert (finished.code, finished.stderr.splitlines()[-1]) == (code, "Interrupted.")
    assert not project.warehouse.relations(f"{project.schema}_published")


def naps_on_all_threads():
    in_the_foreground()
    with open_engine(Settings.resolve()) as engine, pytest.raises(KeyboardInterrupt):
        engine.driver.query_all([f"select pg_sleep(200) as {engine.connection.schema}"] * 3)


@pytest.mark.engines("postgres")
def test_ctrl_c_stops_the_statements_of_all_threads(project):
    project.profile(prod=project.warehouse.output() | {"threads": 2})
    finished = interrupted(project, project.python(naps_on_all_threads))
    assert finished.code == 0, finished.output


def counts_for_ever():
    def terminate():
        os.kill(os.getpid(), signal.SIGTERM)

    with open_engine(Settings.resolve()) as engine:
        engine.driver.open()
        with pytest.raises(Terminated), raising_on_sigterm():
            threading.Timer(0.5, terminate).start()
            engine.driver.try_all(["select max(hash(range)) from range(1000000000000000)"])
        assert engine.driver.scalar("select 1") == 1


@pytest.mark.engines("duckdb")
def test_a_signal_stops_a_statement_on_duckdb_and_is_not_taken_for_its_failure(project):
    project.load(a=Table("id integer", [(1,)]))
    finished = project.python(counts_for_ever).wait()
    assert finished.code == 0, finished.output


def deaf_child():
    dbt_process.PATIENCE_SECONDS = 0.5
    script = (
        "import os, signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN); "
        "print(os.getpid(), flush=True); os.kill(os.getppid(), signal.SIGTERM); time.sleep(200)"
    )
    with pytest.raises(Terminated):
        dbt_process.run_process([sys.executable, "-c", script], os.environ, log=sys.stdout)
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


@pytest.mark.engines("duckdb")
def test_a_process_that_does_not_stop_is_killed(project):
    finished = project.python(deaf_child).wait()
    assert finished.code == 0, finished.output
    with pytest.raises(ProcessLookupError):
        os.kill(int(finished.stdout), 0)


def a_moment_before_midnight():
    """The clock of seamgate alone, so that dbt starts on another day."""
    from seamgate.commands.probe import running

    class Clock(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime(2025, 3, 8, 23, 59, 59, tzinfo=UTC)

    running.datetime = Clock


@pytest.mark.engines("duckdb")
def test_probe_and_check_take_one_cut_off(project):
    project.load(orders=Table("day date", ["2025-03-06", "2025-03-07", "2025-03-08"]))
    probe = {"target": "prod", "table": f"{project.warehouse.raw}.orders", "interval_column": "day"}
    table = {"name": "totals", "config": {"meta": {"seamgate_probe": probe}}}
    project.write("models/controls.yml", {"sources": [{"name": "controls", "tables": [table]}]})
    arguments = {"control_table": "source('controls', 'totals')", "interval_column": "day"}
    tests = [{"seamgate.source_count": {"arguments": arguments}}]
    project.model("orders", source("orders"), config=published(), data_tests=tests)
    finished = project.start("seamgate", "run", before=a_moment_before_midnight).wait()
    assert finished.code == 0, finished.output
    assert "Probed controls.totals: 2 rows" in finished.stdout
    (check,) = project.seamgate("explain", "orders", "--json").json["measurements"]
    assert (check["totals"]["intervals"], check["totals"]["landed_rows"]) == (2, 2)
