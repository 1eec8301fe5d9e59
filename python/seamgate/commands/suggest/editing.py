"""Merge entries into a YAML file, and leave every byte of it that was there.

ruamel.yaml's round-trip parser says where each value stands, and the new text goes in between. Its
own writer would indent and wrap the whole file anew. The result is then read as dbt reads it, and
must be the old content with the entries, and nothing else.
"""

import os
import shutil
from collections.abc import Iterator, Mapping
from copy import copy
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from seamgate.commands.suggest.blocks import block, flow, indented

Document = dict[str, Any]
_SPELLINGS = (("data_tests", "tests"), ("pre_hook", "pre-hook", "+pre_hook", "+pre-hook"))
_RESPELLED = ("pre_hook", "pre-hook")
"""In a node's entry, dbt renders the second as it parses, when no package's macro is known yet."""
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Unsafe(Exception):
    """The file is left as it is. The text says why, for the user."""


class _Splice(NamedTuple):
    start: int
    end: int
    text: str


def merged(old: Any, new: Any) -> Any:
    """Maps merge by key, and lists by their items' `name` or `v`. Neither argument is changed."""
    if old is None or not isinstance(new, Mapping | list):
        return new if old is None else old
    is_hook = new and isinstance(new, list) and isinstance(new[0], str)
    if isinstance(new, list) and (isinstance(old, list) or is_hook):
        items = list(old) if isinstance(old, list) else [old]
        for item in new:
            place = _place(items, item)
            if place is not None:
                items[place] = merged(items[place], item)
            elif item not in items:
                _refuse_templated(items, item)
                items.append(item)
        return items
    if not (isinstance(old, dict) and isinstance(new, Mapping)):
        raise Unsafe("it is not laid out as dbt's files are")
    if "versions" in new and any(old.get(key) for key in _SPELLINGS[0]):
        for version in (v for v in old["versions"] for n in new["versions"] if _is_entry(v, n)):
            if all(version.get(key) is None for key in _SPELLINGS[0]):
                raise Unsafe(f"tests on a version of {old['name']} would replace the model's own")
    result = copy(old)
    for key, value in new.items():
        known = _spelled(key, old)
        result[known] = merged(old.get(known), value)
        if (key, known) == _RESPELLED:
            result[key] = result.pop(known)
    return result


def _refuse_templated(items: list[Any], item: object) -> None:
    """dbt would stop at a second entry of the same name."""
    names = (str(known.get("name")) for known in items if isinstance(known, Mapping))
    if isinstance(item, Mapping) and "name" in item and any("{{" in name for name in names):
        raise Unsafe(f"Jinja names one of its entries, which may be {item['name']}")


def _place(items: list[Any], item: object) -> int | None:
    return next((n for n, known in enumerate(items) if _is_entry(known, item)), None)


def _is_entry(known: object, item: object) -> bool:
    return (
        isinstance(known, Mapping)
        and isinstance(item, Mapping)
        and any(key in item and str(known.get(key)) == str(item[key]) for key in ("name", "v"))
    )


def _spelled(key: str, keys: Mapping[str, Any]) -> str:
    """As the file has it already."""
    alike = next((names for names in _SPELLINGS if key in names), ())
    return next((name for name in alike if name in keys), key)


def edited(text: str, addition: Document) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    text += newline if text and not text.endswith("\n") else ""
    try:
        old = yaml.load(text, _LOADER)
        root = YAML(typ="rt").compose(text)
    except (yaml.YAMLError, YAMLError) as error:
        raise Unsafe("it is not one valid YAML document") from error
    expected = merged(old, addition)
    if isinstance(root, MappingNode):
        splices = list(_Editor(text).into_map(root, old, addition))
    else:
        splices = [_Splice(len(text), len(text), _lines(block(addition), 0))]
    # Of those at one place the innermost came first, and has to stay so.
    for start, end, new in sorted(splices, key=lambda splice: splice.start)[::-1]:
        text = text[:start] + new.replace("\n", newline) + text[end:]
    try:
        is_sound = yaml.load(text, _LOADER) == expected
    except yaml.YAMLError:
        is_sound = False
    if not is_sound:
        raise Unsafe("the edit would change more than it adds, as it does under a YAML anchor")
    return text


