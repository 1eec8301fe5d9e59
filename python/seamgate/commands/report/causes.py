"""What is held, gathered by cause: one failure can hold a hundred models, and is told once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from seamgate.commands.describe import described, measurements_of
from seamgate.commands.status import ModelStatus
from seamgate.ledger.chain import Link
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import HoldRow
from seamgate.results import MeasuredCheck

MOST_CAUSES = 25
MOST_HOLDS = 10


@dataclass
class FaultyBuild:
    """One build of one node, with what is wrong with it."""

    holds: list[HoldRow] = field(default_factory=list)
    paths: dict[str, list[HoldRow]] = field(default_factory=dict)
    """For each published model that it holds, the holds from this build down to that model."""
    models: list[ModelStatus] = field(default_factory=list)
    """Those models, nearest first."""
    shown: list[tuple[HoldRow, MeasuredCheck | None]] = field(default_factory=list)
    """The first of its holds, each with what its check measured."""

    @property
    def name(self) -> str:
        return self.holds[0].model


def causes(ledger: Ledger, models: Sequence[ModelStatus]) -> list[FaultyBuild]:
    """Failed checks first, then those that hold the most. Only the first have `shown`."""
    found: dict[tuple[str, str], FaultyBuild] = {}
    # Each model's verdict may be from another promotion, which recorded the same holds again.
    seen = set()
    for model in models:
        for path in _paths(model.chain):
            root = path[0]
            build = (root.unique_id, root.invocation_id)
            cause = found.setdefault(build, FaultyBuild())
            if (key := (*build, root.reason, root.subject, root.check_id)) not in seen:
                seen.add(key)
                cause.holds.append(root)
            if cause.paths.setdefault(model.verdict.unique_id, path) is path:
                cause.models.append(model)
    for cause in found.values():
        cause.holds.sort(key=lambda hold: hold.reason != "check_failed")
        cause.models.sort(key=lambda model: len(cause.paths[model.verdict.unique_id]))
    ranked = sorted(
        found.values(), key=lambda c: (c.holds[0].reason != "check_failed", -len(c.models), c.name)
    )
    told = ranked[:MOST_CAUSES]
    measured = measurements_of(ledger, [h for cause in told for h in cause.holds[:MOST_HOLDS]])
    for cause in told:
        for hold in cause.holds[:MOST_HOLDS]:
            row = measured.get(hold.result_key)
            cause.shown.append((hold, described(ledger, row) if row else None))
    return ranked


def _paths(chain: Sequence[Link]) -> Iterator[list[HoldRow]]:
    """From each root cause to the model. A chain whose root has been accepted ends short of it."""
    has_root = any(link.is_root for link in chain)
    trail: list[HoldRow] = []
    for link in chain:
        trail[link.depth :] = [link.hold]
        if link.is_root if has_root else link is chain[-1]:
            yield trail[::-1]
