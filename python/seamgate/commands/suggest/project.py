"""What `suggest` needs of a compiled manifest."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from seamgate.commands.suggest.declared import Declared
from seamgate.commands.suggest.finding import ModelSql
from seamgate.commands.suggest.joins import Side, Unresolved
from seamgate.commands.suggest.outcomes import Model
from seamgate.commands.suggest.query import EPHEMERAL_PREFIX, Columns, Input, identifier
from seamgate.commands.suggest.relationship import UniqueKeys
from seamgate.commands.terms import find_column
from seamgate.graph import Check
from seamgate.project.artifacts.manifest import parse_manifest
from seamgate.project.artifacts.refs import named_in

Raw = Mapping[str, Any]


class Project:
    def __init__(self, document: Raw, broken: Mapping[str, str]) -> None:
        """`broken` maps the files that dbt could not compile to its reasons."""
        self._manifest = parse_manifest(document)
        everything = document["nodes"] | document["sources"]
        self._raws: dict[str, Raw] = {key: everything[key] for key in self._manifest.nodes}
        self._broken = broken
        self._sql_nodes = [
            raw for raw in self._raws.values() if raw["resource_type"] in ("model", "snapshot")
        ]
        self._packages_with: dict[str, set[str]] = defaultdict(set)
        for raw in self._raws.values():
            if raw["resource_type"] != "source":
                self._packages_with[raw["name"]].add(raw["package_name"])
        self.dialect: str = document["metadata"]["adapter_type"]
        self.names = [raw["name"] for raw in document["nodes"].values()]
        self.relations = {key: _from_item(raw) for key, raw in self._raws.items()}
        """What stands after `from` to read each node."""

    def models(self) -> list[Model]:
        """The selected models and snapshots, and the ephemeral models that they are made of."""
        return [
            self._model(raw)
            for raw in sorted(self._sql_nodes, key=lambda raw: raw["unique_id"])
            if raw.get("compiled") or raw["original_file_path"] in self._broken
        ]

    def _model(self, raw: Raw) -> Model:
        package, _, path = (raw.get("patch_path") or "").partition("://")
        if path and package != self._manifest.project:
            path += f" of the package {package}"
        return Model(
            raw["unique_id"],
            raw["name"],
            raw["config"]["materialized"],
            section=f"{raw['resource_type']}s",
            version=raw.get("version"),
            yaml_file=path or None,
        )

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
        return ModelSql(
            compiled=raw["compiled_code"],
            written="\n".join(self._raws[key]["raw_code"] for key in parts),
            dialect=self.dialect,
            inputs=[self._input(key) for key in sorted(read | {model.unique_id})],
            incremental=model.materialized == "incremental",
        )

    def _input(self, key: str) -> Input:
        raw = self._raws[key]
        return Input(key, raw["relation_name"] or EPHEMERAL_PREFIX + raw["alias"])

    def title(self, key: str) -> str:
        return self._manifest.nodes[key].name

    def call(self, key: str) -> str:
        """The `ref()` or `source()` that names a node from anywhere in the project."""
        raw = self._raws[key]
        if raw["resource_type"] == "source":
            return f"source({raw['source_name']!r}, {raw['name']!r})"
        words = [repr(raw["name"])]
        if len(self._packages_with[raw["name"]]) > 1:
            words.insert(0, repr(raw["package_name"]))
        if raw.get("version") is not None:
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
            )
            for check in self._manifest.guarding[model.unique_id]
            if check.type == "seamgate.cardinality" and not check.missing_refs
        ]

    def _side(self, check: Check, side: str, columns: Columns) -> Side:
        given = check.arguments
        nodes = named_in(str(given.get(side)), [self._manifest.nodes[key] for key in check.reads])
        keys = given.get(f"{side}_keys") or given.get("keys") or given.get("column_name")
        names: list[str] = []
        with suppress(Unresolved, IndexError):
            names += columns(nodes[0])

        def sql(text: str) -> str:
            column = find_column(names, text.strip())
            return identifier(column).sql(self.dialect) if column else text

        parts, filters = (tuple(map(sql, _texts(v))) for v in (keys, given.get(f"{side}_where")))
        return Side(nodes[0] if nodes else "", parts, filters)

    def unique_keys(self) -> UniqueKeys:
        arguments = {
            "unique": "column_name",
            "dbt_utils.unique_combination_of_columns": "combination_of_columns",
        }
        keys: UniqueKeys = defaultdict(list)
        for check in self._manifest.checks.values():
            columns = _texts(check.arguments.get(arguments.get(check.type, "")))
            if columns and "where" not in check.config:
                keys[check.guards[0]].append(frozenset(c.strip('"').lower() for c in columns))
        return keys


def _texts(value: object) -> tuple[str, ...]:
    return tuple(map(str, value if isinstance(value, list) else [value])) if value else ()


def _from_item(raw: Raw) -> str:
    return str(raw["relation_name"] or f"(\n{raw.get('compiled_code')}\n) as ephemeral")
