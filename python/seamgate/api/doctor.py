from collections.abc import Sequence
from typing import Unpack

from seamgate.api.options import ProjectOptions, listed
from seamgate.commands.doctor.examining import examine
from seamgate.progress import OnStep, unwatched
from seamgate.project.settings import Settings
from seamgate.results import DoctorResult


def doctor(
    *,
    role: str | Sequence[str] = (),
    on_step: OnStep = unwatched,
    **project: Unpack[ProjectOptions],
) -> DoctorResult:
    """Try all that seamgate relies on, in scratch schemas of the target's warehouse."""
    return examine(Settings.resolve(**project), listed(role), on_step)
