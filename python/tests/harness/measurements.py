"""A case's stored rows as the ledger would hand them to `describe`."""

from dataclasses import replace

from seamgate.checks.finding import Measurement


def measurement(case, outcome):
    """The evidence is reversed, as its order is not promised."""
    names = list(outcome.rows[0])
    split = names.index("problem")
    totals = {name: outcome.rows[0][name] for name in names[:split]}
    evidence = [{name: row[name] for name in names[split:]} for row in outcome.rows]
    return Measurement(case.arguments, totals, [row for row in evidence[::-1] if row["problem"]])


def refitted(case, finding):
    """The case as it is after pasting what the finding offers."""
    return replace(
        case,
        arguments=finding.fitting_arguments or case.arguments,
        config=case.config | dict(finding.fitting_config),
    )
