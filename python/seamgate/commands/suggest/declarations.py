"""The suggested tests as dbt's YAML, each under its measurement, and their files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

from seamgate.commands.suggest.blocks import Commented, block, comment
from seamgate.commands.suggest.editing import Document, merged
from seamgate.commands.suggest.joins import CTE, Side
from seamgate.commands.suggest.outcomes import JoinOutcome, Model, Seam, Survey, UniqueKey

# The `ref()` or `source()` call for a node, as another one reads it.
Call = Callable[[str, str | None], str]
GUARD = "{{ seamgate.guard() }}"
PROJECT_FILE, NEW_FILE = "dbt_project.yml", "seamgate.yml"
HOST = "seamgate_packages"
"""The source, which need not exist, under which the tests of installed packages stand."""


@dataclass(frozen=True)
class Addition:
    """What to merge into a file. If `is_listed`, dbt allows it in no other."""

    file: str
    document: Document
    is_listed: bool


@dataclass(frozen=True)
class Declarer:
    call: Call
    severity: str = "warn"
    host_file: str = f"models/{HOST}.yml"
    has_host: bool = False

    def seam(self, seam: Seam, model: Model) -> dict[str, Any]:
        """The test as it stands under `data_tests`. Defaults are left out, but for `join`."""
        arguments: dict[str, Any] = {
            "left": self._side(seam.left, model),
            "right": self._side(seam.right, model),
        }
        if seam.left.keys == seam.right.keys:
            arguments["keys"] = list(seam.left.keys)
        else:
            arguments |= {"left_keys": list(seam.left.keys), "right_keys": list(seam.right.keys)}
        is_empty_lookup = seam.relationship.endswith("to_one") and not seam.counts.right_rows
        drops = (is_empty_lookup or seam.join == "inner") and seam.counts.unmatched_left_rows
        arguments |= {
            "condition": seam.condition == "true" or seam.condition,
            "left_where": seam.left.where,
            "right_where": seam.right.where,
            "join": seam.join,
            "relationship": seam.relationship,
            "duplicates": seam.matched_only and "matched",
            "null_keys": seam.null_safe and "match",
            "unmatched": (drops or seam.join == "right") and "allow",
            "output": seam.output,
            "output_cte": seam.output_cte,
        }
        limit = {"error_if": f"> {seam.admitted}"} if seam.admitted else {}
        return self._test("seamgate.cardinality", seam.name, model, arguments, limit)

    def unique(self, key: UniqueKey) -> dict[str, Any]:
        """dbt's own test takes one column, skips NULLs, and cannot be declared for a package."""
        if len(key.keys) == 1 and not (key.has_nulls or key.table.package):
            return self._test("unique", key.name, key.table, {"column_name": key.keys[0]}, {})
        sides = dict.fromkeys(("left", "right"), self.call(key.table.unique_id, None))
        rules = {"relationship": "one_to_one", "null_keys": "match", "output": "unchecked"}
        arguments = {**sides, "keys": list(key.keys), **rules}
        return self._test("seamgate.cardinality", key.name, key.table, arguments, {})

    def _side(self, side: Side, model: Model) -> object:
        if side.is_cte:
            return {"cte": side.node.removeprefix(CTE)}
        return self.call(side.node, model.unique_id)

    def _test(
        self, kind: str, name: str, model: Model, arguments: dict[str, Any], config: dict[str, str]
    ) -> dict[str, Any]:
        given = {"for_model": model.package and self.call(model.unique_id, None), **arguments}
        given = {name: value for name, value in given.items() if value}
        config = {"severity": self.severity, **config}
        return {kind: {"name": name, "arguments": given, "config": config}}

    def additions(self, surveys: list[Survey], keys: Sequence[UniqueKey] = ()) -> list[Addition]:
        found: list[Addition] = []
        for survey in sorted(surveys, key=lambda s: (s.model.section, s.model.name, s.model.title)):
            seams: dict[str, tuple[JoinOutcome, Seam]] = {}
            for outcome in survey.outcomes:
                seams |= {s.name: (outcome, s) for s in outcome.seams if s.name not in seams}
            tests = [
                Commented(self.seam(seam, survey.model), _measurement(outcome, seam))
                for outcome, seam in seams.values()
            ]
            guard = survey.model.needs_guard and any(s.reads_ctes for _, s in seams.values())
            found += self._placed(survey.model, tests, guard) if tests else ()
        for key in (key for key in keys if key.keys):
            why = f"No seam would catch a repeated row here, and it would change {key.reader}."
            found += self._placed(key.table, [Commented(self.unique(key), [why])], False)
        return found

    def _placed(self, model: Model, tests: list[Commented], guard: bool) -> Iterator[Addition]:
        entry: dict[str, Any] = {"data_tests": tests}
        if model.package:
            if guard:
                package = model.unique_id.split(".")[1]
                yield Addition(
                    PROJECT_FILE, {model.section: {package: {"+pre-hook": [GUARD]}}}, True
                )
            table = {"name": model.title.replace(".", "_"), **entry}
            about = "No such tables exist. They hold the tests of installed packages' models."
            host = {"name": HOST, **({} if self.has_host else {"description": about})}
            yield Addition(
                self.host_file, {"sources": [{**host, "tables": [table]}]}, self.has_host
            )
            return
        if model.version is not None:
            entry = {"versions": [{"v": model.version, **entry}]}
        entry = {
            "name": model.name,
            **({"config": {"pre_hook": [GUARD]}} if guard else {}),
            **entry,
        }
        if model.source:
            entry = {"name": model.source, "tables": [entry]}
        file = model.yaml_file or f"{model.folder}/{NEW_FILE}"
        yield Addition(file, {model.section: [entry]}, model.yaml_file is not None)


def render_yaml(additions: Sequence[Addition]) -> str:
    """One file that dbt can read. What could only clash with a project's own files is a comment."""
    document: Document = {}
    apart: dict[str, Document] = {}
    for addition in additions:
        ((section, entries),) = addition.document.items()
        if addition.file == PROJECT_FILE or (addition.is_listed and section == "sources"):
            apart[addition.file] = merged(apart.get(addition.file, {}), addition.document)
        elif addition.is_listed:
            note = f"dbt allows one entry per model: merge this into {addition.file}"
            document = merged(document, {section: [Commented(entries[0], [note])]})
        else:
            document = merged(document, addition.document)
    parts = [block({section: entries}) for section, entries in document.items()]
    for file, content in apart.items():
        parts.append([*comment(f"Merge this into {file}:"), *(f"# {x}" for x in block(content))])
    return "\n".join("\n".join([*lines, ""]) for lines in parts)


def by_file(additions: Sequence[Addition]) -> dict[str, Document]:
    """The project's file first: the tests that need its guard are no use without it."""
    files = sorted({addition.file for addition in additions}, key=lambda f: (f != PROJECT_FILE, f))
    return {f: reduce(merged, (a.document for a in additions if a.file == f)) for f in files}


def _measurement(outcome: JoinOutcome, seam: Seam) -> list[str]:
    counts = seam.counts
    measured = (
        f"Rows: {counts.left_rows:,} left ({counts.unmatched_left_rows:,} unmatched), "
        f"{counts.right_rows:,} right, {counts.predicted_rows(seam.join):,} joined. "
        f"Most for one {'row' if seam.condition else 'key'}: "
        f"{counts.most_left:,} left, {counts.most_right:,} right."
    )
    why = [f"Output is {seam.output}: {seam.output_reason}"] if seam.output_reason else []
    return [outcome.join.label, measured, *seam.notes, *why]
