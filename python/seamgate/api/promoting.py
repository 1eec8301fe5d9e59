"""What `promote` and `run` share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from seamgate.api.options import PathText, ProjectOptions, is_set, listed, shows_values, variable
from seamgate.notify.audience import Audience
from seamgate.plan.promotion import Promotion
from seamgate.project.settings import Settings
from seamgate.render.promotion import causes
from seamgate.results import ModelHold, NamedHold, PromotedModel, PromoteResult, RetestedCheck


def audience_of(
    summary: PathText | None, notify: str | Sequence[str], always: bool, no_values: bool
) -> Audience:
    return Audience(
        None if summary is None else Path(summary),
        tuple(dict.fromkeys(listed(notify) or variable("SEAMGATE_NOTIFY").split())),
        always or is_set("SEAMGATE_NOTIFY_ALWAYS"),
        values=shows_values(no_values),
    )


@contextmanager
def told_if_stopped(
    audience: Audience, command: str, project: ProjectOptions
) -> Iterator[Settings]:
    """If the audience cannot be told, the error has notes that say so."""
    folder, target = Path(project.get("project_dir") or "."), project.get("target")
    try:
        settings = Settings.resolve(**project)
        folder, target = settings.project_dir, settings.target
        yield settings
    except Exception as error:
        where = folder.resolve().name + (f" on {target}" if target else "")
        for warning in audience.tell_stop(command, where, error):
            error.add_note(warning)
        raise


def finish(promotion: Promotion, exit_code: int, audience: Audience) -> PromoteResult:
    models = tuple(
        PromotedModel(
            model.name,
            model.unique_id,
            model.outcome.value,
            model.owner,
            tuple(model.warnings),
            tuple(map(ModelHold.of, model.holds)),
            tuple(
                NamedHold(**vars(ModelHold.of(h)), model=h.model) for h in causes(promotion, model)
            ),
            model.is_touched,
            model.served.row_count if model.served else None,
            tuple(model.column_changes),
            tuple(model.exposures),
        )
        for model in promotion.models
    )
    return PromoteResult(
        None if promotion.is_dry_run else promotion.release,
        promotion.is_dry_run,
        models,
        tuple(RetestedCheck(r.check.id, r.check.label, r.why) for r in promotion.retests),
        promotion,
        exit_code=exit_code,
        problems=(*promotion.notices, *audience.tell_promotion(promotion, exit_code)),
    )
