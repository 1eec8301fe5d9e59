from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Unpack

from seamgate.api.options import ProjectOptions, listed
from seamgate.commands.suggest import survey
from seamgate.commands.suggest.declarations import Call, declaration, render_yaml
from seamgate.commands.suggest.outcomes import JoinOutcome, JoinStatus, Survey
from seamgate.progress import OnStep, unwatched
from seamgate.project.settings import Settings
from seamgate.results import (
    SuggestResult,
    SurveyedJoin,
    UnreadModel,
)


def suggest(
    *,
    select: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    on_step: OnStep = unwatched,
    **project: Unpack[ProjectOptions],
) -> SuggestResult:
    """Find undeclared joins, measure them, and give their YAML. It only reads the warehouse."""
    found = survey.suggest(Settings.resolve(**project), listed(select), listed(exclude), on_step)
    joins = tuple(_join(s, outcome, found.call) for s in found.surveys for outcome in s.outcomes)
    counted = Counter(join.status for join in joins)
    return SuggestResult(
        {"found": len(joins), **{status.value: counted[status.value] for status in JoinStatus}},
        joins,
        tuple(
            UnreadModel(s.model.unique_id, s.unread, s.model.title)
            for s in found.surveys
            if s.unread
        ),
        tuple(found.notices),
        render_yaml(found.surveys, found.call),
    )


def _join(found: Survey, outcome: JoinOutcome, call: Call) -> SurveyedJoin:
    trial = outcome.measured.trial
    return SurveyedJoin(
        model=found.model.unique_id,
        yaml_file=found.model.yaml_file,
        join=outcome.join.label,
        status=outcome.status.value,
        reason=outcome.reason,
        fan_out=outcome.fan_out,
        counts=tuple(asdict(counts) for counts in outcome.measured.counts),
        trial={"rows_in": trial[0], "rows_out": trial[1]} if trial else None,
        error=outcome.measured.error,
        notes=tuple(note for seam in outcome.seams for note in seam.notes),
        data_tests=tuple(declaration(seam, call) for seam in outcome.seams),
        _title=found.model.title,
    )
