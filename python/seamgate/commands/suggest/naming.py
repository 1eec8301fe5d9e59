"""Give each new seam a name, which is its identity in the ledger and its evidence table's name."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from itertools import count

from seamgate.commands.suggest.outcomes import Seam, Survey, UniqueKey

# PostgreSQL cuts names at 63 bytes, and dbt adds suffixes such as __dbt_backup.
MAX_LENGTH = 50


def name_seams(
    surveys: list[Survey], existing: Iterable[str], keys: Iterable[UniqueKey] = ()
) -> None:
    """A join written twice in one model is declared once: both get the same seam."""
    taken = {name.lower() for name in existing}
    for survey in surveys:
        known: dict[tuple[object, ...], Seam] = {}
        for outcome in survey.outcomes:
            outcome.seams = [known.setdefault(_meaning(seam), seam) for seam in outcome.seams]
            for seam in outcome.seams:
                if not seam.name:
                    seam.name = _free(f"{survey.model.title}_joins_{outcome.join.alias}", taken)
                    taken.add(seam.name)
    for key in keys:
        key.name = _free(f"{key.table.title}_has_no_repeats", taken)
        taken.add(key.name)


def _meaning(seam: Seam) -> tuple[object, ...]:
    sides = [(side.node, side.keys, side.filters) for side in (seam.left, seam.right)]
    return (*sides, seam.join, seam.null_safe, seam.condition)


def _free(wanted: str, taken: set[str]) -> str:
    letters = unicodedata.normalize("NFKD", wanted).encode("ascii", "ignore").decode()
    stem = re.sub(r"\W+", "_", letters).lower()
    names = (_shortened(stem if n == 1 else f"{stem}_{n}") for n in count(1))
    return next(name for name in names if name not in taken)


def _shortened(name: str) -> str:
    if len(name) <= MAX_LENGTH:
        return name
    digest = hashlib.sha256(name.encode()).hexdigest()[:4]
    return f"{name[: MAX_LENGTH - 5].rstrip('_')}_{digest}"
