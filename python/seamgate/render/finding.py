"""One check: what was declared, what was measured, and the rows that explain it."""

from typing import Any

from seamgate.commands.explain import Described
from seamgate.render.terminal import Screen, plain
from seamgate.render.words import timestamp

_MOST_ROWS = 10


def as_data(check: Described) -> dict[str, Any]:
    row, finding = check.row, check.finding
    return {
        "check": row.check_id,
        "name": row.check_identity,
        "type": row.check_type,
        "model": row.model,
        "status": row.status,
        "failures": row.failures,
        "measured_at": timestamp(row.measured_at),
        "declared": finding.declared,
        "measured": list(finding.measured),
        "totals": row.totals,
        "evidence": row.evidence,
        "advice": finding.advice or None,
        "note": check.note,
        "fitting_yaml": check.yaml,
    }


def show(screen: Screen, check: Described) -> None:
    finding = check.finding
    labelled(screen, "declared", finding.declared)
    for number, line in enumerate(finding.measured):
        labelled(screen, "" if number else "measured", line)
    if finding.rows:
        screen.line()
        screen.table(finding.columns, finding.rows[:_MOST_ROWS], indent=2)
        if len(finding.rows) > _MOST_ROWS:
            screen.line(f"and {len(finding.rows) - _MOST_ROWS} more in --json", indent=2)
    for text in filter(None, (check.note, finding.advice)):
        screen.line()
        screen.line(text, indent=2)
    if check.yaml:
        screen.line()
        where = f"in its place, under data_tests of {check.row.model}"
        screen.line(f"If this is the new normal, put this {where}:", indent=2)
        screen.line()
        screen.verbatim(check.yaml, indent=6, style="cyan")


def labelled(screen: Screen, label: str, text: str) -> None:
    screen.line(plain(f"{label:<10}", "dim"), text, indent=2)
