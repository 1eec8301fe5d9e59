"""A message as Markdown, or as plain text. In both, what came from users stays text."""

import re
from collections.abc import Iterable, Iterator

from seamgate.notify.message import Message, Section
from seamgate.render.terminal import cell, plain

LONGEST_LINE = 500
LONGEST_CELL = 80
MOST_COLUMNS = 10
_CUT = "Cut short here. seamgate status has the rest."
# Chat services find mentions in plain text too. An email address is left as it can be copied.
_MENTION = re.compile(r"(?<![A-Za-z0-9])@|@(?=everyone|here\b|channel\b|all\b)", re.IGNORECASE)
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|^[-+]")


def as_markdown(message: Message) -> str:
    blocks = [f"## {_escaped(message.title)}"]
    for section in message.sections:
        blocks.append(f"### {_escaped(section.heading)}")
        blocks.append("\n".join(f"- {_escaped(line)}" for line in section.lines))
        if section.rows:
            head, *rows = (_table_row(row) for row in (section.columns, *section.rows))
            rule = _table_row(["" for _ in section.columns]).replace("  ", "---")
            blocks.append("\n".join([head, rule, *rows]))
    return "\n" + "\n\n".join(blocks) + "\n"


def as_text(message: Message, longest: int) -> str:
    """The body, without the title, in whole lines up to `longest` characters."""
    text = "\n\n".join("\n".join(_text_lines(section)) for section in message.sections)
    if len(text) <= longest:
        return text
    return text[: longest - len(_CUT) - 1].rpartition("\n")[0] + "\n" + _CUT


def inert(value: object, longest: int = LONGEST_LINE) -> str:
    """One line, with no control code, that pings nobody."""
    text = plain(cell(value)).plain.replace("\n", "\\n")
    text = text if len(text) <= longest else text[: longest - 1] + "…"
    return _MENTION.sub("@\N{ZERO WIDTH SPACE}", text)


def _text_lines(section: Section) -> Iterator[str]:
    yield inert(section.heading)
    yield from (f"• {inert(line)}" for line in section.lines)
    for row in section.rows:
        pairs = list(zip(section.columns, row, strict=True))[:MOST_COLUMNS]
        cells = (f"{inert(name, LONGEST_CELL)} = {inert(v, LONGEST_CELL)}" for name, v in pairs)
        yield f"• Row: {', '.join(cells)}"


def _table_row(values: Iterable[object]) -> str:
    cells = [_escaped(value, LONGEST_CELL) for value in values][:MOST_COLUMNS]
    return f"| {' | '.join(cells)} |"


def _escaped(value: object, longest: int = LONGEST_LINE) -> str:
    return _MARKUP.sub(r"\\\g<0>", inert(value, longest).strip())
