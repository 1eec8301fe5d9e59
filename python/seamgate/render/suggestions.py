"""An account of every join."""

from collections.abc import Mapping

from seamgate.commands.suggest.blocks import printable
from seamgate.commands.suggest.outcomes import JoinStatus
from seamgate.render.terminal import Screen
from seamgate.results import SuggestResult

HEADINGS = {
    JoinStatus.UNIQUE: "Unique by construction, so no declaration is needed",
    JoinStatus.DECLARED: "Declared already",
    JoinStatus.NO_KEY: "Expansions of each row, so there is no second relation to declare",
    JoinStatus.UNRESOLVED: "Could not be resolved",
    JoinStatus.UNDECLARED: "Not declared; `seamgate suggest --write` declares those that it can",
}


def show(screen: Screen, result: SuggestResult) -> None:
    joins = [(f"{join._title}: {join.join}", join) for join in result.joins]
    sections = {"Fans out today": [f"{title}: {o.fan_out}" for title, o in joins if o.fan_out]}
    for status, heading in HEADINGS.items():
        sections[heading] = [
            f"{title}: {o.reason}" if o.reason else title
            for title, o in joins
            if o.status == status
        ]
    sections["Could not be tried, so whether they fan out is not known"] = [
        f"{title}: {o.error}" for title, o in joins if o.error and o.error not in (o.reason or "")
    ]
    sections["Models not read, whose joins are not counted"] = [
        f"{model._title}: {model.reason}" for model in result.unread
    ]
    tables = [(f"{table._title} (read by {table.reader})", table) for table in result.unique_tests]
    sections["Unique tests, for repeats that no seam would catch"] = [
        f"{title}: {', '.join(table.keys)}" for title, table in tables if table.keys
    ]
    sections["No unique test fits, so a repeated row would pass"] = [
        f"{title}: {table.reason}" for title, table in tables if not table.keys
    ]
    sections["Written"] = list(result.written)
    sections["Left as they are; their YAML is on stdout"] = [
        f"{left.file}: {left.reason}" for left in result.not_written
    ]
    lines = []
    for heading, items in sections.items():
        if items:
            lines += [f"{heading} ({len(items)}):", *(f"  {item}" for item in items), ""]
    screen.verbatim("\n".join(map(printable, [*lines, *result.notices, *_totals(result.coverage)])))


def _totals(counts: Mapping[str, int]) -> list[str]:
    found, declared = counts["found"], counts[JoinStatus.DECLARED]
    parts = [
        f"{counts[status]} {status.replace('_', ' ')}"
        for status in JoinStatus
        if counts.get(status)
    ]
    last = f"Coverage: {declared} of {found} joins declared"
    if suggested := counts[JoinStatus.SUGGESTED]:
        last += f"; {declared + suggested} of {found} with this YAML"
    if needless := counts[JoinStatus.UNIQUE] + counts[JoinStatus.NO_KEY]:
        last += f"; {needless} need none"
    return [*(["Joins: " + ", ".join(parts) + "."] if parts else []), last + "."]
