"""What dbt skipped over a failure that is now accepted."""

from collections.abc import Collection, Sequence

from seamgate.graph import Manifest
from seamgate.ledger.rows import HoldRow


def catch_up(manifest: Manifest, holds: Sequence[HoldRow], accepted: Collection[str]) -> list[str]:
    """Its selectors. `accepted` has the overridden nodes."""
    latest = [hold for hold in holds if hold.is_latest and hold.override_id is None]
    skipped = {hold.unique_id for hold in latest if hold.build_status == "skipped"}
    failing = {h.unique_id for h in latest if h.reason in ("check_failed", "build_failed")}
    blocked = {h.unique_id for h in latest if h.reason == "check_failed"} | (failing - skipped)
    blocked -= set(accepted)
    reached, freed = set(accepted), []
    for node in manifest.nodes.values():
        parents = () if node.is_source else node.parents  # dbt skips nothing across a source.
        if node.id in blocked or blocked.intersection(parents):
            blocked.add(node.id)
        elif reached.intersection(parents):
            reached.add(node.id)
            freed += [node] if node.id in skipped else []
    return [node.selector for node in freed]
