"""Read the manifest's tests: what each guards, what it reads, and what it is known by."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from seamgate.checks import check_type
from seamgate.checks.interface import CheckType
from seamgate.graph import Check, Manifest, Node, whole_where
from seamgate.project.artifacts.addresses import address
from seamgate.project.artifacts.filters import is_steady, may_be_window
from seamgate.project.artifacts.fingerprints import check_fingerprints
from seamgate.project.artifacts.meta import Meta
from seamgate.project.artifacts.refs import named_in
from seamgate.relation import Relation

Raw = Mapping[str, Any]
_DEFAULTS = {"severity": "error", "where": None, "warn_if": "!= 0", "error_if": "!= 0"}


class CheckReader:
    def __init__(self, document: Raw, nodes: Mapping[str, Node]) -> None:
        self._document = document
        self._nodes = nodes
        self._disabled = [raw for raws in (document["disabled"] or {}).values() for raw in raws]
        self.orphans: set[str] = set()
        """After `read`: the unknown refs of the disabled tests that can hold no model."""

    def read(self) -> dict[str, Check]:
        tests = (r for r in self._document["nodes"].values() if r["resource_type"] == "test")
        checks = [self._data_test(raw, raw["config"]["enabled"]) for raw in tests]
        # A test that dbt 2.0 gave up on is among the disabled, with its config still enabled.
        given_up = (r for r in self._disabled if r["resource_type"] == "test")
        checks += [self._data_test(raw, False) for raw in given_up if raw["config"]["enabled"]]
        checks += [self._unit_test(raw) for raw in self._document["unit_tests"].values()]
        return {check.id: check for check in sorted(filter(None, checks), key=lambda c: c.id)}

    def _unit_test(self, raw: Raw) -> Check | None:
        tested = tuple(key for key in raw["depends_on"]["nodes"][:1] if key in self._nodes)
        if not tested:
            return None
        identity = f"{self._nodes[tested[0]].name}.{raw['name']}"
        return Check(raw["unique_id"], raw["name"], "unit", tested, tested, identity, is_named=True)

    def _data_test(self, raw: Raw, is_enabled: bool) -> Check | None:
        config = raw["config"]
        reads = {key for key in raw["depends_on"]["nodes"] if key in self._nodes}
        missing: tuple[str, ...] = ()
        if not is_enabled:
            # dbt gives up on a test at its first unknown ref, so find the others by name.
            calls = _calls(raw)
            known = {call: named_in(call, self._nodes.values()) for call in calls}
            missing = tuple(c for c in calls if not known[c] and not self._is_disabled(c))
            if not missing:
                return None
            for call in calls:
                reads.update(known[call] or named_in(call, self._nodes.values(), any_case=True))
        read = [self._nodes[key] for key in sorted(reads)]
        generic = raw.get("test_metadata")
        arguments = dict(generic["kwargs"]) if generic else {}
        if generic:
            kind = ".".join(filter(None, (generic.get("namespace"), generic["name"])))
            on = str(arguments.pop("model", ""))
            attached = raw.get("attached_node")
            home = [attached] if attached else named_in(on, read, any_case=not is_enabled)
        else:
            kind, home = "singular", self._graph.most_downstream(sorted(reads))
        outputs = self._outputs(check_type(kind), arguments, read)
        guards = tuple(key for key in dict.fromkeys(home + outputs) if key in self._nodes)
        if not guards:
            self.orphans.update(missing)
            return None
        is_named = not generic or not _is_generated(raw, self._nodes[guards[0]])
        fingerprint, *others = check_fingerprints(raw)
        whole, *other_wholes = check_fingerprints(raw, where=whole_where(config.get("where")))
        return Check(
            id=raw["unique_id"],
            name=raw["name"],
            type=kind,
            guards=guards,
            reads=tuple(node.id for node in read),
            identity=raw["name"] if is_named else self._identity(raw, kind, guards[0], read),
            fingerprint=fingerprint,
            whole_fingerprint=whole,
            synonyms=dict.fromkeys(others, fingerprint) | dict.fromkeys(other_wholes, whole),
            has_steady_where=is_steady(config.get("where"), self._config_of(guards[0])),
            may_be_window=self._may_be_window(raw, kind, arguments),
            macros=tuple(raw["depends_on"].get("macros") or ()),
            arguments=arguments,
            config=_config(config),
            is_named=is_named,
            outputs=tuple(outputs),
            whole_outputs=(*named_in(" ".join(check_type(kind).whole_outputs(arguments)), read),),
            valid_for=Meta(raw).duration("seamgate_valid_for"),
            missing_refs=missing,
            stored_in=_stored_in(raw),
            limit=config.get("limit"),
            may_store=config.get("store_failures") is not False,
            fail_calc=config.get("fail_calc"),
        )

    def _outputs(self, kind: CheckType, arguments: Raw, read: list[Node]) -> list[str]:
        """What is wrong with the outputs is no fault of the input, though a state is part of it."""
        given = named_in(str(arguments.get(kind.input_argument)), read)
        outputs = named_in(" ".join(kind.outputs(arguments)), read)
        return [key for key in outputs if key not in given or self._nodes[key].is_published]

    def _may_be_window(self, raw: Raw, kind: str, arguments: Raw) -> bool:
        if check_type(kind).is_seamgate:
            return may_be_window(str(arguments.get(check_type(kind).filter_argument)))
        called = raw["depends_on"].get("macros") or ()
        code = str(arguments) if raw.get("test_metadata") else raw["raw_code"]
        return may_be_window(code) or not self._windowing.isdisjoint(called)

    def _config_of(self, node_id: str) -> Raw:
        return dict(self._document["nodes"].get(node_id, {}).get("config", {}))

    def _identity(self, raw: Raw, kind: str, home: str, read: list[Node]) -> str:
        column = raw.get("column_name") or raw["test_metadata"]["kwargs"].get("column_name")
        subject = self._nodes[home].name + (f".{column}" if column else "")
        others = ", ".join(node.name for node in read if node.id != home)
        return f"{kind} on {subject}" + (f" ({others})" if others else "")

    @cached_property
    def _graph(self) -> Manifest:
        return Manifest("", "", self._nodes, {})

    @cached_property
    def _windowing(self) -> set[str]:
        """The project's own macros that may add a window, themselves or through another."""
        prefix = f"macro.{self._document['metadata']['project_name']}."
        own = {key: m for key, m in self._document["macros"].items() if key.startswith(prefix)}
        found: set[str] = set()
        new = {key for key, macro in own.items() if may_be_window(macro["macro_sql"])}
        while new:
            found |= new
            new = {k for k in own.keys() - found if new & set(own[k]["depends_on"]["macros"])}
        return found

    def _is_disabled(self, call: str) -> bool:
        name = call.split("'")[-2]
        return any(raw["name"] == name for raw in self._disabled)


def _calls(raw: Raw) -> list[str]:
    """The test's refs and sources, written as calls."""
    refs = [
        f"ref('{ref['name']}'" + (f", v={ref['version']})" if ref.get("version") else ")")
        for ref in raw["refs"]
    ]
    return list(dict.fromkeys(refs + [f"source('{s}', '{table}')" for s, table in raw["sources"]]))


def _is_generated(raw: Raw, home: Node) -> bool:
    """dbt names a test `<package>_[source_]<type>_<model>_<arguments>` unless the user did."""
    generic = raw["test_metadata"]
    words = (generic.get("namespace"), "source" if home.is_source else None, generic["name"])
    prefix = "_".join(filter(None, (*words, home.name.replace(".", "_"))))
    return bool(raw["name"].lower().startswith(f"{prefix}_".lower()))


def _config(config: Raw) -> dict[str, Any]:
    given = {key: config.get(key) for key in _DEFAULTS}
    given["severity"] = (given["severity"] or "error").lower()
    return {key: value for key, value in given.items() if value and value != _DEFAULTS[key]}


def _stored_in(raw: Raw) -> Relation | None:
    config = raw["config"]
    how = config.get("store_failures_as") or ("table" if config.get("store_failures") else None)
    if how not in ("table", "view"):
        return None
    return address(raw)
