"""The ledger as a log."""

from collections.abc import Iterator, Sequence

from seamgate.commands.describe import describe
from seamgate.counts import amount
from seamgate.ledger.rows import ChangeRow, MeasurementRow
from seamgate.ledger.series import every_series
from seamgate.render.terminal import Screen, plain
from seamgate.render.words import kept, when
from seamgate.results import HistoryResult

_MOST_TOTALS = 8


def show(screen: Screen, history: HistoryResult) -> None:
    if not history.changes:
        screen.line("The ledger has nothing on this yet.")
    for change in history.changes:
        release = f", release {change.release}" if change.release else ""
        by = f", by {change.author}" if change.author else ""
        why = f": {change.reason}" if change.reason else ""
        screen.line(plain(f"{when(change.recorded_at)}  {change.kind}{release}", "bold"), by + why)
        for event, text in _events(history, change):
            screen.line(plain(f"{event:<12}", "red" if event == "held" else ""), text, indent=2)
    for (_, name), alike in every_series(history.measurements).items():
        screen.heading(name)
        for rows in alike:
            if alike[1:]:
                screen.line(describe(rows[-1]).declared, indent=2)
            _show_measurements(screen, rows)


def _events(history: HistoryResult, change: ChangeRow) -> Iterator[tuple[str, str]]:
    key = change.change_id
    for release in (row for row in history.releases if row.change_id == key):
        expired = "" if release.is_kept else " (expired)"
        event = {"publish": "published", "adopt": "adopted"}.get(release.kind, "rolled back")
        origin = f", to release {release.origin}" if release.kind == "rollback" else ""
        size = "" if release.rows is None else f", {amount(release.rows, 'row')}"
        yield event, release.model + origin + expired + size
    for hold in (row for row in history.holds if row.change_id == key):
        event = "accepted" if hold.override_id else "held"
        yield event, f"{hold.model}, {hold.reason}: {hold.message}"
    for override in (row for row in history.overrides if row.change_id == key):
        accepted = ", ".join(f"{a['reason']} {a['subject']}".strip() for a in override.accepted)
        until = f", until {when(override.expires_at)}" if override.expires_at else ""
        if override.accepted:
            yield "overridden", f"{override.model}: {accepted}{until}"
        else:
            yield "ended", f"the overrides of {override.model}"
    for row in (row for row in history.declarations if row.change_id == key):
        yield "declared", row.summary or f"the contract of {row.model}, version {row.subject}"
    for reset in (row for row in history.resets if row.change_id == key):
        yield "reset", f"{reset.unique_id}; its rows were set aside in {kept(reset)}"
    for node in (row for row in history.purged if row.change_id == key):
        yield "purged", str(node.unique_id)


def _show_measurements(screen: Screen, rows: Sequence[MeasurementRow]) -> None:
    totals = [name for name in rows[-1].totals if name != "failures"][:_MOST_TOTALS]
    screen.table(
        ["measured", "status", "failures", *(name.replace("_", " ") for name in totals)],
        (
            [f"{row.measured_at:%Y-%m-%d %H:%M}", row.status, row.failures]
            + [row.totals.get(name) for name in totals]
            for row in rows
        ),
        indent=2,
    )
