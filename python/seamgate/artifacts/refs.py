"""Find the nodes that `ref()` and `source()` calls in a test's arguments stand for."""

import re
from collections.abc import Iterable

from seamgate.artifacts.records import Node

_CALL = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")


def named_in(text: str, among: Iterable[Node]) -> list[str]:
    found = []
    for function, inside in _CALL.findall(text):
        version = re.search(r"\b(?:v|version)\s*=\s*['\"]?([\w.]+)", inside)
        words = re.findall(r"['\"]([^'\"]+)['\"]", inside[: version.start()] if version else inside)
        name = ".".join(words) if function == "source" else "".join(words[-1:])
        name += f".v{version[1]}" if version else ""
        found += [
            node.id
            for node in among
            if node.is_source == (function == "source")
            and (node.name == name or (not node.is_source and node.name.startswith(f"{name}.v")))
        ]
    return list(dict.fromkeys(found))
