"""Find the nodes that `ref()` and `source()` calls in a test's arguments stand for."""

import re
from collections.abc import Iterable

from seamgate.graph import Node

_CALL = re.compile(r"\b(ref|source)\s*\(([^()]*)\)")


def named_in(text: str, among: Iterable[Node], *, any_case: bool = False) -> list[str]:
    fold = str.lower if any_case else str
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
            and fold(name) in (fold(node.name), fold(_unversioned(node)))
        ]
    return list(dict.fromkeys(found))


def _unversioned(node: Node) -> str:
    return node.name if node.is_source else node.name.partition(".v")[0]
