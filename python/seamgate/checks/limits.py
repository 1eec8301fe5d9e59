"""A declared limit on a difference, which is a number or a share."""

import re
from decimal import Decimal
from typing import NamedTuple


class Limit(NamedTuple):
    size: Decimal
    is_share: bool
    """If so, the size is in percent."""


def read_limit(declared: object) -> Limit | None:
    """None if it is absent, or if Jinja gives it, whose value only dbt knows."""
    found = re.fullmatch(r"\s*(\d*\.?\d+(?:e-?\d+)?)\s*(%?)\s*", str(declared))
    return Limit(Decimal(found[1]), bool(found[2])) if found else None


def as_declared(number: Decimal) -> int | float:
    return int(number) if number == int(number) else float(number)
