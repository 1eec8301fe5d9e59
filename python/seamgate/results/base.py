"""What every result has, and its JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, is_dataclass
from datetime import datetime
from typing import Any


def _as_json(value: Any) -> Any:
    if is_dataclass(value):
        return {f.name: _as_json(getattr(value, f.name)) for f in fields(value) if f.repr}
    if isinstance(value, Mapping):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(item) for item in value]
    if isinstance(value, datetime):
        return f"{value.isoformat(timespec='seconds')}Z"
    return value if isinstance(value, str | int | float | None) else str(value)


@dataclass(frozen=True)
class CommandResult:
    _: KW_ONLY
    exit_code: int = field(repr=False, default=0)
    """What the command would exit with."""
    problems: Sequence[str] = field(repr=False, default=())
    """What it would warn of on stderr, such as a notification that was not delivered."""
    _flags: str = field(repr=False, default="")

    def as_json(self) -> dict[str, Any]:
        return dict(_as_json(self))
