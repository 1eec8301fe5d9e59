"""Read the `seamgate_*` keys of a node's meta."""

import difflib
from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from seamgate import durations
from seamgate.errors import ConfigError
from seamgate.graph import Policy

KEYS = tuple(
    f"seamgate_{key}"
    for key in (
        *("publish", "group", "allow_empty", "owner", "max_age", "grain"),
        *("contract", "probe", "valid_for"),
    )
)
_BOOLEANS = dict.fromkeys(("true", "yes", "on", "1"), True)
_BOOLEANS |= dict.fromkeys(("false", "no", "off", "0", "none"), False)


class Meta:
    def __init__(self, raw: Mapping[str, Any]) -> None:
        self._who = raw["unique_id"]
        self.values: dict[str, Any] = (raw.get("meta") or {}) | (raw["config"].get("meta") or {})
        for key in self.values:
            if key not in KEYS and str(key).lower().startswith("seamgate"):
                closest = difflib.get_close_matches(key.lower(), KEYS, 1, 0)[0]
                raise ConfigError(
                    f"{self._who}: `{key}` is no meta key of seamgate. Did you mean `{closest}`? "
                    f"The keys are flat: {', '.join(KEYS)}."
                )

    def policy(self, schema: str, group_owner: str | None) -> Policy:
        return Policy(
            schema=self._publish_schema(schema),
            group=self._text("seamgate_group"),
            allow_empty=self._switch("seamgate_allow_empty", "true or false"),
            owner=self._text("seamgate_owner") or group_owner,
            max_age=self.duration("seamgate_max_age"),
            grain=self._text("seamgate_grain"),
        )

    def duration(self, key: str) -> timedelta | None:
        if self.values.get(key) is None:
            return None
        length = durations.parse_duration(self.values[key])
        if length is None:
            raise self._wrong(key, durations.ALLOWED)
        return length

    def _publish_schema(self, schema: str) -> str | None:
        value = self.values.get("seamgate_publish")
        named = value.strip().strip('"') if isinstance(value, str) else ""
        if named and named.lower() not in _BOOLEANS and "." not in named:
            return named
        allowed = "true, false, or the name of a schema in the target's database"
        return f"{schema}_published" if self._switch("seamgate_publish", allowed) else None

    def _switch(self, key: str, allowed: str) -> bool:
        word = str(self.values.get(key)).strip().lower()
        if self.values.get(key) is not None and word not in _BOOLEANS:
            raise self._wrong(key, allowed)
        return _BOOLEANS.get(word, False)

    def _text(self, key: str) -> str | None:
        value = self.values.get(key)
        if isinstance(value, list) and len(value) == 1:
            value = value[0]
        if isinstance(value, bool | list | dict):
            raise self._wrong(key, "text")
        return None if value is None else str(value).strip() or None

    def _wrong(self, key: str, allowed: str) -> ConfigError:
        return ConfigError(f"{self._who}: `{key}` is {self.values[key]!r}. It must be {allowed}.")
