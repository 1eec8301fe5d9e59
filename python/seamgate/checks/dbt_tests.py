"""dbt's own tests, where they differ from the defaults."""

from seamgate.checks.interface import CheckType, Coverage

_WHOLE_ROWS = "dbt selects only this column. With `store_failures: true` it keeps the whole rows."

TYPES = (
    CheckType("not_null", advice=lambda columns: _WHOLE_ROWS if len(columns) == 1 else ""),
    CheckType("singular", is_generic=False),
    CheckType("unit", is_generic=False, coverage=lambda _: Coverage.SOME),
)
