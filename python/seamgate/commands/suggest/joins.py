"""What reading a model's SQL tells about its joins."""

import re
from dataclasses import dataclass, field

CTE = "cte:"
"""Before a CTE's name, where a node's id could stand."""
COMPUTED = "has a filter that Jinja computes"
OPERAND = "__seamgate_{}_{}"
_OPERAND = re.compile(OPERAND.format("([lr])", r"(\d+)"))


class Unresolved(Exception):
    """SQL that cannot be followed. The text says why, for the user."""


@dataclass(frozen=True)
class Flow:
    """What can happen to rows on their way through a query.

    `drops` and `grows` give the first reason why there can be fewer or more of them, and
    `moves` why they may be other rows by the time a check runs. `through` numbers the joins that
    they drive: whether those add rows depends on the data.
    """

    drops: str | None = None
    grows: str | None = None
    moves: str | None = None
    through: frozenset[int] = frozenset()

    def __add__(self, other: "Flow") -> "Flow":
        return Flow(
            self.drops or other.drops,
            self.grows or other.grows,
            self.moves or other.moves,
            self.through | other.through,
        )

    @property
    def unchanged(self) -> bool:
        return self == Flow()


@dataclass(frozen=True)
class Side:
    """One side of a join, in terms of the dbt node or the CTE that its rows come from."""

    node: str
    keys: tuple[str, ...]
    filters: tuple[str, ...] = ()
    flow: Flow = Flow()
    # The same side in terms of each CTE and ephemeral model on the way, or of what is behind it.
    also: tuple["Side", ...] = ()
    # What the join's condition reads of it, under the alias `l` or `r`.
    operands: tuple[str, ...] = ()

    @property
    def is_cte(self) -> bool:
        return self.node.startswith(CTE)

    @property
    def where(self) -> str | None:
        return " and ".join(self.filters) or None


@dataclass
class Join:
    """One join in a model. `lefts` has a side for each branch when the left is a union."""

    number: int
    kind: str
    alias: str
    label: str
    equi: bool = False
    lefts: list[Side] = field(default_factory=list)
    right: Side | None = None
    null_safe: bool = False
    # What is neither a key nor a filter on one side, such as a range, over the sides' operands.
    template: str | None = None
    # Whether that has a range of the right row's, as history rows do.
    has_right_range: bool = False
    reads_clock: bool = False
    # The names of the columns that its `on` and its select's `where` and `qualify` read.
    filtered: frozenset[str] = frozenset()
    # What pairs the rows, and cannot be declared.
    residual: str | None = None
    # Why the left side cannot be declared, where the right one stands in for it.
    no_left: str | None = None
    # It makes rows of each left row, and joins no relation.
    expands: bool = False
    # A cross join to rows that the SQL spells out.
    constant: bool = False
    # Why a side cannot repeat a key, whatever the data.
    left_unique: str | None = None
    right_unique: str | None = None
    # The top-level CTE that it stands in, if a check can name that.
    cte: str | None = None
    # What happens to the joined rows before they are its select's; and then, the model's.
    within: Flow = Flow()
    onward: Flow = Flow()
    unresolved: str | None = None
    # A query for the rows going in and coming out, from the model's own SQL.
    trial: str | None = None

    @property
    def unique_by_construction(self) -> str | None:
        """Why no data can make it repeat a row of the side that drives it."""
        if self.constant:
            return self.right_unique or "its right side is constant"
        return self.left_unique if self.kind == "right" else self.right_unique

    @property
    def direct(self) -> bool:
        """Whether the sides are exactly what is joined, so that counting their keys says it all."""
        sides = [*self.lefts, self.right]
        plain = all(side is not None and side.flow.unchanged for side in sides)
        return plain and len(self.lefts) == 1 and not (self.residual or self.no_left)

    def condition(self, left: Side, right: Side) -> str | None:
        operands = {"l": left.operands, "r": right.operands}
        return self.template and _OPERAND.sub(lambda m: operands[m[1]][int(m[2])], self.template)
