"""Find a release among all that one name has served, oldest first.

An adopted table is release 0 whenever it was adopted, so the numbers are not in order.
"""

from collections.abc import Sequence
from itertools import takewhile

from seamgate.ledger.rows import ReleaseRow


def served_in(past: Sequence[ReleaseRow], release: int) -> ReleaseRow | None:
    until = (row for row in past if row.release <= release)
    return max(until, key=lambda row: (row.release, row.change_id), default=None)


def served_before(past: Sequence[ReleaseRow], release: int) -> ReleaseRow | None:
    before = list(takewhile(lambda row: row.release < release, past))
    return before[-1] if before else None
