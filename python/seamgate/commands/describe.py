"""Any check's measurement in words, with the YAML under which it would pass."""

from collections.abc import Sequence

import yaml

from seamgate.assess.measuring import ResultKey
from seamgate.checks import check_type
from seamgate.checks.finding import Finding, Measurement
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import HoldRow, MeasurementRow
from seamgate.results import MeasuredCheck


def unmeasured(row: MeasurementRow | None) -> str:
    """What to do about a test that could not run."""
    advice = "The test measured nothing. Mend its declaration, or what it reads, and run it again."
    if row and check_type(row.check_type).reads_served:
        advice += (
            " If you have changed the type or the case of a column that it reads, it cannot read "
            "what is served: look at `seamgate diff`, and override this build."
        )
    return advice


def measurements_of(ledger: Ledger, holds: Sequence[HoldRow]) -> dict[ResultKey, MeasurementRow]:
    rows = ledger.measurements(
        check_ids=[hold.check_id for hold in holds],
        run_ids=[hold.result_invocation_id for hold in holds],
    )
    return {(row.check_id, row.invocation_id): row for row in rows}


def described(ledger: Ledger, row: MeasurementRow) -> MeasuredCheck:
    finding = describe(row)
    return MeasuredCheck(
        check=row.check_id,
        name=row.check_identity,
        type=row.check_type,
        model=row.model,
        status=row.status,
        failures=row.failures,
        measured_at=row.measured_at,
        declared=finding.declared,
        measured=tuple(finding.measured),
        totals=row.totals,
        evidence=tuple(row.evidence),
        advice=finding.advice or None,
        note=_version_note(ledger, row),
        fitting_yaml=fitting_yaml(row, finding) if row.status != "pass" else None,
        _finding=finding,
    )


def describe(row: MeasurementRow) -> Finding:
    kind, arguments = check_type(row.check_type), row.declaration["arguments"]
    if kind.describe and row.totals:
        return kind.describe(Measurement(arguments, row.totals, row.evidence))
    given = ", ".join(f"{name}: {value}" for name, value in arguments.items())
    columns = list(row.evidence[0]) if row.evidence else []
    # Under dbt's `limit` the count stops rising, so it might never pass a threshold.
    is_counted = row.failures and "limit" not in row.declaration
    return Finding(
        declared=f"{row.check_type} ({given})" if given else row.check_identity,
        measured=[row.status if row.failures is None else f"{row.failures:,} failure(s)"],
        columns=columns,
        rows=[[item[name] for name in columns] for item in row.evidence],
        advice=unmeasured(row) if row.status == "error" else kind.advice(columns),
        fitting_config=kind.fitting_config(row.failures or 0, row.evidence) if is_counted else {},
    )


def fitting_yaml(row: MeasurementRow, finding: Finding) -> str | None:
    """The check as it would be listed under its model's `data_tests`."""
    if not (finding.fitting_arguments or finding.fitting_config):
        return None
    config, fitting = row.declaration["config"], dict(finding.fitting_config)
    if row.status == "warn" and "error_if" in fitting:
        fitting["warn_if"] = fitting["error_if"]
        if "error_if" in config and "fail_calc" not in fitting:  # It has not been reached.
            del fitting["error_if"]
    declared = {
        "name": row.declaration.get("name"),
        "arguments": dict(finding.fitting_arguments or row.declaration["arguments"]),
        # Left out, the severity could fall to the project's, or to a band's own `warn`.
        "config": {"severity": "error", **config, **fitting},
    }
    test = {row.check_type: {key: value for key, value in declared.items() if value}}
    return yaml.safe_dump([test], sort_keys=False, allow_unicode=True, width=200).rstrip()


def _version_note(ledger: Ledger, row: MeasurementRow) -> str | None:
    """Say so if the rules changed between the last lower count and this one."""
    version = row.totals.get("rule_version")
    if version is None or not row.failures:
        return None
    last = ledger.last_with_fewer_failures(row)
    if last is None or last.totals.get("rule_version") in (None, version):
        return None
    return (
        f"The rise from {last.failures:,} to {row.failures:,} came with a new version of the "
        f"rules: {last.totals['rule_version']} to {version}. "
        f"`seamgate compare-rules {row.model}` shows how much of it is theirs."
    )
