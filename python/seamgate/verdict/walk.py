"""Visit a graph without recursion: a chain of models or of builds may be thousands long."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def needs_first(root: T, needs: Callable[[T], Iterable[T]], done: Container[T]) -> Iterator[T]:
    """`root` and all that it needs, each after what it needs. What is `done` is not entered."""
    if root in done:
        return
    seen, path = {root}, [(root, iter(needs(root)))]
    while path:
        for item in path[-1][1]:
            if item not in seen and item not in done:
                seen.add(item)
                path.append((item, iter(needs(item))))
                break
        else:
            yield path.pop()[0]
