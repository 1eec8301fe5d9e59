"""What reading a model's SQL tells about its joins."""

from dataclasses import dataclass, field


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
    """One side of a join, in terms of the dbt node that its rows come from."""

    node: str
    keys: tuple[str, ...]
    filters: tuple[str, ...] = ()
    flow: Flow = Flow()
    # The same side in terms of each ephemeral model on the way, which a user may have declared.
    also: tuple["Side", ...] = ()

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
    # A condition that is neither a key nor a filter on one side, such as a range.
    residual: str | None = None
    # Why a side cannot repeat a key, whatever the data.
    left_unique: str | None = None
    right_unique: str | None = None
    # What happens to the joined rows before they are the model's.
    onward: Flow = Flow()
    unresolved: str | None = None
    # A query for the rows going in and coming out, from the model's own SQL.
    trial: str | None = None

    @property
    def unique_by_construction(self) -> str | None:
        """Why it cannot repeat a row of the side that drives it."""
        return self.left_unique if self.kind == "right" else self.right_unique

    @property
    def direct(self) -> bool:
        """Whether the sides are exactly what is joined, so that counting their keys says it all."""
        sides = [*self.lefts, self.right]
        plain = all(side is not None and side.flow.unchanged for side in sides)
        return plain and len(self.lefts) == 1 and not self.residual
