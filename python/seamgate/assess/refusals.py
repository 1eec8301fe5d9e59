"""Projects that cannot be published as they are configured. All is checked before any change."""

from seamgate.errors import ConfigError
from seamgate.graph import BUILT_ONCE, Manifest, Node
from seamgate.ledger.reader import Ledger
from seamgate.ledger.views import VIEWS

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
    for node in manifest.published:
        if node.materialized not in (*PUBLISHABLE, BUILT_ONCE):
            raise ConfigError(
                f"{node.name} is materialized as {node.materialized}, which cannot be published. "
                f"Use one of {', '.join(PUBLISHABLE)}, or set `seamgate_publish: false` on it."
            )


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
