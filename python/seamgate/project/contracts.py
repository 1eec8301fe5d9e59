"""A model's row contract as the manifest carries it, and the fingerprint of its rules.

The ledger keeps fingerprints for good, so the canonical form here must never change for a
contract that is valid today. A new setting enters it only when it is not at its default.
"""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from typing import Any

from seamgate.contract import Contract, as_list


def read_contract(meta: Mapping[str, Any]) -> Contract | None:
    """The contract in a model's meta. One with no version is none: dbt refuses to build it."""
    declared = meta.get("seamgate_contract")
    if not isinstance(declared, Mapping) or declared.get("version") is None:
        return None
    definition = json.loads(json.dumps(declared, default=str, skipkeys=True))
    fingerprint = hashlib.sha256(_text(canonical(definition)).encode()).hexdigest()
    return Contract(str(definition["version"]).strip(), fingerprint, definition)


def canonical(definition: Mapping[str, Any]) -> dict[str, Any]:
    """All that can change a decision, in one spelling, with the defaults left out."""
    readers: dict[str, Callable[[Any], Any]] = {
        "keys": _expression_set,
        "values": _expression_set,
        "on_conflict": _word,
        "order_by": lambda value: [_sql(item).removesuffix(" desc") for item in as_list(value)],
        "missing_values": lambda value: sorted({str(item) for item in as_list(value)}),
        "rules": lambda value: [_rule(item) for item in as_list(value)],
    }
    defaults = {"on_conflict": "reject", "order_by": [], "missing_values": [], "rules": []}
    return _settings(definition, readers, defaults, ignored=("version", "grain", "description"))


def _rule(rule: Any) -> Any:
    if not isinstance(rule, Mapping):
        return rule
    readers: dict[str, Callable[[Any], Any]] = {
        "name": lambda value: str(value).strip(),
        "require": _sql,
        "applies_when": _sql,
        "reference_where": _sql,
        "exists_in": _word,
        "action": _word,
        "allow_null": _word,
    }
    defaults = {"action": "reject", "allow_null": "false"}
    found = _settings(rule, readers, defaults, ignored=("description", "keys", "reference_keys"))
    own = [_sql(key) for key in as_list(rule.get("keys"))]
    theirs = [_sql(key) for key in as_list(rule.get("reference_keys"))] or own
    if own:
        found["keys"] = sorted(zip(own, theirs, strict=False))
    return found


def _settings(
    declared: Mapping[str, Any],
    readers: Mapping[str, Callable[[Any], Any]],
    defaults: Mapping[str, Any],
    ignored: tuple[str, ...],
) -> dict[str, Any]:
    read = {
        name: readers[name](value) if name in readers else _text(value)
        for name, value in declared.items()
        if value is not None and name not in ignored
    }
    return {name: value for name, value in read.items() if value != defaults.get(name)}


def _sql(value: Any) -> str:
    """The tokens, one space apart: no comments, and lower case outside quotes."""
    from sqlglot import TokenError, tokenize  # Slow to import, and most projects have no contract.

    text = f"({value}\n)"  # So that a column named `show` does not begin a statement.
    try:
        tokens = tokenize(text, "postgres")[1:-1]
    except TokenError:
        return str(value)
    return " ".join(_spelled(text[token.start : token.end + 1]) for token in tokens)


def _spelled(token: str) -> str:
    """As ledgers hold it: `>=` is `> =`, and only the `e` of `E'\\n'` stays with its quote."""
    bare = re.split(r"""['"]|\$\w*\$""", token)[0]
    parts, quoted = re.findall(r"\w+|\S", bare.lower()), token[len(bare) :]
    return f"e{quoted}" if parts == ["e"] else " ".join(filter(None, [*parts, quoted]))


def _expression_set(value: Any) -> list[str]:
    return sorted({_sql(item) for item in as_list(value)})


def _word(value: Any) -> str:
    return str(value).strip().lower()


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"))
