"""Where dbt builds or reads a node."""

import re
from collections.abc import Mapping
from typing import Any

from seamgate.relation import Relation


def address(raw: Mapping[str, Any]) -> Relation:
    name = raw["identifier" if raw["resource_type"] == "source" else "alias"]
    return Relation(*raw.get("address", (raw["database"] or "", raw["schema"], name)))


def keep_quotes(document: Mapping[str, Any]) -> None:
    """On Snowflake, a name that dbt quotes is another than the same name unquoted."""
    if document["metadata"].get("adapter_type") != "snowflake":
        return
    for raw in (*document["sources"].values(), *document["nodes"].values()):
        parts = re.findall(r'"(?:[^"]|"")+"|[^."]+', raw.get("relation_name") or "")
        if len(parts) == 3:
            raw["address"] = [part.strip('"') if part == part.upper() else part for part in parts]
