"""Read the manifest's exposures: the dashboards and programs that read each model."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Exposure:
    name: str
    type: str
    owner: str | None
    url: str | None

    def __str__(self) -> str:
        return f"{self.name} ({', '.join(filter(None, (self.type, self.owner)))})"


def parse_exposures(document: Mapping[str, Any]) -> dict[str, list[Exposure]]:
    """By the unique id of what they depend on."""
    found = defaultdict(list)
    for _, raw in sorted((document.get("exposures") or {}).items()):
        exposure = Exposure(raw["name"], raw["type"], owner_of(raw), raw.get("url"))
        for key in dict.fromkeys(raw["depends_on"]["nodes"]):
            found[key].append(exposure)
    return dict(found)


def owner_of(raw: Mapping[str, Any]) -> str | None:
    """Of an exposure or a group."""
    given = raw.get("owner") or {}
    owner = given.get("name") or given.get("email")
    return ", ".join(owner) if isinstance(owner, list) else owner
