"""dbt's own tests, where they differ from the defaults."""

from collections.abc import Sequence

from seamgate.checks.finding import Row, count, thresholds
from seamgate.checks.interface import CheckType, Coverage

_WHOLE_ROWS = "dbt selects only this column. With `store_failures: true` it keeps the whole rows."
_LATE_PARENT = (
    "If the rows that these refer to are only late, load them. Rebuild a model that has joined "
    "the two; an incremental one needs a reset or a full refresh. If none has, run this test "
    "again and promote, before any rebuild."
)


def _for_whole_rows(columns: Sequence[str]) -> str:
    return _WHOLE_ROWS if len(columns) == 1 else ""


def _of_rows(failures: int, evidence: Sequence[Row]) -> dict[str, str]:
    return thresholds(failures)


def _of_values(failures: int, evidence: Sequence[Row]) -> dict[str, str]:
    """dbt counts the offending values, and one of them could be on every row. So count the rows."""
    rows = sum(count(row, "n_records") for row in evidence)
    if not rows or failures not in (len(evidence), rows):
        return {}
    return {"fail_calc": "coalesce(sum(n_records), 0)", **thresholds(rows)}


TYPES = (
    CheckType(
        "accepted_values", fitting_config=_of_values, rows_column="n_records", is_rowwise=True
    ),
    CheckType(
        "not_null",
        advice=_for_whole_rows,
        fitting_config=_of_rows,
        is_rowwise=True,
    ),
    CheckType(
        "dbt_utils.expression_is_true",
        advice=_for_whole_rows,
    ),
    CheckType(
        "relationships",
        advice=lambda _: _LATE_PARENT,
        fitting_config=_of_rows,
        is_rowwise=True,
        judges_inputs=False,
        is_lookup=True,
    ),
    CheckType("unique", fitting_config=_of_values, rows_column="n_records", is_rowwise=True),
    CheckType("singular", is_generic=False),
    CheckType("unit", is_generic=False, coverage=lambda _: Coverage.SOME),
)
