"""Shorthand for a manifest. A node's unique id is its name, and a check's is `test.shop.<name>`."""

from dataclasses import replace

from seamgate.graph import Check, Manifest, Node, Policy
from seamgate.relation import Relation


def node(name, materialized, *parents, publish=False, group=None, allow_empty=False):
    policy = Policy("published" if publish or group else None, group, allow_empty)
    relation = Relation("db", "raw" if materialized == "source" else "build", name)
    return Node(
        name, name, materialized, relation, parents, policy=policy, sql="select * from behind"
    )


def source(name, max_age=None):
    return replace(node(name, "source"), policy=Policy(max_age=max_age))


def table(name, *parents, **policy):
    return node(name, "table", *parents, **policy)


def view(name, *parents, **policy):
    return node(name, "view", *parents, **policy)


def ephemeral(name, *parents):
    return node(name, "ephemeral", *parents)


def incremental(name, *parents, **policy):
    return node(name, "incremental", *parents, **policy)


def check(name, on, *others, type="generic", outputs=(), identity=None, **fields):
    """A test declared `on` one node, which may read others."""
    config = {key: fields.pop(key) for key in ("severity", "where", "error_if") if key in fields}
    return Check(
        id=f"test.shop.{name}",
        name=name,
        type=type,
        guards=tuple(dict.fromkeys((on, *outputs))),
        reads=tuple(dict.fromkeys((on, *others, *outputs))),
        identity=identity or name,
        fingerprint=str(config or ""),
        whole_fingerprint=str({key: config[key] for key in config if key != "where"} or "")
        + ("" if "where" in config else " whole"),
        config=config,
        outputs=tuple(outputs),
        **fields,
    )


def manifest(*parts):
    """Of nodes, parents first, and checks."""
    nodes = {part.id: part for part in parts if isinstance(part, Node)}
    checks = {part.id: part for part in parts if isinstance(part, Check)}
    return Manifest("shop", "", nodes, checks)
