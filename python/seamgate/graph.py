"""The project as the manifest describes it: nodes, their checks, and what is published."""

import difflib
import re
from collections.abc import Collection, Container, Mapping
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from typing import Any

from seamgate.checks import check_type
from seamgate.checks.interface import CheckType, Coverage
from seamgate.contract import Contract
from seamgate.errors import ConfigError
from seamgate.relation import Relation

# dbt's materializations, and three that an engine or a config makes of them: see `built_as`.
STORED_OR_LIVE = "live materialized_view"
BUILT_ONCE = "table built once"
FOLDER = "external folder"

INLINE = ("ephemeral", "table_function")
"""Those that are neither a table nor a view."""
LIVE = ("view", *INLINE)
"""Those that read their parents anew at each query."""
_STORED = ("table", "seed", "source", "external", "materialized_view", "dynamic_table")
REPLACING = (*LIVE, *_STORED, STORED_OR_LIVE)
"""Any other may keep rows from one build to the next, as `incremental` and `snapshot` do."""
UNREFRESHED = ("snapshot", FOLDER, BUILT_ONCE)
"""Those that keep them under `--full-refresh` too."""
_ANY_READS = " (...)"
_INCIDENTAL = re.compile(r'["`]|\.v\d[\d.]*(?=[,)])')


def _plain(identity: str) -> str:
    """Less what does not make it another check: case, quotes, and the versions that it reads."""
    return _INCIDENTAL.sub("", identity).lower()


def whole_where(declared: str | None) -> str | None:
    """It keeps every row. It is never the declared one, so the journal tells the two runs apart."""
    return None if declared else "1 = 1"


def name_in(check_id: str) -> str:
    """A generic test's id ends in a digest, and a unit test's has its model before its name."""
    kind, _, *words = check_id.split(".")
    return words[-1] if kind == "unit_test" else words[0]


@dataclass(frozen=True, slots=True)
class Policy:
    """A model's `seamgate_*` meta."""

    schema: str | None = None
    """Where it is published. None if it is not."""
    group: str | None = None
    allow_empty: bool = False
    owner: str | None = None
    max_age: timedelta | None = None
    grain: str | None = None


@dataclass(frozen=True, slots=True)
class Node:
    """A model, seed, snapshot or source."""

    id: str
    name: str
    """As dbt selects it: `orders`, `orders.v2`; for a source, `shop.orders`."""
    materialized: str
    """dbt's word, or `source`."""
    relation: Relation
    parents: tuple[str, ...] = ()
    fingerprint: str = ""
    policy: Policy = Policy()
    contract: Contract | None = None
    grants: Mapping[str, list[str]] = field(default_factory=dict)
    layout: str = ""
    """A digest of its config and descriptions, which decide what a copy keeps beside the rows."""
    sql: str | None = None
    """Of an ephemeral model, if dbt compiled it."""
    file: str | None = None
    """Its file's name, if dbt would take its own for a folder's or a package's too."""
    begin: str | None = None
    """Of a microbatch model: the time from which dbt builds a new table."""
    location: str = field(default="", repr=False)
    """Of a source, as SQL. On DuckDB it may be a file or a URL, with a credential."""

    @property
    def is_microbatch(self) -> bool:
        return self.begin is not None

    @property
    def selector(self) -> str:
        """What selects it in dbt, and nothing else."""
        if self.is_source:
            return f"source:{self.name}"
        return f"file:{self.file}" if self.file else self.name

    @property
    def is_published(self) -> bool:
        return self.policy.schema is not None

    @property
    def is_source(self) -> bool:
        return self.materialized == "source"

    @property
    def keeps_rows(self) -> bool:
        return self.materialized not in REPLACING


