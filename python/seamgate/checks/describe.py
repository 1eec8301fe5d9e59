"""Any check's measurement in words, with the YAML under which it would pass."""

from collections.abc import Callable

import yaml

from seamgate.checks import cardinality, reconciliation, rule_failures, source_count, volume_band
from seamgate.checks.finding import Finding, Measurement
from seamgate.ledger.rows import MeasurementRow

_DESCRIBERS: dict[str, Callable[[Measurement], Finding]] = {
    "seamgate.cardinality": cardinality.describe,
    "seamgate.reconciliation": reconciliation.describe,
    "seamgate.source_count": source_count.describe,
    "seamgate.volume_band": volume_band.describe,
    "seamgate.rule_failures": rule_failures.describe,
}
_WHOLE_ROWS = "dbt selects only this column. With `store_failures: true` it keeps the whole rows."


def describe(row: MeasurementRow) -> Finding:
    arguments = row.declaration["arguments"]
    if row.check_type in _DESCRIBERS and row.totals:
        return _DESCRIBERS[row.check_type](Measurement(arguments, row.totals, row.evidence))
    given = ", ".join(f"{name}: {value}" for name, value in arguments.items())
    columns = list(row.evidence[0]) if row.evidence else []
    return Finding(
        declared=f"{row.check_type} ({given})" if given else row.check_identity,
        measured=[row.status if row.failures is None else f"{row.failures:,} failure(s)"],
        columns=columns,
        rows=[[item[name] for name in columns] for item in row.evidence],
        advice=_WHOLE_ROWS if row.check_type == "not_null" and len(columns) == 1 else "",
        fitting_config={"error_if": f"> {row.failures}"} if row.failures else {},
    )


def fitting_yaml(row: MeasurementRow, finding: Finding) -> str | None:
    """The check as it would be listed under its model's `data_tests`."""
    is_generic = row.check_type not in ("singular", "unit")
    if not is_generic or not (finding.fitting_arguments or finding.fitting_config):
        return None
    declared = {
        "name": row.declaration.get("name"),
        "arguments": dict(finding.fitting_arguments or row.declaration["arguments"]),
        "config": {**row.declaration["config"], **finding.fitting_config},
    }
    test = {row.check_type: {key: value for key, value in declared.items() if value}}
    return yaml.safe_dump([test], sort_keys=False, allow_unicode=True, width=200).rstrip()
