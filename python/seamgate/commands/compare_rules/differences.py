"""How two contracts differ, in words."""

from collections.abc import Mapping
from typing import Any

from seamgate.contract import Contract
from seamgate.project.contracts import canonical


def differences(old: Contract, new: Contract) -> list[str]:
    """Empty when their fingerprints are equal."""
    before, after = canonical(old.definition), canonical(new.definition)
    old_rules, new_rules = (
        {rule["name"]: rule for rule in settings.pop("rules", [])} for settings in (before, after)
    )
    found = [f"changed: {setting}" for setting in _changed(before, after)]
    found += [f"rule removed: {name}" for name in old_rules if name not in new_rules]
    found += [f"rule added: {name}" for name in new_rules if name not in old_rules]
    kept = [name for name in new_rules if name in old_rules]
    for name in kept:
        if settings := _changed(old_rules[name], new_rules[name]):
            found.append(f"rule changed: {name} ({', '.join(settings)})")
    if kept != [name for name in old_rules if name in new_rules]:
        found.append("changed: the order of the rules")
    return found


def _changed(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[str]:
    return [name for name in {**before, **after} if before.get(name) != after.get(name)]
