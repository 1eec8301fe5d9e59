"""The warehouse connection. This is the one module that touches dbt's Python API.

dbt reads profiles.yml and opens the connection; the project is never parsed. That API is not
public, so keep what is used of it small.
"""

import logging
import multiprocessing
import os
import re
from argparse import Namespace
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seamgate.errors import ConfigError, NoUsableRun, WarehouseError, missing_dbt
from seamgate.project.settings import Settings

_SECRET_FIELD = re.compile("pass|token|secret|key$", re.IGNORECASE)


if TYPE_CHECKING:  # To delete once suggest/survey.py imports it from seamgate.engines.driver.
    from seamgate.engines.driver import Result as Result
else:
    Result = Any


@dataclass(frozen=True)
class Connection:
    """The way to a dbt target. `engines.driver` runs statements through it."""

    adapter: str
    target: str
    database: str
    schema: str
    threads: int
    open: Callable[[], Any]
    """The calling thread's own DB-API connection."""
    scrub: Callable[[Exception], str]
    """A driver's error in words, without credentials."""


@contextmanager
def connect(
    settings: Settings, adapters: Collection[str], *, create: bool = False
) -> Iterator[Connection]:
    """Open the settings' target. A DuckDB file that is not there is made only if `create`."""
    profile = _load_profile(settings)
    if profile.credentials.type not in adapters:
        raise ConfigError(
            f"The seamgate command does not work on {profile.credentials.type}, the adapter of "
            f"target {profile.target_name}. It works on: {', '.join(adapters)}."
        )
    from dbt.adapters.factory import get_adapter_class_by_name

    path = getattr(profile.credentials, "path", None)
    if not create and path and ":" not in path[2:] and not Path(path).exists():
        raise NoUsableRun(
            f"Target {profile.target_name} has no database at {Path(path).absolute()}. "
            "Run `dbt build` first, from the same folder and with the same --target."
        )
    config = Namespace(credentials=profile.credentials, threads=1, log_cache_events=False, flags={})
    adapter = get_adapter_class_by_name(profile.credentials.type)(
        config, multiprocessing.get_context("spawn")
    )

    def open_handle() -> Any:
        try:
            return adapter.acquire_connection("seamgate").handle
        except Exception as error:
            raise WarehouseError(_refusal(profile, _scrub(error, profile))) from None

    given = profile.credentials
    where = (given.type, profile.target_name, given.database, given.schema)
    try:
        yield Connection(*where, profile.threads, open_handle, partial(_scrub, profile=profile))
    finally:
        with suppress(Exception):  # The server may be gone; the first error is the one to show.
            adapter.cleanup_connections()
            if profile.credentials.type == "duckdb":  # It keeps the file, which dbt may need next.
                adapter.connections.close_all_connections()


def declared_vars(settings: Settings) -> dict[str, Any]:
    """The vars of the root project, without a parse."""
    profile = _load_profile(settings)
    from dbt.config.runtime import load_project

    given = _cli_vars(settings)
    with suppress(Exception):
        project = load_project(str(settings.project_dir), False, profile, given)
        return dict(project.vars.to_dict() | given)
    return given


def _load_profile(settings: Settings) -> Any:
    logging.getLogger("trino.auth").disabled = True  # It logs a line on import.
    try:
        from dbt.config.runtime import load_profile
        from dbt.flags import set_flags
        from dbt_common.context import set_invocation_context
        from dbt_common.events.event_manager_client import cleanup_event_logger
        from dbt_common.exceptions import DbtBaseException
    except ImportError as error:
        raise missing_dbt("dbt-core") from error

    cleanup_event_logger()
    set_invocation_context(os.environ)
    unset = dict.fromkeys(("TARGET_PATH", "LOG_PATH", "LOG_CACHE_EVENTS"))
    set_flags(Namespace(PROFILES_DIR=str(settings.profiles_dir), **unset))
    if not (settings.profiles_dir / "profiles.yml").is_file():
        raise ConfigError(
            f"There is no profiles.yml in {settings.profiles_dir}: see --profiles-dir."
        )
    try:
        given = _cli_vars(settings)
        return load_profile(str(settings.project_dir), given, settings.profile, settings.target)
    except DbtBaseException as error:
        raise _profile_problem(str(error)) from None


def _cli_vars(settings: Settings) -> dict[str, Any]:
    from dbt.config.utils import parse_cli_vars

    return dict(parse_cli_vars(settings.vars or "{}"))


def _profile_problem(text: str) -> ConfigError:
    if adapter := re.search(r"Could not find adapter type (\w+)", text):
        return missing_dbt(f"dbt-{adapter[1]}", extra=adapter[1])
    # dbt quotes the lines around a YAML error, and the values that it rejects: both may be secret.
    if place := re.search(r"Syntax error near line \d+", text):
        text = place[0]
    elif "Credentials in profile" in text and "required property" not in text:
        text = text.partition(" invalid")[0] + " are invalid: `dbt debug` shows which."
    text = " ".join(text.replace("Runtime Error", "").split())
    return ConfigError(f"dbt could not load the profile: {text}")


def _refusal(profile: Any, reason: str) -> str:
    if "lock on file" in reason:
        reason = reason.partition(" However, ")[0].partition(" See also ")[0]
        reason += " Close that program, or wait for it: one process at a time has a DuckDB file."
    return f"Could not connect to target {profile.target_name}: {reason}"


def _scrub(error: Exception, profile: Any) -> str:
    secrets = [v for k, v in os.environ.items() if k.startswith("DBT_ENV_SECRET")]
    secrets += [v for k, v in vars(profile.credentials).items() if _SECRET_FIELD.search(k)]
    text = re.sub(
        r"(?i)((?:password|token|secret)=|://[^/:@\s]+:)[^\s&@'\"]+", r"\1*****", str(error)
    )
    for secret in secrets:
        if isinstance(secret, str) and secret:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "*****", text)
    return " ".join(text.split())
