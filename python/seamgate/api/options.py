"""What several functions take."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from os import PathLike
from typing import Any, TypedDict

from seamgate.errors import ConfigError
from seamgate.project.in_process import load_env_file

PathText = str | PathLike[str]


class ProjectOptions(TypedDict, total=False):
    """dbt's. What is left out comes from dbt's variables and defaults."""

    project_dir: PathText | None
    profiles_dir: PathText | None
    target_path: PathText | None
    profile: str | None
    target: str | None
    vars: str | Mapping[str, Any] | None


def listed(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def named(models: Sequence[str | Sequence[str]]) -> list[str]:
    """`f("a", "b")` and `f(["a", "b"])` are the same."""
    return [name for given in models for name in listed(given)]


def within(option: str, value: int, least: int, most: int | None = None) -> int:
    if not isinstance(value, int) or value < least or (most is not None and value > most):
        span = f"{least} or more" if most is None else f"from {least} to {most:,}"
        raise ConfigError(f"{option} is {value!r}. It must be a whole number, {span}.")
    return value


def variable(name: str) -> str:
    with suppress(ConfigError):  # Without dbt, the command stops, and that is still to be told.
        load_env_file()
    return os.environ.get(name, "")


def is_set(name: str) -> bool:
    return variable(name).strip().lower() not in ("", "0", "false", "f", "no", "n", "off")


def shows_values(no_values: bool) -> bool:
    return not (no_values or is_set("SEAMGATE_NO_VALUES"))
