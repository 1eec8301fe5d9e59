"""The project's vars for retention, quarantine and waiting."""

import difflib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from datetime import timedelta
from typing import Any

from seamgate import durations
from seamgate.errors import ConfigError


@dataclass(frozen=True)
class Limits:
    """Each is set by the var of its name, with `seamgate_` in front."""

    keep_releases: int = 3
    keep_quarantines: int = 3
    keep_release_older_than: timedelta = timedelta(days=1)
    keep_evidence: timedelta = timedelta(days=7)
    quarantine_rows: int = 100_000
    lock_timeout: timedelta = timedelta(seconds=60)


VARS = [f"seamgate_{name}" for name in ("targets", "reporting", *(f.name for f in fields(Limits)))]


def stray_vars(declared: Mapping[str, Any]) -> Iterator[str]:
    """A notice for each var that looks meant for seamgate, and that its hooks do not see."""
    for name, value in declared.items():
        if name == "seamgate" and isinstance(value, Mapping):
            yield from stray_vars(value)
        elif isinstance(value, Mapping):
            for scoped in (var for var in VARS if var in value):
                yield f"The var {scoped} has no effect under `{name}`. Put it right under `vars`."
        elif name not in VARS and str(name).lower().startswith("seamgate"):
            closest = difflib.get_close_matches(name.lower(), VARS, 1, 0)[0]
            yield f"The var {name} has no effect. Did you mean {closest}?"


def read_limits(variables: Mapping[str, Any]) -> Limits:
    given: dict[str, Any] = {}
    for limit in fields(Limits):
        name = f"seamgate_{limit.name}"
        if variables.get(name) is None:
            continue
        text = str(variables[name]).strip()
        if isinstance(limit.default, timedelta):
            value: object = durations.parse_duration(text)
            allowed = durations.ALLOWED
        else:
            value = int(text) if text.isdecimal() and 1 <= int(text) <= 10**12 else None
            allowed = "a whole number from 1 to 10^12"
        if value is None:
            raise ConfigError(
                f"The var {name} was {variables[name]!r} in the last dbt run. It must be "
                f"{allowed}: correct it, and run dbt again."
            )
        given[limit.name] = value
    return Limits(**given)
