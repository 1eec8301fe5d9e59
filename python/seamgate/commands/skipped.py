"""The dbt commands that build what dbt skipped over a failure that is now accepted."""

from collections.abc import Collection, Sequence

from seamgate.graph import Manifest, Node
from seamgate.ledger.rows import HoldRow
from seamgate.verdict.timeline import LIVE


def catch_up(
    manifest: Manifest, holds: Sequence[HoldRow], accepted: Collection[str]
) -> list[list[str]]:
    """dbt's arguments, for none, one or two runs. `accepted` has the overridden nodes."""
    latest = [hold for hold in holds if hold.is_latest and hold.override_id is None]
    skipped = {hold.unique_id for hold in latest if hold.build_status == "skipped"}
    failing = {h.unique_id for h in latest if h.reason in ("check_failed", "build_failed")}
    blocked = {h.unique_id for h in latest if h.reason == "check_failed"} | (failing - skipped)
    blocked -= set(accepted)
    reached, freed = set(accepted), []
    for node in manifest.nodes.values():
        if node.id in blocked or blocked.intersection(node.parents):
            blocked.add(node.id)
        elif reached.intersection(node.parents):
            reached.add(node.id)
            freed += [node] if node.id in skipped else []
    if not freed:
        return []
    # A source's result counts only with or after the run that reads it. One that is known to
    # fail goes last, or dbt would skip the same models again.
    sources = _tested_sources(manifest, freed)
    along = [f"source:{node.name}" for node in sources if node.id not in accepted]
    after = [f"source:{node.name}" for node in sources if node.id in accepted]
    build = ["build", "--select", *(node.name for node in freed), *along]
    return [build, ["test", "--select", *after]] if after else [build]


def _tested_sources(manifest: Manifest, readers: Sequence[Node]) -> list[Node]:
    waiting = [key for node in readers for key in node.parents]
    found: dict[str, Node] = {}
    for key in waiting:
        if key not in found:
            found[key] = node = manifest.nodes[key]
            waiting += node.parents if node.materialized in LIVE else ()
    return [node for node in found.values() if node.is_source and manifest.guarding[node.id]]
