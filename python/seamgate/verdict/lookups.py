"""Rows that were joined to their parent before it had their keys.

A lookup such as `relationships` passes once the keys have come. What the join left empty stays so.
"""

from collections.abc import Iterator

from seamgate.graph import Check
from seamgate.verdict.builds import PASSING
from seamgate.verdict.facts import Result
from seamgate.verdict.holds import Hold
from seamgate.verdict.results import Results, Saw, inputs_read
from seamgate.verdict.timeline import Timeline, Version


class Lookups:
    def __init__(self, timeline: Timeline, results: Results) -> None:
        self._results = results
        self._failed = [
            (check, timeline.manifest.descendants(check.guards[0]))
            for check in timeline.manifest.checks.values()
            if check.kind.is_lookup and check.is_required
            if any(result.status == "fail" for result in timeline.results(check.id))
        ]

    def holds(self, version: Version) -> Iterator[Hold]:
        """On the first table that was built from both sides, which may be the check's own."""
        for check, below in self._failed:
            if version.node.id in below and not version.is_live and has_joined(check, version):
                parts = (part for read in version.inputs for part in read.parts())
                is_first = not any(has_joined(check, part) for part in parts if not part.is_live)
                if is_first and (failed := self._failure(check, version)):
                    yield self._results.failure_hold(check, failed, is_proof=True, is_lasting=True)

    def _failure(self, check: Check, version: Version) -> Result | None:
        """The first answer on the parent as it was joined, or since, if a pass has hidden it."""
        results, tested = self._results, version.newest_read(check.guards[0])
        later = results.counting(check, tested) if tested else None
        if not (tested and later and later.status in PASSING):
            return None
        has_passed = False
        for result in results.on_build(check, tested):
            if result.status == "error" or not (saw := results.saw(check, tested, result)):
                continue
            results.consulted.add(result.run_id)
            if result.started_at >= version.since or all(
                results.saw_input(check, read, result) for read in _parents(check, version)
            ):
                # After a pass, a failure on still more rows is about those.
                is_about = saw == Saw.THESE_ROWS or not has_passed
                return result if result.status == "fail" and is_about else None
            has_passed |= result.status in PASSING
        return None


def has_joined(check: Check, version: Version) -> bool:
    """Whether both the rows that a lookup tests and their parent went into this version."""
    return bool(_parents(check, version) and version.newest_read(check.guards[0]))


def _parents(check: Check, version: Version) -> list[Version]:
    return [read for read in inputs_read(check, version) if read.node.id != check.guards[0]]
