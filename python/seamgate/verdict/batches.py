"""The gaps of a microbatch model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from seamgate.verdict.builds import RESET, UNFINISHED, Build
from seamgate.verdict.facts import Taint
from seamgate.verdict.spans import joined, without


def gaps_after(build: Build) -> Iterator[Taint]:
    """What a build did not make, and what dbt has skipped since. No later night goes back to it."""
    ways = {RESET: "what a reset took out", UNFINISHED: "what a stopped run was to build"}
    what = ways.get(build.status, "a batch that failed")
    for batch in build.result.details.failed_batches:
        yield Taint(f"it lacks {what}", batch=batch)
    for skipped in build.skipped.values():
        for batch in skipped.result.details.failed_batches:
            yield Taint("it lacks what dbt skipped", batch=batch)


def left_of(gap: Taint, build: Build) -> Iterator[Taint]:
    """The parts that a build has not filled."""
    parts = without(gap.batch or ("", ""), build.result.details.batches)
    return (replace(gap, batch=part) for part in parts)


def in_words(gap: Taint, taints: Iterable[Taint]) -> str:
    (start, end), *_ = joined(t.batch for t in taints if t.batch and t.message == gap.message)
    return f"{gap.message}, which --event-time-start '{start}' --event-time-end '{end}' builds"
