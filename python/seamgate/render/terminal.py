"""The terminal. Whatever is passed in is shown as text: no markup, no control codes."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from seamgate.progress import OnStep, unwatched

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNWRAPPED = 10_000


def plain(value: object, style: str = "") -> Text:
    return Text(_CONTROL.sub(lambda code: ascii(code[0])[1:-1], str(value)), style)


def cell(value: object) -> str:
    return "NULL" if value is None else str(value)


class Screen:
    def __init__(self, file: IO[str] | None = None) -> None:
        self._console = Console(file=file, markup=False, emoji=False, highlight=False)
        if not self._console.is_terminal:
            self._console.width = _UNWRAPPED  # Logs are searched, so keep lines whole.

    def line(self, *parts: str | Text, indent: int = 0) -> None:
        text = Text.assemble(*(plain(p) if isinstance(p, str) else p for p in parts))
        if self._console.is_terminal:
            self._console.print(Padding.indent(text, indent))
        else:
            self.verbatim(text.plain, indent)

    def verbatim(self, text: str, indent: int = 0, style: str = "") -> None:
        """Text to be copied, such as a command or YAML: never wrapped."""
        for line in text.split("\n"):
            self._console.print(plain((" " * indent + line).rstrip(), style), soft_wrap=True)

    def heading(self, text: str, style: str = "bold") -> None:
        self.line()
        self.line(plain(text, style))

    def table(
        self, columns: Sequence[str], rows: Iterable[Sequence[object]], indent: int = 0
    ) -> None:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column in columns:
            table.add_column(plain(column), overflow="fold")
        for row in rows:
            table.add_row(*(v if isinstance(v, Text) else plain(cell(v)) for v in row))
        self._console.print(Padding.indent(table, indent))


def print_json(value: Any) -> None:
    sys.stdout.write(json.dumps(value, indent=2, default=str) + "\n")


@contextmanager
def progress() -> Iterator[OnStep]:
    """A progress line on stderr, if that is a terminal."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield unwatched
        return
    what = TextColumn("{task.description}", markup=False)
    columns = (SpinnerColumn(), MofNCompleteColumn(), TimeElapsedColumn(), what)
    bar = Progress(*columns, console=console, transient=True)
    task = bar.add_task("Connecting", total=None)

    def on_step(doing: str, done: int, total: int) -> None:
        bar.update(task, description=plain(doing).plain, completed=done, total=total)
        (bar.start if total else bar.stop)()

    with bar:
        yield on_step
