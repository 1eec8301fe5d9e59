"""Whether a filter or a key will read the same when its model is next compiled."""

import re
from functools import cached_property

from sqlglot import exp

from seamgate.commands.suggest.versions import Expr

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_SETTING = (
    r"\b(?:var\(|env_var\(|target\.|this\.(?:schema|database)|run_started_at|modules\.datetime)"
)
_SET = re.compile(r"\{%-?\s*set\s+(\w+)\s*=(?:(?!%\}).)*?" + _SETTING + r".*?%\}", re.S)
_VALUE = r"(?s)\{\{(?!-?\s*config\b)(?:(?!\}\}).)*?(?:%s).*?\}\}"
_COMPARED = re.compile(r"(?i)(\w+)\W?\s*(?:[=<>!]+|\bis|\bin\s*\()\s*(?=\{\{)")
_BRANCH = re.compile(r"\{%-?\s*if\b[^%]*" + _SETTING + r".*?endif\s*-?%\}", re.S)
_STRUCTURE = re.compile(r"\bjoin\b|\bas\s*\(", re.I)


class Lasting:
    """`written` is the code before Jinja: of the model, its ephemeral models and their macros."""

    def __init__(self, compiled: str, written: str, is_incremental: bool) -> None:
        self._compiled, self._written, self._is_incremental = compiled, written, is_incremental
        self._has_settings = re.search(_SETTING, written) is not None
        # A branch that holds a whole join takes that join's filters with it.
        self._branches = [text for text in _BRANCH.findall(written) if not _STRUCTURE.search(text)]
        names = (rf"\b{name}\b" for name in _SET.findall(written))
        self._value = re.compile(_VALUE % "|".join([_SETTING, *names]))
        # A setting's `true` or `1` may stand elsewhere in the code too.
        compared = (
            at for at in _COMPARED.finditer(written) if self._value.match(written, at.end())
        )
        self._set_columns = {at[1].lower() for at in compared}

    def _without_values(self, code: str) -> str:
        return self._value.sub(" ", _SET.sub(" ", code))

    @cached_property
    def _spelled(self) -> str:
        return self._without_values(self._written)

    @cached_property
    def _fixed(self) -> str:
        """What no var, environment or target decides."""
        text = self._written
        for branch in self._branches:
            text = text.replace(branch, " ")
        return self._without_values(text)

    def __call__(self, condition: Expr) -> bool:
        literals = [literal.name for literal in condition.find_all(exp.Literal)]
        is_high_water = any(
            text not in self._written and (self._is_incremental or _DATE.match(text))
            for text in literals
        )
        if is_high_water:
            return False
        if not self._has_settings:
            return True
        columns = [column.name for column in condition.find_all(exp.Column)]
        if not self._set_columns.isdisjoint(map(str.lower, columns)):
            return False
        if not literals and any(_has(text, name) for text in self._branches for name in columns):
            return False
        # sqlglot makes some literals of its own.
        return all(_has(self._fixed, text) for text in literals if _has(self._compiled, text))

    def is_written(self, key: Expr) -> bool:
        """Whether no setting gives a value in it, such as the salt of a hash."""
        texts = (literal.name for literal in key.find_all(exp.Literal) if self._has_settings)
        return all(_has(self._spelled, text) for text in texts if _has(self._compiled, text))


def _has(code: str, word: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(word)}(?!\w)", code, re.I) is not None
