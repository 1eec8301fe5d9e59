from typing import Unpack

from seamgate.api.options import ProjectOptions
from seamgate.commands import status as command
from seamgate.commands.narrowing import reading
from seamgate.project.settings import Settings
from seamgate.results import ModelHold, ServedModel, StatusResult


def status(**project: Unpack[ProjectOptions]) -> StatusResult:
    """What is served, how old it is, and what is held."""
    settings = Settings.resolve(**project)
    with reading(settings, every_tenant=True) as ledger:
        found = command.status(ledger)
    models = tuple(map(served_model, found.models))
    return StatusResult(found.target, models, exit_code=found.exit_code, _flags=settings.flags)


def served_model(model: command.ModelStatus) -> ServedModel:
    verdict, served = model.verdict, model.served
    return ServedModel(
        name=verdict.model,
        unique_id=verdict.unique_id,
        view=f"{served.view_schema}.{served.view_name}" if served else None,
        release=served.release if served else None,
        rows=served.row_count if served else None,
        built_at=served.built_at if served else None,
        published_at=served.recorded_at if served else None,
        age_seconds=None if model.age is None else int(model.age.total_seconds()),
        max_age_seconds=verdict.max_age_seconds,
        stale=model.is_stale,
        held=model.is_held,
        retired=model.is_retired,
        owner=verdict.owner,
        grain=verdict.grain,
        warnings=tuple(verdict.warnings),
        holds=tuple(map(ModelHold.of, model.holds)),
        _served=served,
        _chain_length=len(model.chain),
        _is_gone=model.is_gone,
    )
