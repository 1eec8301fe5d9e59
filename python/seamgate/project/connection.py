"""The warehouse connection, which dbt opens from its profile."""

import multiprocessing
import os
import re
from argparse import Namespace
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from seamgate.errors import ConfigError, NoUsableRun, WarehouseError
from seamgate.project.in_process import borrowed, release_duckdb
from seamgate.project.settings import Settings, cli_vars, load_profile, load_project, unrendered

_SECRET_FIELD = re.compile("pass|token|secret|key$|authorization", re.IGNORECASE)
_LIMITS = ("maximum_bytes_billed", "reservation")


@dataclass(frozen=True)
class Connection:
    """The way to a dbt target. `engines.driver` runs statements through it."""

    adapter: str
    target: str
    database: str
    schema: str
    threads: int
    path: str | None
    """A DuckDB profile's, with `~` expanded."""
    limits: Mapping[str, Any]
    """What a BigQuery profile sets for each job."""
    open: Callable[[], Any]
    """The calling thread's own DB-API connection."""
    close: Callable[[], None]
    """That one, so that `open` gives a new one."""
    scrub: Callable[[Exception], str]
    """A driver's error in words, without credentials."""


@contextmanager
def connect(
    settings: Settings, adapters: Collection[str], *, create: bool = False
) -> Iterator[Connection]:
    """Open the settings' target. A DuckDB file that is not there is made only if `create`."""
    profile = load_profile(settings)
    require_adapter(profile, adapters)
    from dbt.adapters.factory import get_adapter_class_by_name

    path = getattr(profile.credentials, "path", None)
    path = path and os.path.expanduser(path)  # noqa: PTH111 (it may be an address, such as md:)
    if not create and path and ":" not in path[2:] and not Path(path).exists():
        raise NoUsableRun(
            f"Target {profile.target_name} has no database at {Path(path).absolute()}. "
            "Run `dbt build` first, from the same folder and with the same --target."
        )
    given, project = profile.credentials, connection_settings(settings)
    config = Namespace(credentials=given, threads=1, log_cache_events=False, flags=project["flags"])

    def open_handle() -> Any:
        try:
            return adapter.acquire_connection("seamgate").handle
        except Exception as error:
            raise WarehouseError(_refusal(profile, _scrub(error, profile))) from None

    database, schema = given.database or "", settings.schema or given.schema
    if given.type == "snowflake" and project["quoting"].get("database"):
        database = database if database == database.upper() else f'"{database}"'
    where = (given.type, profile.target_name, database, schema, profile.threads)
    limits = {name: limit for name in _LIMITS if (limit := getattr(given, name, None))}
    if seconds := getattr(given, "job_execution_timeout_seconds", None):
        limits["job_timeout_ms"] = 1000 * seconds
    with borrowed(settings.profiles_dir):
        kind = get_adapter_class_by_name(given.type)
        adapter = kind(config, multiprocessing.get_context("spawn"))
        scrub = partial(_scrub, profile=profile)
        try:
            yield Connection(*where, path, limits, open_handle, adapter.release_connection, scrub)
        finally:
            with suppress(Exception):  # The server may be gone; the first error is the one to show.
                adapter.cleanup_connections()
                release_duckdb()


def connection_settings(settings: Settings) -> dict[str, dict[str, Any]]:
    """Those of dbt_project.yml that a connection depends on, by section."""
    project = unrendered(settings)
    names = {"flags": "require_certificate_validation", "quoting": "database"}
    return {
        section: {key: value for key, value in (project.get(section) or {}).items() if key == name}
        for section, name in names.items()
    }


def require_adapter(profile: Any, adapters: Collection[str]) -> None:
    if profile.credentials.type not in adapters:
        raise ConfigError(
            f"The seamgate command does not work on {profile.credentials.type}, the adapter of "
            f"target {profile.target_name}. It works on: {', '.join(adapters)}."
        )
    if getattr(profile.credentials, "method", None) == "session":
        raise ConfigError(
            f"Target {profile.target_name} runs Spark inside dbt's process, which the seamgate "
            "command cannot share. Use a Thrift server, and not `method: session`."
        )


def declared_vars(settings: Settings) -> dict[str, Any]:
    """The vars of the root project, without a parse."""
    given = cli_vars(settings)
    with suppress(ConfigError):  # Rendering it may need a var that only dbt's own run was given.
        return dict(load_project(settings).vars.to_dict() | given)
    return given


def without_java_trace(error: str) -> str:
    """Spark sends one with each error."""
    return re.split(r"\s+at (?:org|java|scala)\.[\w.$]+\(", error)[0]


def _refusal(profile: Any, reason: str) -> str:
    if "lock on file" in reason:
        reason = reason.partition(" However, ")[0].partition(" See also ")[0]
        reason += " Close that program, or wait for it: one process at a time has a DuckDB file."
    return f"Could not connect to target {profile.target_name}: {reason}"


def _scrub(error: Exception, profile: Any) -> str:
    secrets = [v for k, v in os.environ.items() if k.startswith("DBT_ENV_SECRET")]
    secrets += _secrets_in(vars(profile.credentials))
    text = re.sub(r"(?s)-----BEGIN.*?(-----END[^-]*-----|$)", "*****", str(error))
    text = re.sub(
        r"(?i)((?:password|pwd|token|secret)=|bearer (?=\S{16})|://[^/:@\s]+:)[^\s&@'\"]+",
        r"\1*****",
        text,
    )
    # An error may quote one with its escapes, as when it has come with a line's end.
    for secret in (
        form for given in secrets for form in (repr(given)[1:-1], given.strip()) if form
    ):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "*****", text)
    return " ".join(without_java_trace(text).split())


def _secrets_in(values: Mapping[Any, Any]) -> Iterator[str]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _secrets_in(value)
        elif isinstance(value, str) and _SECRET_FIELD.search(str(name)):
            yield from [value] * (value.lower() not in ("true", "false"))
