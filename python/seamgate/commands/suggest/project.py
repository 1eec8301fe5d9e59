"""What `suggest` needs of a compiled manifest."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from seamgate.commands.suggest.declared import Declared
from seamgate.commands.suggest.finding import ModelSql
from seamgate.commands.suggest.joins import CTE, Side, Unresolved
from seamgate.commands.suggest.outcomes import Model
from seamgate.commands.suggest.query import (
    EPHEMERAL_PREFIX,
    Columns,
    Input,
    as_people_write,
    identifier,
)
from seamgate.commands.suggest.relationship import UniqueKeys
from seamgate.commands.terms import find_column
from seamgate.graph import Check
from seamgate.project.artifacts.manifest import parse_manifest
from seamgate.project.artifacts.refs import named_in

Raw = Mapping[str, Any]
_ONLY_IF_INCREMENTAL = re.compile(r"\{%-?\s*if\b[^%]*is_incremental.*?endif\s*-?%\}", re.S)


class Project:
    def __init__(self, document: Raw, broken: Mapping[str, str]) -> None:
        """`broken` maps the files that dbt could not compile to its reasons."""
        self._manifest = parse_manifest(document)
        everything = document["nodes"] | document["sources"] | (document.get("functions") or {})
        self._raws: dict[str, Raw] = {key: everything[key] for key in self._manifest.nodes}
        self._broken = broken
        self._macros: Mapping[str, Raw] = document["macros"]
        self._sql_nodes = [
            raw for raw in self._raws.values() if raw["resource_type"] in ("model", "snapshot")
        ]
        self._packages_with: dict[str, set[str]] = defaultdict(set)
        for raw in self._raws.values():
            if raw["resource_type"] != "source":
                self._packages_with[raw["name"]].add(raw["package_name"])
        self.dialect: str = document["metadata"]["adapter_type"]
        disabled = (raw for raws in (document["disabled"] or {}).values() for raw in raws)
        self.names = [raw["name"] for raw in (*document["nodes"].values(), *disabled)]
        self.relations = {key: _from_item(raw) for key, raw in self._raws.items()}
        """What stands after `from` to read each node."""

    def models(self) -> list[Model]:
        """The selected models and snapshots, and the ephemeral models that they are made of."""
        return [
            self.model(raw["unique_id"])
            for raw in sorted(self._sql_nodes, key=lambda raw: raw["unique_id"])
            if raw.get("compiled") or raw["original_file_path"] in self._broken
        ]

    def model(self, key: str) -> Model:
        raw, root = self._raws[key], self._manifest.project
        own_file = raw["original_file_path"].replace("\\", "/")
        describer, _, path = (raw.get("patch_path") or "").partition("://")
        is_source = raw["resource_type"] == "source"
        hooks = raw["config"].get("pre-hook") or raw["config"].get("pre_hook") or ()
        materialized = self._manifest.nodes[key].materialized
        return Model(
            key,
            raw["name"],
            materialized,
            section=f"{raw['resource_type']}s",
            version=raw.get("version"),
            yaml_file=own_file if is_source else path.replace("\\", "/") or None,
            folder=str(PurePosixPath(own_file).parent),
            source=raw["source_name"] if is_source else None,
            package=next((p for p in (raw["package_name"], describer) if p and p != root), None),
            needs_guard=materialized != "ephemeral" and "seamgate.guard" not in str(hooks),
        )

    def source_file(self, name: str) -> str | None:
        """Where the root project has a source of that name."""
        prefix = f"source.{self._manifest.project}.{name}."
        return next((self.model(k).yaml_file for k in self._raws if k.startswith(prefix)), None)

    def unread_packages(self) -> Counter[str]:
        """How many models of each installed package were not compiled."""
        unread = Counter(raw["package_name"] for raw in self._sql_nodes if not raw.get("compiled"))
        del unread[self._manifest.project]
        return unread

    def sql(self, model: Model) -> ModelSql:
        raw = self._raws[model.unique_id]
        if not raw.get("compiled"):
            raise Unresolved(f"dbt could not compile it: {self._broken[raw['original_file_path']]}")
        if raw["language"] != "sql":
            raise Unresolved(f"it is written in {raw['language'].title()}")
        pasted = [cte["id"] for cte in raw["extra_ctes"]]
        parts = [model.unique_id, *pasted]
        read = {parent for key in parts for parent in self._manifest.nodes[key].parents}
        written = [self._raws[key]["raw_code"] for key in parts]
        written += [self._macros[name]["macro_sql"] for name in sorted(self._called(parts))]
        return ModelSql(
            compiled=raw["compiled_code"],
            written="\n".join(written),
            dialect=self.dialect,
            inputs=[self._input(key) for key in sorted(read | {model.unique_id})],
            incremental=model.materialized == "incremental",
            node=model.unique_id,
            may_name=self._nameable(raw, pasted),
        )

    def _called(self, keys: list[str]) -> set[str]:
        """The macros that these nodes call, and those that they call in turn."""
        found: set[str] = set()
        callers = [self._raws[key] for key in keys]
        for caller in callers:
            new = (self._macros.keys() & caller["depends_on"]["macros"]) - found
            found |= new
            callers += (self._macros[name] for name in new)
        return found

    def _nameable(self, raw: Raw, pasted: list[str]) -> Callable[[str], bool]:
        """The CTEs that a check can read in every build. macros/cardinality has the same limits."""
        config, parts = raw["config"], [raw, *(self._raws[key] for key in pasted)]
        if config["materialized"] == "ephemeral":
            is_ours = all(part["package_name"] == self._manifest.project for part in parts)
            is_rendered = is_ours and not any("config." in part["raw_code"] for part in parts)
            return lambda _: is_rendered
        if config.get("incremental_strategy") == "microbatch":
            return lambda _: False
        sometimes = " ".join(_ONLY_IF_INCREMENTAL.findall(raw["raw_code"]))
        return lambda name: not re.search(rf"(?i)\b{re.escape(name)}\W?\s+as\s*\(", sometimes)

    def is_sql(self, key: str) -> bool:
        return bool(self._raws[key]["language"] == "sql")

    def is_published(self, key: str) -> bool:
        return self._manifest.nodes[key].is_published

    def _input(self, key: str) -> Input:
        raw = self._raws[key]
        return Input(key, raw["relation_name"] or EPHEMERAL_PREFIX + raw["alias"])

    def title(self, key: str) -> str:
        return self._manifest.nodes[key].name

    def call(self, key: str, reader: str | None = None) -> str:
        """The `ref()` or `source()` for a node. It follows the latest version if `reader` does."""
        raw = self._raws[key]
        if raw["resource_type"] == "source":
            return f"source({raw['source_name']!r}, {raw['name']!r})"
        words = [repr(raw["name"])]
        if len(self._packages_with[raw["name"]]) > 1:
            words.insert(0, repr(raw["package_name"]))
        refs = self._raws[reader]["refs"] if reader else ()
        follows = any(ref["name"] == raw["name"] and ref.get("version") is None for ref in refs)
        version = raw.get("version")
        if version is not None and not (follows and str(version) == str(raw["latest_version"])):
            words.append(f"v={raw['version']!r}")
        return f"ref({', '.join(words)})"

    def declared(self, model: Model, columns: Columns) -> list[Declared]:
        return [
            Declared(
                check.label,
                self._side(check, "left", columns),
                self._side(check, "right", columns),
                str(check.arguments.get("relationship")).strip().lower(),
                str(check.arguments.get("output")).strip().lower() != "unchecked",
                _cte(check.arguments.get("output_cte")),
                _condition(check.arguments.get("condition")),
            )
            for check in self._manifest.guarding[model.unique_id]
            if check.type == "seamgate.cardinality" and not check.missing_refs
        ]

    def _side(self, check: Check, side: str, columns: Columns) -> Side:
        given = check.arguments
        nodes = named_in(str(given.get(side)), [self._manifest.nodes[key] for key in check.reads])
        keys = given.get(f"{side}_keys") or given.get("keys") or given.get("column_name")
        cte = _cte(value.get("cte")) if isinstance(value := given.get(side), Mapping) else None
        names: list[str] = []
        with suppress(Unresolved, IndexError):
            names += columns(nodes[0])

        def sql(text: str) -> str:
            column = find_column(names, text.strip())
            return as_people_write(identifier(column), self.dialect) if column else text

        parts, filters = (tuple(map(sql, _texts(v))) for v in (keys, given.get(f"{side}_where")))
        return Side(cte or (nodes[0] if nodes else ""), parts, filters)

    def unique_keys(self) -> UniqueKeys:
        arguments = {
            "unique": "column_name",
            "dbt_utils.unique_combination_of_columns": "combination_of_columns",
        }
        keys: UniqueKeys = defaultdict(list)
        for check in self._manifest.checks.values():
            columns = _texts(check.arguments.get(arguments.get(check.type, "")))
            if check.type == "seamgate.cardinality" and self._is_key_test(check):
                columns = _texts(check.arguments.get("keys"))
            if columns and "where" not in check.config:
                keys[check.guards[0]].append(frozenset(c.strip('"').lower() for c in columns))
        return keys

    def _is_key_test(self, check: Check) -> bool:
        """Whether a cardinality check joins the node that it guards to itself, one to one."""
        given, guarded = check.arguments, [self._manifest.nodes[check.guards[0]]]
        return (
            all(named_in(str(given.get(side)), guarded) for side in ("left", "right"))
            and given.get("relationship") == "one_to_one"
            and not given.keys() & {"left_where", "right_where", "condition"}
        )


def _cte(name: object) -> str | None:
    return CTE + str(name).strip().strip('"`').lower() if name else None


def _condition(value: object) -> str | None:
    return "true" if value is True else str(value) if value else None


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(str, value if isinstance(value, list) else [value])) if value else ()


def _from_item(raw: Raw) -> str:
    return str(raw["relation_name"] or f"(\n{raw.get('compiled_code')}\n) as ephemeral")
