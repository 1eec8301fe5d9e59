"""dbt's Python API, borrowed for a moment. It is not public, so keep what is used of it small."""

import importlib
import logging
import os
import sys
import threading
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from seamgate.errors import ConfigError, missing_dbt

_BORROWING = threading.RLock()


class _Flags(Namespace):
    """Those that are not given are off."""

    INDIRECT_SELECTION = "eager"
    """dbt's default. It cannot read selectors.yml without one."""

    def __getattr__(self, name: str) -> None:
        return None


@contextmanager
def borrowed(profiles_dir: Path) -> Iterator[None]:
    """dbt keeps its flags, environment and log in globals. The caller's are put back after.

    So threads take turns.
    """
    _dbt_main()
    from dbt.deprecations import active_deprecations
    from dbt.flags import get_flags, set_flags
    from dbt_common.context import InvocationContext, reliably_get_invocation_var
    from dbt_common.events.event_manager import EventManager
    from dbt_common.events.event_manager_client import ctx_set_event_manager, get_event_manager

    with _BORROWING:
        flags, events, invocation = get_flags(), get_event_manager(), reliably_get_invocation_var()
        warned = active_deprecations.copy()
        set_flags(_Flags(PROFILES_DIR=str(profiles_dir)))
        ctx_set_event_manager(EventManager())
        token = invocation.set(InvocationContext(os.environ))
        try:
            yield
        finally:
            invocation.reset(token)
            ctx_set_event_manager(events)
            set_flags(flags)
            active_deprecations.clear()
            active_deprecations.update(warned)


def build_options(args: Sequence[str]) -> dict[str, Any]:
    """What these arguments of `dbt build` set, by the option's name. dbt judges the rest."""
    build = _dbt_main().cli.commands["build"]
    parser = build.make_parser(click.Context(build, ignore_unknown_options=True))
    try:
        return dict(parser.parse_args(list(args))[0])
    except click.UsageError as error:
        raise ConfigError(f"dbt build: {error.message}") from None


def load_env_file() -> None:
    """From 1.12 on, this is how each invocation of dbt begins."""
    if hasattr(main := _dbt_main(), "load_dotenv"):
        main.load_dotenv(main.find_dotenv(usecwd=True), override=False)


def options_in_environment(names: Iterable[str]) -> dict[str, str]:
    """Those of dbt's options that a variable sets, or from 1.12 on the user's own settings."""
    load_env_file()
    build = _dbt_main().cli.commands["build"]
    found = {
        option.name: option.resolve_envvar_value(click.Context(build)) for option in build.params
    }
    flags = importlib.import_module("dbt.cli.flags")
    own: dict[str, Any] = getattr(flags, "get_user_setting_flags", dict)()
    given = {name: found[name] or own.get(name) for name in names}
    return {name: value for name, value in given.items() if value and isinstance(value, str)}


def release_duckdb() -> None:
    """dbt-duckdb keeps its file open after use, which locks out every other process."""
    if module := sys.modules.get("dbt.adapters.duckdb.connections"):
        manager = module.DuckDBConnectionManager
        used = manager._ENV
        if used and used.creds.path != ":memory:" and not getattr(used, "handle_count", 0):
            manager.close_all_connections()
            used.close()  # Before 1.12, it leaves that to the garbage collector.


def _dbt_main() -> Any:
    logging.getLogger("trino.auth").disabled = True  # It logs a line on import.
    try:
        return importlib.import_module("dbt.cli.main")
    except ImportError as error:
        raise missing_dbt("dbt-core") from error
