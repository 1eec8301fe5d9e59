"""The ledger's tables, with their columns and types."""

from datetime import datetime
from typing import get_args, get_type_hints

from seamgate.ledger.rows import TABLES, Row

_TYPES = {int: "int", float: "float", datetime: "time", bool: "bool"}
JOURNAL = {
    "runs": "invocation_id event command target_name dbt_version partial_kind settings "
    "machine_at:time recorded_at:time details",
    "node_results": "invocation_id unique_id status started_at:time completed_at:time "
    "failures:int message fingerprint details",
    "stamps": "invocation_id event relation kind stamp era mark row_count:int written_rows:int "
    "writers:int first_changed_at:time changed_at:time reads query recorded_at:time",
    "freshness": "invocation_id unique_id relation status loaded_at:time age_seconds:int "
    "limit_seconds:int recorded_at:time",
    "ledger_format": "version:int",
}
"""What the hooks write. A column without a type is text."""


def _typed(row: type[Row]) -> dict[str, str]:
    hints = get_type_hints(row)
    kinds = {name: (*get_args(hint), hint)[0] for name, hint in hints.items()}
    return {name: _TYPES.get(kinds[name], "text") for name in row.columns()}


COLUMNS: dict[str, dict[str, str]] = {
    **{name: _typed(row) for name, row in TABLES.items()},
    **{
        name: {c.partition(":")[0]: c.partition(":")[2] or "text" for c in columns.split()}
        for name, columns in JOURNAL.items()
    },
}
"""Each table's columns and their types. Two migrations alter the tables in this one order, so on
an engine with transactions the second waits for the first."""
