"""Which of a project's run hooks a retest leaves out: all but those that set a session up."""

import os
import re
from collections.abc import Mapping
from typing import Any

_WRITES = (
    r"\b(insert\s+(into|overwrite|or)|update\s[^;]*?\bset|delete\s+from|merge\s+into|truncate"
    r"|copy\s[^;]*?\b(into|from|to)|copy\s+into|(drop|alter)\s+table"
    r"|create\s+(or\s+replace\s+)?(transient\s+|unlogged\s+)?table"
    r"|(truncate|drop|rename)_relation|create_table_as)\b"
)
_PROCEDURE = r"(?<![%-])(?<![%-] )\bcall\s+([^\s(]+\s*\(|[{])"
"""Not Jinja's `{% call`."""
_HIDDEN = r"(^|;)\s*[{][{]-?\s*(env_)?var\("
"""A statement that a variable holds. Unless its value is known, it may write."""
_NAMED = _HIDDEN + r"""\s*['"]([^'"]+)['"]\s*(,[^()]*)?\)\s*-?[}][}]"""
_QUOTE_OR_COMMENT = r"""(?s)('[^'\n]*'|"[^"\n]*")|[{]#.*?#[}]|/\*.*?\*/|--[^\n]*"""


def is_left_out(node: Any, manifest: Any, variables: Mapping[str, str]) -> bool:
    """Of dbt's own objects. A closing hook may be what changed the rows. An opening one that
    writes may take in a load, which no model would then build, or open an audit's record."""
    if node.resource_type != "operation" or node.package_name == "seamgate":
        return False
    if "on-run-end" in node.tags:
        return True
    adapter = manifest.metadata.adapter_type
    # By name too: dbt has only the macros that a hook called as it was parsed, without `execute`.
    names = set(re.findall(r"(\w+)\s*\(", node.raw_code))
    called = [*node.depends_on.macros, *(k for k, m in manifest.macros.items() if m.name in names)]
    texts = [node.raw_code]
    for key in called:
        macro = manifest.macros[key]
        if macro.package_name not in ("dbt", f"dbt_{adapter}"):
            texts.append(macro.macro_sql)
            called += [other for other in macro.depends_on.macros if other not in called]
    # DuckDB's `call` is of a table function, as one that loads credentials.
    pattern = "|".join([_WRITES, _HIDDEN, *([] if adapter == "duckdb" else [_PROCEDURE])])

    def value(named: re.Match[str]) -> str:
        return ";" + (os.environ if named[2] else variables).get(named[3], named[0])

    filled = (re.sub(_NAMED, value, text) for text in texts)
    code = (re.sub(_QUOTE_OR_COMMENT, lambda m: m[1] or " ", text).lower() for text in filled)
    return any(re.search(pattern, text) for text in code)
