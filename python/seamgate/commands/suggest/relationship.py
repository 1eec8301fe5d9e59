"""The relationship that fits today's rows and is the most likely to last."""

from seamgate.commands.suggest.joins import Side
from seamgate.commands.suggest.measuring import KeyCounts

# For each node, the sets of columns that one of the project's tests holds unique.
UniqueKeys = dict[str, list[frozenset[str]]]


def tested_unique(side: Side, unique_keys: UniqueKeys) -> bool:
    return any(
        key <= {part.strip('"').lower() for part in form.keys}
        for form in (side, *side.also)
        for key in unique_keys.get(form.node, [])
    )


def choose_relationship(kind: str, counts: KeyCounts, left_tested: bool, right_tested: bool) -> str:
    """That the driving side is unique today is no promise: the first customer with two orders would
    break it. So it is claimed only where a test promises it, or where nothing else can be claimed.
    """
    left_unique, right_unique = counts.most_left <= 1, counts.most_right <= 1
    if left_unique and right_unique and left_tested and right_tested:
        return "one_to_one"
    if kind == "right" and counts.most_left_matched <= 1:
        return "one_to_many"
    if right_unique or (counts.most_right_matched <= 1 and not (left_unique and left_tested)):
        return "many_to_one"
    return "one_to_many" if left_unique else "many_to_many"


def is_overlap(counts: KeyCounts) -> bool:
    """Whether ranges that meet a left row twice look like a fault, and not like an expansion."""
    matched = counts.left_rows - counts.unmatched_left_rows
    is_rare = 2 * counts.repeated_right_keys <= matched
    return counts.most_right_matched == 2 or (counts.most_right_matched > 2 and is_rare)
