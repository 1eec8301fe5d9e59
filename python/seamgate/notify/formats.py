"""A message as a Markdown page, or a notification's body. What came from users stays text."""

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
_MARKUP = re.compile(
    r"[\\`*\[\]<>|~&#$]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # Inside a word, an underscore is no emphasis.
    r"|:(?=\S)|(?<=www)\."  # Emoji, and addresses that would become links.
    r"|^[-+]|(?<=\d)[.)](?= )"  # Lists.
)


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


def as_body(message: Message, longest: int, *, markdown: bool) -> str:
    """Without the title, in whole lines up to `longest` characters. Chat has no tables."""
    blocks = []
    for section in message.sections:
        if markdown:
            items = (f"- {_escaped(item)}" for item in _items(section))
            blocks += [f"**{_escaped(section.heading)}**", "\n".join(items)]
        else:
            items = (f"• {inert(item)}" for item in _items(section))
            blocks.append("\n".join([inert(section.heading), *items]))
    text = "\n\n".join(blocks)
    if len(text) <= longest:
        return text
    lines = text[: max(longest - len(_CUT) - 2, 0)].rpartition("\n")[0].rstrip()
    if longest < 3 * len(_CUT) or not lines:  # A text message has no room for that sentence.
        return text[: max(longest - 1, 0)] + "…"
    return f"{lines}\n\n{_CUT}"


def inert(value: object, longest: int = LONGEST_LINE) -> str:
    """One line, with no control code, that pings nobody."""
    return _cut(_MENTION.sub("@\N{ZERO WIDTH SPACE}", _cut(value, longest)), longest)


def _cut(value: object, longest: int) -> str:
    text = plain(cell(value)).plain.replace("\n", "\\n")
    return text if len(text) <= longest else text[: longest - 1] + "…"


def _items(section: Section) -> Iterator[str]:
    yield from section.lines
    for row in section.rows:
        pairs = list(zip(section.columns, row, strict=True))[:MOST_COLUMNS]
        cells = (f"{_cut(name, LONGEST_CELL)} = {_cut(v, LONGEST_CELL)}" for name, v in pairs)
        yield f"Row: {', '.join(cells)}"


def _table_row(values: Iterable[object]) -> str:
    cells = [_escaped(value, LONGEST_CELL) for value in values][:MOST_COLUMNS]
    return f"| {' | '.join(cells)} |"


def _escaped(value: object, longest: int = LONGEST_LINE) -> str:
    return _MARKUP.sub(r"\\\g<0>", inert(value, longest).strip())