def edit_file(path: Path, addition: Document) -> None:
    """Whole or not at all."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        old = path.read_bytes().decode() if path.exists() else ""
        if path.exists() and not path.stat().st_mode & 0o222:
            raise Unsafe("it is read-only")
        mark = "\ufeff" if old.startswith("\ufeff") else ""
        new = mark + edited(old.removeprefix(mark), addition)
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(new.encode())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except UnicodeDecodeError as error:
        raise Unsafe("it is not UTF-8") from error
    except OSError as error:
        raise Unsafe(error.strerror or str(error)) from error


class _Editor:
    def __init__(self, text: str) -> None:
        self._text = text

    def into_map(self, node: MappingNode, old: Document, new: Document) -> Iterator[_Splice]:
        """`old` is what the node holds."""
        pairs = {str(key.value): (key, value) for key, value in node.value}
        missing = {}
        for name, value in new.items():
            known = _spelled(name, pairs)
            if (name, known) == _RESPELLED:
                key = pairs[known][0]
                yield _Splice(key.start_mark.index, key.end_mark.index, name)
            if known not in pairs:
                missing[name] = value
            elif merged(old[known], value) != old[known]:
                yield from self._into(*pairs[known], old[known], value, bool(node.flow_style))
        if missing and node.flow_style:
            yield self._in_brackets(node, flow(missing)[1:-1])
        elif missing:
            yield self._after(node, block(missing), node.value[0][0].start_mark.column)

    def _into(self, key: Node, node: Node, old: Any, new: Any, is_flow: bool) -> Iterator[_Splice]:
        if isinstance(node, MappingNode) and isinstance(new, dict):
            yield from self.into_map(node, old, new)
        elif isinstance(node, SequenceNode):
            yield from self._into_list(node, old, new)
        elif isinstance(node, ScalarNode) and not (node.value or node.style or is_flow):
            end = self._text.index("\n", key.end_mark.index) + 1
            yield _Splice(end, end, _lines(block(new), key.start_mark.column + 2))
        else:
            # One hook becomes a list of two, and `null` the new value.
            start = node.start_mark.index
            end = start + len(self._text[start : self._last(node)].rstrip())
            text = flow(merged(old, new))
            if self._text.count("#", start, end) > text.count("#"):
                raise Unsafe("a comment in a hook would be lost")
            yield _Splice(start, end, text)

    def _into_list(self, node: SequenceNode, old: list[Any], new: list[Any]) -> Iterator[_Splice]:
        missing = []
        for item in new:
            place = _place(old, item)
            if place is not None:
                yield from self.into_map(node.value[place], old[place], item)
            elif item not in old:
                missing.append(item)
        if missing and node.flow_style:
            yield self._in_brackets(node, flow(missing)[1:-1])
        elif missing:
            yield self._after(node, block(missing), node.start_mark.column)

    def _in_brackets(self, node: Node, text: str) -> _Splice:
        end = self._last(node.value[-1]) if node.value else node.end_mark.index - 1
        return _Splice(end, end, f", {text}" if node.value else text)

    def _after(self, node: Node, lines: list[str], column: int) -> _Splice:
        """After the last line that has a value of this block. Comments below it stay below."""
        end, last = self._text.rfind("\n", 0, node.end_mark.index) + 1, self._last(node)
        while (start := self._text.rfind("\n", 0, end - 1) + 1) >= last and start:
            if self._text[start:end].strip()[:1] not in ("", "#"):
                break
            end = start
        return _Splice(end, end, _lines(lines, column))

    def _last(self, node: Node | tuple[Node, Node]) -> int:
        """Where its last value ends. An alias has the place of its anchor, which is earlier."""
        if isinstance(node, tuple):
            return max(map(self._last, node))
        if isinstance(node, ScalarNode) or node.flow_style:  # type: ignore[attr-defined]
            is_empty = isinstance(node, ScalarNode) and not (node.value or node.style)
            return 0 if is_empty else int(node.end_mark.index)
        return max(map(self._last, node.value))


def _lines(lines: list[str], column: int) -> str:
    return "".join(f"{line}\n" for line in indented(lines, column))
