"""What seamgate knows about each type of test. Pure: it reads arguments and stored results."""

from seamgate.checks import (
    cardinality,
    dbt_tests,
    drift,
    reconciliation,
    rule_failures,
    source_count,
    volume_band,
)
from seamgate.checks.interface import CheckType

_OURS = (cardinality, drift, reconciliation, rule_failures, source_count, volume_band)
_TYPES = {kind.name: kind for kind in (*(module.TYPE for module in _OURS), *dbt_tests.TYPES)}


def check_type(name: str) -> CheckType:
    """Any other test gates too, with the interface's defaults."""
    return _TYPES.get(name) or CheckType(name)
