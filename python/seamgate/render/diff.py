"""Two sets of a model's rows, and how they differ."""

from collections.abc import Iterator, Sequence

from seamgate.counts import amount
from seamgate.render.finding import labelled
from seamgate.render.terminal import Screen, plain
from seamgate.results import DiffedColumn, DiffedTable, DiffResult, SampledRow

_MOST_COLUMNS = 10


def show(screen: Screen, diff: DiffResult) -> None:
    counts = {"added": diff.rows_added, "removed": diff.rows_removed, "changed": diff.rows_changed}
    told = ", ".join(f"{n:,} {word}" for word, n in counts.items() if n is not None)
    summary = f"rows {told}" if any(counts.values()) else "the same rows in the compared columns"
    screen.line(plain(f"{diff.name}: {summary}", "bold"))
    labelled(screen, "from", _side(diff.before))
    labelled(screen, "to", _side(diff.after))
    for note in diff.notes:
        labelled(screen, "note", note)
    if columns := [(c.name, "; ".join(news)) for c in diff.columns if (news := list(_news(c)))]:
        screen.heading("Columns")
        screen.table(("column", "difference"), columns, indent=2)
    _show_rows(screen, "Removed", diff.removed, diff.rows_removed)
    _show_rows(screen, "Added", diff.added, diff.rows_added)
    if diff.changed:
        screen.heading(_heading("Changed", len(diff.changed), diff.rows_changed or 0))
        rows = (
            [*row.key.values(), name, row.before[name], row.after[name]]
            for row in diff.changed
            for name in list(row.before)[:_MOST_COLUMNS]
        )
        screen.table([*diff.keys, "column", "from", "to"], rows, indent=2)
        if any(len(row.before) > _MOST_COLUMNS for row in diff.changed):
            screen.line(f"{_MOST_COLUMNS} columns of a row, and the rest in --json", indent=2)
    if diff.rows_added and diff.rows_removed and not diff.keys:
        screen.line()
        screen.line(
            "A row that changed is here twice. With --keys, each column's changes are told."
        )


def _side(side: DiffedTable) -> str:
    what = f"release {side.release}" if side.kind == "release" else f"the {side.kind}"
    return f"{what}, {amount(side.rows, 'row')} in {side.table}"


def _news(column: DiffedColumn) -> Iterator[str]:
    if column.change == "retyped":
        yield f"was {column.before_type}, is {column.after_type}"
    elif column.change:
        yield f"{column.change} ({column.before_type or column.after_type})"
    if column.rows_changed:
        yield f"changed in {amount(column.rows_changed, 'row')}"
    if column.before_type and column.after_type and column.compared_as != "value":
        yield "compared as text" if column.compared_as else "not compared"


def _heading(word: str, shown: int, total: int) -> str:
    return word if shown >= total else f"{word}, {shown:,} of {total:,}"


def _show_rows(screen: Screen, word: str, rows: Sequence[SampledRow], total: int) -> None:
    if not rows or not rows[0].values:
        return
    screen.heading(_heading(word, sum(row.times for row in rows), total))
    names, has_copies = list(rows[0].values), any(row.times > 1 for row in rows)
    shown = names[:_MOST_COLUMNS]
    cells = ([*(row.values[n] for n in shown), *[row.times] * has_copies] for row in rows)
    screen.table([*shown, *["times"] * has_copies], cells, indent=2)
    if names != shown:
        screen.line(f"and {amount(len(names) - len(shown), 'more column')} in --json", indent=2)
