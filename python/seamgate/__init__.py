"""Publish the dbt models that passed their checks; quarantine the rest.

Each command is a function here. It is imported when first used, so `import seamgate` is quick.
"""

import importlib
from typing import TYPE_CHECKING

from seamgate.errors import ConfigError, NoUsableRun, SeamgateError, WarehouseError

if TYPE_CHECKING:
    from seamgate.api.compare_rules import compare_rules
    from seamgate.api.diff import diff
    from seamgate.api.doctor import doctor
    from seamgate.api.explain import explain
    from seamgate.api.history import history
    from seamgate.api.override import override
    from seamgate.api.probe import probe
    from seamgate.api.promote import promote
    from seamgate.api.purge import purge
    from seamgate.api.report import report
    from seamgate.api.reset_candidate import reset_candidate
    from seamgate.api.review import review
    from seamgate.api.rollback import rollback
    from seamgate.api.run import run
    from seamgate.api.state import state
    from seamgate.api.status import status
    from seamgate.api.suggest import suggest
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'seamgate' has no attribute {name!r}")
        return getattr(importlib.import_module(f"seamgate.api.{name}"), name)


__all__ = [
    "ConfigError",
    "NoUsableRun",
    "SeamgateError",
    "WarehouseError",
    "compare_rules",
    "diff",
    "doctor",
    "explain",
    "history",
    "override",
    "probe",
    "promote",
    "purge",
    "report",
    "reset_candidate",
    "review",
    "rollback",
    "run",
    "state",
    "status",
    "suggest",
]
