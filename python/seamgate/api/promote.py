from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack

from seamgate.api.options import PathText, ProjectOptions
from seamgate.api.promoting import audience_of, finish, told_if_stopped
from seamgate.commands import promote as command
from seamgate.progress import OnStep, unwatched
from seamgate.results import PromoteResult


def promote(
    *,
    dry_run: bool = False,
    adopt: bool = False,
    from_ledger: bool = False,
    summary: PathText | None = None,
    notify: str | Sequence[str] = (),
    notify_always: bool = False,
    no_values: bool = False,
    on_step: OnStep = unwatched,
    **project: Unpack[ProjectOptions],
) -> PromoteResult:
    """Judge the last dbt run: publish what passed, hold and quarantine the rest."""
    audience = audience_of(summary, notify, notify_always, no_values)
    audience = replace(audience, urls=()) if dry_run else audience
    with told_if_stopped(audience, "promote", project) as settings:
        promotion = command.promote(
            settings, adopt=adopt, dry_run=dry_run, from_ledger=from_ledger, on_step=on_step
        )
    return finish(promotion, promotion.exit_code, audience)
