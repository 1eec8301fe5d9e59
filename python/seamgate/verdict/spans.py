"""Stretches of event time, as a microbatch model builds them."""

from collections.abc import Iterable, Iterator

from seamgate.verdict.facts import Batch


def joined(batches: Iterable[Batch]) -> list[Batch]:
    """Only those that touch: to build the days between them again could empty those."""
    spans: list[Batch] = []
    for start, end in sorted(batches):
        if spans and spans[-1][1] >= start:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def without(span: Batch, batches: Iterable[Batch]) -> Iterator[Batch]:
    start, end = span
    for first, last in [*joined(b for b in batches if b[0] < b[1]), (end, end)]:
        if start < min(first, end):
            yield start, min(first, end)
        start = max(start, last)
