from collections.abc import Sequence
from typing import Unpack

from seamgate.api.options import ProjectOptions, listed, shows_values, within
from seamgate.commands.diff import comparing
from seamgate.commands.diff.sides import find_side
from seamgate.commands.narrowing import manifest_if_any, reading
from seamgate.commands.present import find_model
from seamgate.project.settings import Settings
from seamgate.results import DiffResult


def diff(
    model: str,
    *,
    from_: int | str = "served",
    to: int | str = "candidate",
    keys: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    samples: int = 5,
    no_values: bool = False,
    **project: Unpack[ProjectOptions],
) -> DiffResult:
    """How a model's candidate differs from what is served, or one release from another."""
    within("--samples", samples, 0, 100)
    samples = samples if shows_values(no_values) else 0
    settings = Settings.resolve(**project)
    with reading(settings) as ledger:
        found = find_model(model, ledger.verdicts(), manifest_if_any(settings))
        sides = [find_side(ledger, *found, "--from", from_), find_side(ledger, *found, "--to", to)]
        return comparing.diff(ledger.engine, found, sides, listed(keys), listed(exclude), samples)
