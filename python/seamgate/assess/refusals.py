"""Projects that cannot be published as they are configured. All is checked before any change."""

from seamgate.errors import ConfigError
from seamgate.graph import Manifest, Node
from seamgate.ledger.reader import Ledger
from seamgate.ledger.views import VIEWS
from seamgate.verdict.timeline import LIVE

PUBLISHABLE = ("table", "view", "incremental", "snapshot", "seed")


def check_project(manifest: Manifest) -> None:
    if not manifest.has_journal:
        raise ConfigError(
            f"The project {manifest.project} does not have the dbt package seamgate. Add it to "
            "packages.yml, then run `dbt deps` and `dbt build`."
        )
    if not manifest.published:
        raise ConfigError(
            f"No model of {manifest.project} is published. Give one the meta "
            "`seamgate_publish: true`, and run `dbt build`."
        )
    tested = _tested_live(manifest)
    for node in manifest.published:
        if node.materialized not in PUBLISHABLE:
            raise ConfigError(
                f"{node.name} is materialized as {node.materialized}, which cannot be published. "
                f"Use one of {', '.join(PUBLISHABLE)}, or set `seamgate_publish: false` on it."
            )
        if node.id in tested:
            source, on = tested[node.id]
            tests = "its tests" if on is node else f"the tests of {on.name}"
            raise ConfigError(
                f"{node.name} is a view that reads the source {source.name} through views alone, "
                f"so what {tests} saw is not what would be frozen. Materialize it as a table."
            )


def _tested_live(manifest: Manifest) -> dict[str, tuple[Node, Node]]:
    """For each node that shows a source as it is now: that source, and a tested node on the way."""
    sources: dict[str, Node] = {}
    tested: dict[str, tuple[Node, Node]] = {}
    for node in manifest.nodes.values():
        parents = node.parents if node.materialized in LIVE else ()
        reached = (sources[key] for key in parents if key in sources)
        if source := node if node.is_source else next(reached, None):
            sources[node.id] = source
            if any(check.is_required for check in manifest.guarding[node.id]):
                tested[node.id] = (source, node)
            elif behind := next((tested[key] for key in parents if key in tested), None):
                tested[node.id] = behind
    return tested


def check_addresses(manifest: Manifest, ledger: Ledger) -> None:
    built = [node.relation for node in manifest.nodes.values() if not node.is_source]
    built += [check.stored_in for check in manifest.checks.values() if check.stored_in]
    here = ledger.database.lower()
    dbts = {r.schema.lower() for r in built if r.database.lower() in (here, "")}
    ours = {s.lower() for s in (ledger.schema, ledger.releases_schema, ledger.quarantine_schema)}
    if shared := sorted(dbts & (ours - {ledger.schema.lower()})):
        raise ConfigError(f"dbt builds in {shared[0]}, which is seamgate's. Build elsewhere.")
    taken: dict[tuple[str, str], Node] = {}
    for node in manifest.published:
        schema, name = str(node.policy.schema).lower(), node.relation.name.lower()
        if schema in dbts | ours:
            whose = "dbt builds in" if schema in dbts else "seamgate keeps its own tables in"
            raise ConfigError(
                f"{node.name} would be published to {node.policy.schema}, a schema that {whose}. "
                "Give `seamgate_publish` another, or build in another."
            )
        if name in VIEWS:
            raise ConfigError(f"{node.name} cannot be published as {name}, a view of seamgate's.")
        if (other := taken.setdefault((schema, name), node)) is not node:
            raise ConfigError(
                f"{other.id} and {node.id} would both be published as {schema}.{name}. "
                "Give one another alias or schema."
            )
