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
_VARIABLE = r"""\b(env_)?var\(\s*['"]([^'"]+)"""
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
    pattern = "|".join([_WRITES, *([] if adapter == "duckdb" else [_PROCEDURE])])
    named = (found for text in texts for found in re.findall(_VARIABLE, text))
    values = [(os.environ if is_env else variables).get(name, "") for is_env, name in named]
    code = (re.sub(_QUOTE_OR_COMMENT, lambda m: m[1] or " ", t).lower() for t in (*texts, *values))
    return any(re.search(pattern, text) for text in code)
