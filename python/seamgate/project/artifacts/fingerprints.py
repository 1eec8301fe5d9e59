"""Tell whether a node is still defined as it was when it ran.

The journal hook computes the same values in macros/journal/fingerprint.sql. They are stored in
the ledger, so neither side can change.
"""

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from seamgate.graph import BUILT_ONCE, FOLDER, STORED_OR_LIVE


def materialization(raw: Mapping[str, Any]) -> str:
    """dbt 2.0 gives a seed none."""
    return "seed" if raw["resource_type"] == "seed" else str(raw["config"]["materialized"])


def built_as(raw: Mapping[str, Any], adapter: str | None) -> str:
    """Trino answers from a materialized view's rows or from its query, and may leave a table as
    it is. An external model that writes a folder leaves the files which it does not write again."""
    kind, options = materialization(raw), raw["config"].get("options")
    if adapter == "trino" and kind == "materialized_view":
        return STORED_OR_LIVE
    if adapter == "trino" and kind == "table" and raw["config"].get("on_table_exists") == "skip":
        return BUILT_ONCE
    if kind != "external" or not isinstance(options, dict):
        return kind
    given = {name.lower() for name in options if str(options[name]).lower() not in ("false", "0")}
    is_folder = given & {"partition_by", "per_thread_output"}
    return FOLDER if is_folder and "overwrite" not in given else kind


def node_fingerprint(raw: Mapping[str, Any]) -> str:
    place = [raw["database"], raw["schema"], raw["alias"], materialization(raw)]
    return _digest([raw["checksum"]["checksum"], *place])


def check_fingerprints(raw: Mapping[str, Any], **changed: object) -> list[str]:
    """A test's id covers its arguments. These cover its config, and a singular test's SQL.

    It is known by the first. Under dbt 1.12, which sums a file otherwise, hooks give the second.
    """
    config = raw["config"] | changed
    knobs = [config.get(key) for key in ("where", "warn_if", "error_if", "fail_calc")]
    knobs += filter(None, [config.get("sql_header")])
    severity = (config.get("severity") or "error").lower()
    sums = [None] if raw.get("test_metadata") else _checksums(raw)
    return [_digest([severity, checksum, *knobs]) for checksum in sums]


def _checksums(raw: Mapping[str, Any]) -> list[str]:
    code, given = raw["raw_code"], raw["checksum"]["checksum"]
    sums = [hashlib.sha256(text.encode()).hexdigest() for text in (code, " ".join(code.split()))]
    return sums if given in sums else [given]


def layout_digest(raw: Mapping[str, Any]) -> str:
    return _digest([raw["config"], raw.get("description"), raw.get("columns")])


def _digest(parts: Iterable[object]) -> str:
    text = "|".join(str(part or "") for part in parts)
    return hashlib.md5(text.encode(), usedforsecurity=False).hexdigest()[:16]
