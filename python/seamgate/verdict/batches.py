"""The stretches of event time that a microbatch model builds, or lacks."""

from collections.abc import Iterable, Iterator

from seamgate.verdict.builds import RESET, Build
from seamgate.verdict.facts import Batch, Taint


def gaps_after(build: Build) -> Iterator[Taint]:
    """What a build did not make, and what dbt has skipped since. No later night goes back to it."""
    what = "what a reset took out" if build.status == RESET else "a batch that failed"
    skipped = tuple(b for one in build.skipped.values() for b in one.result.details.failed_batches)
    gaps = {what: build.result.details.failed_batches, "what dbt skipped": skipped}
    for words, batches in gaps.items():
        for first, last in joined(batches):
            window = f"--event-time-start '{first}' --event-time-end '{last}'"
            message = f"it lacks {words}, which {window} builds"
            yield from (Taint(message, batch=b) for b in batches if first <= b[0] <= last)


def joined(batches: Iterable[Batch]) -> list[Batch]:
    """Only those that touch: to build the days between them again could empty those."""
    spans: list[Batch] = []
    for start, end in sorted(batches):
        if spans and spans[-1][1] >= start:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def is_among(batch: Batch, built: Iterable[Batch]) -> bool:
    return any(first <= batch[0] and batch[1] <= last for first, last in joined(built))