@dataclass(frozen=True, slots=True)
class Check:
    """Any dbt test."""

    id: str
    name: str
    type: str
    """`seamgate.cardinality`, `unique`, `singular`, `unit`."""
    guards: tuple[str, ...]
    """The nodes that it can hold. The one it is declared on comes first."""
    reads: tuple[str, ...]
    identity: str
    """What stays the same when its arguments or config change."""
    fingerprint: str = ""
    whole_fingerprint: str = ""
    """That which it has under `whole_where`."""
    synonyms: Mapping[str, str] = field(default_factory=dict)
    """What another version of dbt journals for each of those."""
    has_steady_where: bool = False
    """Whether its `where` says which rows it is about, and is no window on the newest ones."""
    may_be_window: bool = False
    """Whether its own SQL, arguments or macros may be such a window."""
    macros: tuple[str, ...] = ()
    """The ids of those that it calls itself."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    config: Mapping[str, Any] = field(default_factory=dict)
    """Those of severity, where, warn_if and error_if that are set."""
    is_named: bool = False
    outputs: tuple[str, ...] = ()
    """A reconciliation's outputs, which are published together."""
    whole_outputs: tuple[str, ...] = ()
    """The nodes that it reads with no filter."""
    valid_for: timedelta | None = None
    missing_refs: tuple[str, ...] = ()
    """Mistyped refs, over which dbt disabled it."""
    stored_in: Relation | None = None
    limit: int | None = None
    """dbt's: the most rows that it counts."""
    may_store: bool = True
    """False if the user turned `store_failures` off."""
    fail_calc: str | None = None

    def __post_init__(self) -> None:
        # dbt lets only a package describe its own models, so such a check stands somewhere else.
        if self.outputs and "for_model" in self.arguments:
            object.__setattr__(self, "guards", self.outputs)
            object.__setattr__(self, "outputs", ())

    @property
    def kind(self) -> CheckType:
        return check_type(self.type)

    @property
    def whole(self) -> "Check":
        """The same test, as `promote` runs it to see the rows of earlier builds."""
        config = {key: value for key, value in self.config.items() if key != "where"}
        return replace(self, fingerprint=self.whole_fingerprint, config=config)

    @property
    def is_astray(self) -> bool:
        """dbt resolves the `ref` of a package's own test in the root project first."""
        return not self.missing_refs and self.guards[0] not in self.reads

    @property
    def is_unit(self) -> bool:
        return self.type == "unit"

    @property
    def is_required(self) -> bool:
        """Whether a build needs a result of it."""
        return self.config.get("severity") != "warn" and not self.is_unit

    @property
    def is_seamgate(self) -> bool:
        return self.kind.is_seamgate

    @property
    def label(self) -> str:
        """Short, for people: dbt's generated names run to hundreds of characters."""
        return self.name if self.is_named else self.identity

    @property
    def subject(self) -> str:
        """What a hold knows it by. A mistyped ref leaves open what it reads."""
        if self.missing_refs and not self.is_named:
            return self.identity.partition(" (")[0] + _ANY_READS
        return self.identity

    def is_like(self, subject: str) -> bool:
        """Whether it is the same test on the same column, whatever else the two read."""
        return _plain(subject.partition(" (")[0]) == _plain(self.identity.partition(" (")[0])

    def is_known_as(self, subject: str) -> bool:
        if not self.kind.has_telling_reads or subject.endswith(_ANY_READS):
            return self.is_like(subject)
        return _plain(subject) == _plain(self.identity)

    def coverage(self, node_id: str) -> Coverage:
        return Coverage.ALL if node_id in self.whole_outputs else self.kind.coverage(self.arguments)


@dataclass(frozen=True)
class Manifest:
    project: str
    invocation_id: str
    nodes: Mapping[str, Node]
    """Parents before children."""
    checks: Mapping[str, Check]
    has_journal: bool = True
    """Whether the package, and so its hooks, is installed."""
    unguarding: frozenset[str] = frozenset()
    """The tests that read no model or source, and so can hold none."""
    orphans: tuple[str, ...] = ()
    """The refs that lead nowhere, and have tests declared on them."""
    disabled: frozenset[str] = frozenset()
    has_other_end_hooks: bool = False

    @cached_property
    def published(self) -> list[Node]:
        return [node for node in self.nodes.values() if node.is_published]

    @cached_property
    def order(self) -> Mapping[str, int]:
        return {node_id: place for place, node_id in enumerate(self.nodes)}

    @cached_property
    def built_at(self) -> Mapping[str, str]:
        """By a relation's key: the id of the node that dbt builds there."""
        nodes = sorted(self.nodes.values(), key=lambda node: node.materialized != "ephemeral")
        return {node.relation.key: node.id for node in nodes if not node.is_source}

    @cached_property
    def gated(self) -> set[str]:
        """The nodes whose holds can keep something from being published."""
        return self.ancestors(*(node.id for node in self.published))

    @cached_property
    def guarding(self) -> Mapping[str, list[Check]]:
        """The checks of each node."""
        checks: dict[str, list[Check]] = {node_id: [] for node_id in self.nodes}
        for check in self.checks.values():
            for node_id in check.guards:
                checks[node_id].append(check)
        return checks

    def ancestors(self, *node_ids: str, through: Container[str] | None = None) -> set[str]:
        """The nodes, and all that they are built from; or only by way of some materializations."""
        found, waiting = set(node_ids), list(node_ids)
        while waiting:
            node = self.nodes[waiting.pop()]
            if through is None or node.materialized in through:
                waiting += set(node.parents) - found
                found.update(node.parents)
        return found

    def descendants(self, *node_ids: str) -> set[str]:
        """The nodes, and all that is built from them."""
        found = set(node_ids)
        for node in self.nodes.values():
            found.update([node.id] if found.intersection(node.parents) else ())
        return found

    def most_downstream(self, node_ids: Collection[str]) -> list[str]:
        """Those that none of the others is built from."""
        parents = (parent for key in node_ids for parent in self.nodes[key].parents)
        upstream = self.ancestors(*parents) if len(node_ids) > 1 else ()
        return [key for key in node_ids if key not in upstream]

    def find(self, name: str) -> Node:
        return self.nodes[find_name(name, {n.id: n.name for n in self.nodes.values()})]


def find_name(typed: str, names: Mapping[str, str]) -> str:
    """The unique id that a user means, from a map of unique ids to names."""
    bare = typed.strip().strip("\"'`").removeprefix("source:").removesuffix(".sql")
    loose = bare.lower()
    for found in (
        [key for key, name in names.items() if bare in (key, name)],
        [key for key, name in names.items() if loose in (key.lower(), name.lower())],
        [
            key
            for key, name in names.items()
            if loose in (name.lower().replace(".", "_"), re.sub(r"\.v\w+$", "", name.lower()))
        ],
    ):
        if len(found) == 1:
            return found[0]
        if found:
            raise ConfigError(f"{typed} could be any of: {', '.join(found)}. Name one of them.")
    close = difflib.get_close_matches(bare.lower(), names.values(), 3)
    hint = f" Did you mean {' or '.join(close)}?" if close else ""
    raise ConfigError(f"No model is named {typed}.{hint}")
