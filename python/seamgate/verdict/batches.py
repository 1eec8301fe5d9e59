"""The stretches of event time that a microbatch model builds, or lacks."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from seamgate.verdict.builds import RESET, Build
from seamgate.verdict.facts import Batch, Taint


def gaps_after(build: Build) -> Iterator[Taint]:
    """What a build did not make, and what dbt has skipped since. No later night goes back to it."""
    what = "what a reset took out" if build.status == RESET else "a batch that failed"
    for batch in build.result.details.failed_batches:
        yield Taint(f"it lacks {what}", batch=batch)
    for skipped in build.skipped.values():
        yield Taint("it lacks what dbt skipped", batch=skipped.result.details.failed_batches[0])


def left_of(gap: Taint, build: Build) -> Iterator[Taint]:
    """The parts that a build has not filled."""
    start, end = gap.batch or ("", "")
    for first, last in [*joined(build.result.details.batches), (end, end)]:
        if start < min(first, end):
            yield replace(gap, batch=(start, min(first, end)))
        start = max(start, last)


def in_words(gap: Taint, taints: Iterable[Taint]) -> str:
    (start, end), *_ = joined(t.batch for t in taints if t.batch and t.message == gap.message)
    return f"{gap.message}, which --event-time-start '{start}' --event-time-end '{end}' builds"


def joined(batches: Iterable[Batch]) -> list[Batch]:
    """Only those that touch: to build the days between them again could empty those."""
    spans: list[Batch] = []
    for start, end in sorted(batches):
        if spans and spans[-1][1] >= start:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans
