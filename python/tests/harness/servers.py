"""Throwaway servers on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

OFF_THE_NETWORK = {
    "SNOWFLAKE_DISABLE_PLATFORM_DETECTION": "true",
    "SNOWFLAKE_DISABLE_MINICORE": "true",
    "SF_OCSP_RESPONSE_CACHE_SERVER_ENABLED": "false",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_LOCAL_HOSTNAME": "localhost",
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
}
"""Without these, the cloud clients look for their hosts and for metadata addresses."""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class PostgresServer:
    """The database `warehouse`, owned by the ordinary role `dbt`; `reader` has no rights."""

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="seamgate-postgres-"))
        self._bin = Path(subprocess.check_output(["pg_config", "--bindir"], text=True).strip())
        self._as_owner = ["runuser", "-u", "postgres", "--"] if os.geteuid() == 0 else []
        if self._as_owner:
            shutil.chown(self.folder, "postgres")
        self._call("initdb", "-D", "data", "-A", "trust", "-U", "postgres", "-E", "UTF8", "-N")
        self.start()
        self._call(
            *("psql", "-h", "127.0.0.1", "-p", str(self.port), "-U", "postgres"),
            *("-c", "create role dbt login createdb", "-c", "create role reader login"),
            *("-c", "create database warehouse owner dbt"),
        )

    def _call(self, program, *args):
        command = [*self._as_owner, self._bin / program, *args]
        subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        options = (
            f"-p {self.port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' "
            "-c fsync=off"
        )
        self._call("pg_ctl", "-D", "data", "-l", "log", "-w", "-o", options, "start")

    def stop(self):
        self._call("pg_ctl", "-D", "data", "-m", "immediate", "-w", "stop")

    def remove(self):
        if (self.folder / "data/postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self.folder)


class TrinoServer:
    """One node, with the Iceberg catalogs `iceberg` and `other`, and the catalog `memory`.

    TRINO_PREFIX is where conda-forge's trino-server is installed.
    """

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="seamgate-trino-"))
        self._prefix = Path(os.environ["TRINO_PREFIX"])
        (self.folder / "plugins").mkdir()
        (self.folder / "warehouse").mkdir()
        for plugin in ("iceberg", "memory"):
            installed = self._prefix / "opt/trino-server/plugin" / plugin
            (self.folder / "plugins" / plugin).symlink_to(installed)
        self._configure()
        self.start()

    def _configure(self):
        files = {
            "config.properties": [
                f"http-server.http.port={self.port}",
                "http-server.log.enabled=false",
                f"discovery.uri=http://127.0.0.1:{self.port}",
                f"plugin.dir={self.folder}/plugins",
                "query.max-history=20",
                "query.min-expire-age=30s",
                # It goes through all the tasks that it remembers, five times a second.
                "task.info.max-age=10s",
                "task.concurrency=1",
                "task.cpu-timer-enabled=false",
                "task.per-operator-cpu-timer-enabled=false",
            ],
            "node.properties": [
                "node.environment=test",
                "node.id=only",
                "node.bind-ip=127.0.0.1",
                "node.internal-address=127.0.0.1",
            ],
            "jvm.config": [
                "-Xmx4G",
                "-XX:+UseParallelGC",
                # The second compiler pays only in a long run.
                f"-XX:TieredStopAtLevel={os.environ.get('TRINO_JIT_LEVEL', 4)}",
                "-XX:ReservedCodeCacheSize=512M",
                "-Djdk.attach.allowAttachSelf=true",
            ],
            "catalog/memory.properties": ["connector.name=memory"],
        }
        for catalog, folder in (("iceberg", "warehouse"), ("other", "other")):
            files[f"catalog/{catalog}.properties"] = [
                "connector.name=iceberg",
                "iceberg.catalog.type=TESTING_FILE_METASTORE",
                f"hive.metastore.catalog.dir=file://{self.folder}/{folder}",
                "iceberg.extended-statistics.collect-on-write=false",
            ]
        for name, lines in files.items():
            path = self.folder / "etc" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("\n".join(lines) + "\n")

    def start(self):
        path = f"{self._prefix}/bin{os.pathsep}{os.environ['PATH']}"
        launcher = [self._prefix / "opt/trino-server/bin/launcher", "run"]
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                [*launcher, "--etc-dir", self.folder / "etc", "--data-dir", self.folder / "data"],
                env={**os.environ, "PATH": path},
                stdout=log,
                stderr=log,
            )
        self._wait()

    def _wait(self):
        import trino

        deadline = time.monotonic() + 240
        while time.monotonic() < deadline:
            try:
                with trino.dbapi.connect(host="127.0.0.1", port=self.port, user="dbt") as link:
                    cursor = link.cursor()
                    # It answers queries before any node has the catalog.
                    for statement in (
                        "create schema if not exists iceberg.ready",
                        "create table if not exists iceberg.ready.one as select 1 as one",
                        "select * from iceberg.ready.one",
                    ):
                        cursor.execute(statement)
                        cursor.fetchall()
                    return
            except (trino.exceptions.Error, trino.exceptions.HttpError):
                pass
            time.sleep(1)
        self.stop()
        raise RuntimeError(f"Trino did not start; its logs are in {self.folder}")

    def stop(self):
        self._process.kill()
        self._process.wait()

    def remove(self):
        self.stop()
        shutil.rmtree(self.folder)


class ProcessServer:
    """One process, from the venv that `make` installs in the folder SERVERS_PREFIX."""

    def __init__(self):
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix=f"seamgate-{self.name}-"))
        self.prefix = Path(os.environ["SERVERS_PREFIX"], self.name)
        with (self.folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                self.command(), cwd=self.folder, stdout=log, stderr=log, env=os.environ | self.env()
            )
        deadline = time.monotonic() + 600
        while self.process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.3)
        self.process.kill()
        raise RuntimeError(f"{self.name} did not start; its log is in {self.folder}")

    def command(self):
        script = Path(__file__).parents[1] / "emulators" / f"serve_{self.name}.py"
        return [self.prefix / "bin/python", script, str(self.port)]

    def env(self):
        return OFF_THE_NETWORK

    def remove(self):
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder)


class SnowflakeEmulator(ProcessServer):
    name = "snowflake"


class BigQueryEmulator(ProcessServer):
    name = "bigquery"


class SparkServer(ProcessServer):
    """With SPARK_CATALOG=hive it has a Hive metastore, and the tests take half as long again."""

    name = "spark"

    def env(self):
        home = next(self.prefix.glob("lib/python*/site-packages/pyspark"))
        return OFF_THE_NETWORK | {"SPARK_HOME": str(home)}

    def command(self):
        settings = {
            "ui.enabled": "false",
            "sql.shuffle.partitions": 1,
            "sql.adaptive.enabled": "false",
            "sql.codegen.wholeStage": "false",
            "sql.codegen.factoryMode": "NO_CODEGEN",
            "log.level": "ERROR",
            "sql.catalogImplementation": os.environ.get("SPARK_CATALOG", "in-memory"),
            "sql.leafNodeDefaultParallelism": 1,
            "sql.warehouse.dir": self.folder / "warehouse",
            "sql.legacy.createHiveTableByDefault": "false",
            "sql.session.timeZone": "UTC",
            "driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256M "
            "-XX:+UseSerialGC -Xms3g -Dderby.system.durability=test",
        }
        return [
            *(f"{self.env()['SPARK_HOME']}/bin/spark-submit", "--master", "local[2]"),
            *("--driver-memory", "3g"),
            *(f"--conf=spark.{name}={value}" for name, value in settings.items()),
            *("--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2"),
            *("spark-internal", "--hiveconf", "hive.server2.thrift.bind.host=127.0.0.1"),
            *("--hiveconf", f"hive.server2.thrift.port={self.port}"),
        ]


SERVERS = {
    "postgres": PostgresServer,
    "trino": TrinoServer,
    "snowflake": SnowflakeEmulator,
    "bigquery": BigQueryEmulator,
    "spark": SparkServer,
}
