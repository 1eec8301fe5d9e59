"""One check: what was declared, what was measured, and the rows that explain it."""

from seamgate.render.terminal import Screen, plain
from seamgate.results import MeasuredCheck

_MOST_ROWS = 10


def show(screen: Screen, check: MeasuredCheck) -> None:
    finding = check._finding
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
    if check.fitting_yaml:
        screen.line()
        where = (
            f"in its place, under data_tests of {check.model}, with any other config that it has"
        )
        screen.line(f"If this is the new normal, put this {where}:", indent=2)
        screen.line()
        screen.verbatim(check.fitting_yaml, indent=6, style="cyan")


def labelled(screen: Screen, label: str, text: str) -> None:
    screen.line(plain(f"{label:<10}", "dim"), text, indent=2)
