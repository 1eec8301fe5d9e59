"""All that the rest of seamgate may ask about a type of test."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from seamgate.checks.finding import OFFENDING_ROWS, Equation, Finding, Measurement, Row
from seamgate.checks.plots import Plot

Arguments = Mapping[str, Any]


class Coverage(Enum):
    """Which of its model's rows a test looks at. A `where` config narrows any of these."""

    ALL = auto()
    WINDOW = auto()
    """Those from `compared_from` to `compared_until`, in its totals."""
    SOME = auto()
    """Those that a filter lets through, or rows that were made up for the test."""
    INPUTS = auto()
    """None: only the rows that the model is built from."""


@dataclass(frozen=True)
class Tightening:
    """A stricter declaration, for one that can stop next to nothing."""

    advice: str
    fits: Callable[[Row], bool]
    """Whether a result with these totals would have passed under it."""


def _offending_rows(arguments: Arguments, totals: Row) -> list[float]:
    return [] if (rows := totals.get(OFFENDING_ROWS)) is None else [int(rows)]


@dataclass(frozen=True)
class CheckType:
    """The defaults fit a generic test of which nothing is known."""

    name: str
    """As declared: `seamgate.cardinality`, `unique`. Or `singular`, `unit`."""
    is_generic: bool = True
    """Whether it is declared under `data_tests`."""

    coverage: Callable[[Arguments], Coverage] = lambda _: Coverage.ALL
    spoils_rows: Callable[[Arguments, Row], bool] = lambda *_: False
    """Whether a failure with these totals, or with none, left rows in its model that these
    arguments reject, and that a later pass does not look at."""
    is_loss: Callable[[Arguments, Arguments, Row], bool] = lambda *_: False
    """Whether a failure may be a loss that new rows would hide. From its arguments then and now,
    and its totals. The first and the last may not be on record."""
    has_restored: Callable[[Arguments, Row], bool] = lambda *_: False
    """Whether a pass with these totals shows that what was lost is back."""
    is_incomplete: Callable[[Row], bool] = lambda _: False
    """Whether a pass with these totals may have left out what had failed."""
    filter_argument: str = ""
    """Of one of seamgate's: that which may choose rows by the day, whatever `coverage` says."""
    is_rowwise: bool = False
    """If it passes on some rows, it would pass on any part of them."""
    judges_inputs: bool = True
    """Whether it has to see its other relations as they went into the model, and not just now."""
    is_lookup: bool = False
    """A failure is of rows with no match. A model that has joined them to nothing stays wrong."""
    skips_stale_output: bool = False
    """It leaves the model out in a run that rebuilds only an input."""
    reads_served: bool = False
    """It reads its model's stable view, so a result counts only until that view moves."""
    limits_loss: Callable[[Arguments], bool] = lambda _: False
    """Whether it says how much of its model may go in one release."""
    outputs: Callable[[Arguments], Sequence[str]] = lambda _: ()
    """The relations, as declared, that it guards too, and that are published together."""
    whole_outputs: Callable[[Arguments], Sequence[str]] = lambda _: ()
    """Those of them whose rows it all looks at, whatever `coverage` says."""
    input_argument: str = ""
    """That which names what the outputs are made from. It is one of them only if published."""
    has_telling_reads: bool = True
    """Whether the other relations that it reads tell it from another test of its type."""

    rows_column: str | None = None
    """If a failure is a value: the column of its evidence that has the rows with that value."""
    extent: Callable[[Arguments, Row], Sequence[float]] = _offending_rows
    """From its totals: how far the failures go in each way, where one can be of any size."""

    describe: Callable[[Measurement], Finding] | None = None
    """For a test that stores totals."""
    advice: Callable[[Sequence[str]], str] = lambda _: ""
    """For one that does not, from the columns of its evidence."""
    fitting_config: Callable[[int, Sequence[Row]], Mapping[str, Any]] = lambda *_: {}
    """And from its failures and evidence. A failure may stand for any number of rows."""
    plots: Callable[[Sequence[Row]], list[Plot]] = lambda _: []
    """From its totals in each run."""
    equation: Callable[[Row], Equation] | None = None

    caveat: Callable[[Row], str | None] = lambda _: None
    """What to warn of in a pass with these totals."""

    only_plausibility: bool = False
    """It is meant to stay a warning."""
    tightening: Callable[[Arguments], Tightening | None] = lambda _: None

    @property
    def is_seamgate(self) -> bool:
        """Whether it stores totals, for passing results too."""
        return self.describe is not None
