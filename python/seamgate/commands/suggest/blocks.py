"""Values as lines of YAML, with comments."""

import textwrap
from collections.abc import Iterable, Mapping
from typing import Any

import yaml


class Commented(dict[str, Any]):
    """An item of a list, under its comments."""

    def __init__(self, value: Mapping[str, Any], comments: Iterable[str]) -> None:
        super().__init__(value)
        self.comments = list(comments)


def printable(text: str) -> str:
    """On one line, with nothing that could end a comment or steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def comment(text: str) -> list[str]:
    lines = textwrap.wrap(printable(text), 100, break_long_words=False, break_on_hyphens=False)
    return [f"# {line}" for line in lines]


def block(value: Mapping[str, Any] | list[Any]) -> list[str]:
    """A list of keys and a side's CTE stand on one line; everything else is a block."""
    lines = []
    if isinstance(value, list):
        for item in value:
            first, *rest = block(item) if isinstance(item, Mapping) else [flow(item, alone=True)]
            comments = item.comments if isinstance(item, Commented) else ()
            lines += [*(line for text in comments for line in comment(text)), f"- {first}"]
            lines += indented(rest)
        return lines
    for key, item in value.items():
        if _is_block(item):
            lines += [f"{flow(key, alone=True)}:", *indented(block(item))]
        else:
            lines.append(f"{flow(key, alone=True)}: {flow(item, alone=True)}")
    return lines


def _is_block(value: object) -> bool:
    if isinstance(value, list):
        return any(isinstance(item, Mapping) for item in value)
    return isinstance(value, Mapping) and list(value) != ["cte"]


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = None if data.isprintable() and "{{" not in data else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)

    def ignore_aliases(self, data: object) -> bool:
        return True


_Dumper.add_representer(str, _Dumper.represent_str)
_Dumper.add_representer(Commented, _Dumper.represent_dict)


def flow(value: object, *, alone: bool = False) -> str:
    """On one line. A text that stands `alone`, outside brackets, needs fewer quotes."""
    is_bare = alone and not isinstance(value, Mapping | list)
    options: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": 2**30}
    text = yaml.dump([value], Dumper=_Dumper, default_flow_style=not is_bare, **options).strip()
    return str(text[2:] if is_bare else text[1:-1])


def indented(lines: Iterable[str], by: int = 2) -> list[str]:
    return [" " * by + line if line else line for line in lines]
