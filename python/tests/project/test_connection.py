"""The command connects as dbt would, and keeps credentials out of its errors."""

import json
import sys
from types import ModuleType

import pytest

from harness.servers import free_port
from seamgate.commands.doctor.examining import _scratch
from seamgate.project.connection import connect
from seamgate.project.settings import Settings, load_profile

PEM = "-----BEGIN PRIVATE KEY-----\ns3cretline\n-----END PRIVATE KEY-----\n"


def trino(project, **more):
    where = {"host": "127.0.0.1", "port": free_port(), "database": "lake", "schema": "shop"}
    project.profile(prod={"type": "trino", "method": "jwt", "jwt_token": "t", **where, **more})


def show_verification():
    own, found = Settings.resolve(), []
    with _scratch(own, load_profile(own).profile_name, "prod", "scratch") as doctors:
        for settings in (own, doctors):
            with connect(settings, ["trino"]) as connection:
                found.append(bool(connection.open().handle._http_session.verify))
    print(json.dumps(found))


@pytest.mark.engines("duckdb")
@pytest.mark.parametrize("is_required", [True, False])
def test_trinos_certificate_is_checked_if_the_project_requires_it(project, is_required):
    trino(project)
    project.configure(flags={"require_certificate_validation": is_required})
    assert project.python(show_verification).wait().json == [is_required] * 2


def show_scrubbed():
    with connect(Settings.resolve(), ["trino"]) as connection:
        quoted = [PEM, b"s3cret.token\n", "s3cret header"]
        print(connection.scrub(OSError(f"{quoted}; PWD=s3cret")))


@pytest.mark.engines("duckdb")
def test_a_key_or_a_secret_that_is_nested_or_ends_a_line_is_not_shown(project):
    trino(project, jwt_token="{{ env_var('T') }}", http_headers={"Authorization": "s3cret header"})
    shown = project.python(show_scrubbed, env={"T": "s3cret.token\n"}).wait().text
    assert shown == r"['*****\n', b'*****', '*****']; PWD=*****"


def show_database():
    with connect(Settings.resolve(), ["snowflake"]) as connection:
        print(connection.database)


@pytest.mark.engines("snowflake")
@pytest.mark.parametrize(("is_quoted", "name"), [(True, '"Shop"'), (False, "Shop")])
def test_a_database_that_the_project_quotes_keeps_its_case(project, is_quoted, name):
    project.profile(prod=project.warehouse.output() | {"database": "Shop"})
    project.configure(quoting={"database": is_quoted})
    assert project.python(show_database).wait().text == name


def with_pyspark():
    sys.modules["pyspark"] = ModuleType("pyspark")


@pytest.mark.engines("spark")
def test_a_spark_inside_the_process_is_refused(project):
    project.profile(prod=project.warehouse.output() | {"method": "session"})
    refused = project.start("seamgate", "status", before=with_pyspark).wait()
    assert (refused.code, "not `method: session`" in refused.text) == (2, True)
