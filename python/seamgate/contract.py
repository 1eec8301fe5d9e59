"""A model's row contract. `project.contracts` reads it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Contract:
    version: str
    fingerprint: str
    """Equal for two contracts that differ only in how they are written."""
    definition: Mapping[str, Any]
    """As declared."""


def as_list(value: Any) -> list[Any]:
    """A setting that may be absent, one item or a list."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
