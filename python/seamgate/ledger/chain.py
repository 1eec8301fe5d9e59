"""Follow a model's holds up to their root causes."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from seamgate.ledger.rows import HoldRow


class Link(NamedTuple):
    depth: int
    hold: HoldRow

    @property
    def is_root(self) -> bool:
        is_passed_on = self.hold.reason in ("upstream_held", "group_held", "source_stale")
        return not (is_passed_on and self.hold.upstream_id)


def chain(holds: Iterable[HoldRow], unique_id: str) -> list[Link]:
    """The open holds of the model's newest build, each followed by those behind it."""
    of_build: dict[tuple[str, str | None], list[HoldRow]] = defaultdict(list)
    waiting = []
    # dbt skips tests after a failure, so a missing result is seldom the place to start.
    for hold in sorted(holds, key=lambda hold: hold.reason == "not_tested"):
        if hold.override_id is None:
            of_build[hold.unique_id, hold.invocation_id].append(hold)
            waiting += [Link(0, hold)] if hold.unique_id == unique_id and hold.is_latest else []
    seen = {(link.hold.unique_id, link.hold.invocation_id) for link in waiting}
    links = []
    waiting.reverse()
    while waiting:
        links.append(link := waiting.pop())
        behind = (link.hold.upstream_id or "", link.hold.upstream_invocation_id or "")
        if behind not in seen:
            seen.add(behind)
            waiting += [Link(link.depth + 1, hold) for hold in reversed(of_build[behind])]
    return links


def root_holds(links: Iterable[Link]) -> list[HoldRow]:
    return [link.hold for link in links if link.is_root]
