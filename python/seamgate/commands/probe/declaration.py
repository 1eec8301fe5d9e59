"""Read and check the `seamgate_probe` meta of a project's sources."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any
from zoneinfo import ZoneInfo

from seamgate.commands.probe.grid import UNITS, Grid
from seamgate.commands.terms import unquoted
from seamgate.contract import as_list
from seamgate.durations import parse_duration
from seamgate.errors import ConfigError
from seamgate.project.artifacts.meta import Meta
from seamgate.relation import Relation

META_KEY = "seamgate_probe"
MAX_INTERVALS = 10_000
_KEYS = (
    *("target", "table", "interval_column", "interval", "time_zone", "stored_time_zone"),
    *("lookback", "sums", "sum_scale", "where"),
)
Raw = Mapping[str, Any]


@dataclass(frozen=True)
class Probe:
    name: str
    """The dbt source that is the control table, as `shop.order_control`."""
    control: Relation
    target: str
    table: str
    time: str | None
    grid: Grid
    stored_zone: ZoneInfo
    lookback: int | None
    settle: timedelta
    """The longest of the checks that read it: their `lookback` begins that much earlier."""
    sums: Mapping[str, str]
    """Each control column, and the SQL that it sums."""
    sum_scale: int
    where: str | None


def read_probes(manifest: Raw) -> list[Probe]:
    probes: dict[Relation, Probe] = {}
    for _, source in sorted(manifest["sources"].items()):
        declared = Meta(source).values.get(META_KEY)
        if declared is None:
            continue
        probe = _probe(source, declared, _longest_settle(source, manifest))
        other = probes.setdefault(probe.control.folded(), probe)
        if other is not probe:
            raise ConfigError(f"{other.name} and {probe.name} would both fill {probe.control}.")
    return list(probes.values())


def _probe(source: Raw, declared: Any, settle: timedelta) -> Probe:
    name = f"{source['source_name']}.{source['name']}"
    settings = _Settings(name, declared)
    time = settings.optional_text("interval_column", "a date or timestamp column")
    lookback = settings.whole_number("lookback", 1, MAX_INTERVALS)
    if lookback and not time:
        raise settings.wrong("interval_column", "given with `lookback`")
    scale = settings.whole_number("sum_scale", 0, 18)
    return Probe(
        name=name,
        control=_address(source),
        target=settings.text("target", "the name of an output in profiles.yml"),
        table=settings.text("table", "a table of that target, such as public.orders"),
        time=time,
        grid=Grid(settings.unit(), settings.zone("time_zone")),
        stored_zone=settings.zone("stored_time_zone"),
        lookback=lookback,
        settle=settle,
        sums=settings.sums(),
        sum_scale=6 if scale is None else scale,
        where=settings.optional_text("where", "an SQL condition"),
    )


def _address(source: Raw) -> Relation:
    """Where dbt reads the source. A part that it does not quote is folded by the engine."""
    parts = []
    for key in ("database", "schema", "identifier"):
        part = source[key] or ""
        is_folded = source["quoting"].get(key) is False and not part.startswith('"')
        parts.append(part.lower() if is_folded else part.strip('"'))
    return Relation(*parts)


def _longest_settle(source: Raw, manifest: Raw) -> timedelta:
    settles = [
        parse_duration(node["test_metadata"]["kwargs"].get("settle"))
        for node in manifest["nodes"].values()
        if node.get("test_metadata") and source["unique_id"] in node["depends_on"]["nodes"]
    ]
    return max(filter(None, settles), default=timedelta())


class _Settings:
    def __init__(self, source: str, declared: Any) -> None:
        self._who = f"{META_KEY} of source {source}"
        known = ", ".join(_KEYS)
        if not isinstance(declared, dict):
            raise ConfigError(f"{self._who} must be a map, with these keys: {known}.")
        if unknown := [key for key in declared if key not in _KEYS]:
            raise ConfigError(f"{self._who}: unknown key `{unknown[0]}`. The keys are: {known}.")
        self._given = {key: value for key, value in declared.items() if value is not None}

    def wrong(self, key: str, allowed: str) -> ConfigError:
        given = repr(self._given[key]) if key in self._given else "missing"
        return ConfigError(f"{self._who}: `{key}` is {given}. It must be {allowed}.")

    def text(self, key: str, allowed: str) -> str:
        items = as_list(self._given.get(key))
        if len(items) != 1 or not _is_text(items[0]):
            raise self.wrong(key, allowed)
        return str(items[0]).strip()

    def optional_text(self, key: str, allowed: str) -> str | None:
        return self.text(key, allowed) if key in self._given else None

    def whole_number(self, key: str, least: int, most: int) -> int | None:
        if key not in self._given:
            return None
        digits = str(self._given[key]).strip()
        if not (digits.isdecimal() and least <= int(digits) <= most):
            raise self.wrong(key, f"a whole number from {least} to {most}")
        return int(digits)

    def unit(self) -> str:
        allowed = f"one of: {', '.join(UNITS)}"
        unit = (self.optional_text("interval", allowed) or "day").lower()
        if unit not in UNITS:
            raise self.wrong("interval", allowed)
        return unit

    def zone(self, key: str) -> ZoneInfo:
        allowed = "UTC, or a zone's name such as America/Chicago"
        zone = _zone((self.optional_text(key, allowed) or "UTC").lower())
        if zone is None:
            raise self.wrong(key, allowed)
        return zone

    def sums(self) -> dict[str, str]:
        given = self._given.get("sums")
        pairs = given.items() if isinstance(given, dict) else [(s, s) for s in as_list(given)]
        if not all(_is_text(name) and _is_text(sql) for name, sql in pairs):
            raise self.wrong("sums", "a column, a list of them, or a map from a name to SQL")
        return {"sum_" + unquoted(name.strip()).lower(): sql for name, sql in pairs}


@cache
def _zone(lowered: str) -> ZoneInfo | None:
    """From dbt's pytz. The checks use it too, and its rules are newer than most machines'."""
    import pytz

    for name in pytz.all_timezones:
        if name.lower() == lowered and ("/" in name or name == "UTC"):
            with pytz.open_resource(name) as rules:
                return ZoneInfo.from_file(rules, name)
    return None


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())
