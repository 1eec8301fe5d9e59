"""Any check's measurement in words, with the YAML under which it would pass."""

import yaml

from seamgate.checks import check_type
from seamgate.checks.finding import Finding, Measurement
from seamgate.ledger.rows import MeasurementRow


def describe(row: MeasurementRow) -> Finding:
    kind, arguments = check_type(row.check_type), row.declaration["arguments"]
    if kind.describe and row.totals:
        return kind.describe(Measurement(arguments, row.totals, row.evidence))
    given = ", ".join(f"{name}: {value}" for name, value in arguments.items())
    columns = list(row.evidence[0]) if row.evidence else []
    return Finding(
        declared=f"{row.check_type} ({given})" if given else row.check_identity,
        measured=[row.status if row.failures is None else f"{row.failures:,} failure(s)"],
        columns=columns,
        rows=[[item[name] for name in columns] for item in row.evidence],
        advice=kind.advice(columns),
        fitting_config={"error_if": f"> {row.failures}"} if row.failures else {},
    )


def fitting_yaml(row: MeasurementRow, finding: Finding) -> str | None:
    """The check as it would be listed under its model's `data_tests`."""
    is_generic = check_type(row.check_type).is_generic
    if not is_generic or not (finding.fitting_arguments or finding.fitting_config):
        return None
    declared = {
        "name": row.declaration.get("name"),
        "arguments": dict(finding.fitting_arguments or row.declaration["arguments"]),
        "config": {**row.declaration["config"], **finding.fitting_config},
    }
    test = {row.check_type: {key: value for key, value in declared.items() if value}}
    return yaml.safe_dump([test], sort_keys=False, allow_unicode=True, width=200).rstrip()
