"""`suggest --check`: the joins that are neither declared nor unique by construction."""

from contextlib import suppress

from seamgate.commands.suggest.choosing import without_data
from seamgate.commands.suggest.declared import match_declared
from seamgate.commands.suggest.finding import find_joins
from seamgate.commands.suggest.joins import Unresolved
from seamgate.commands.suggest.measuring import JoinMeasures
from seamgate.commands.suggest.outcomes import JoinOutcome, JoinStatus, Model, Survey
from seamgate.commands.suggest.project import Project
from seamgate.commands.suggest.query import Columns, named_columns
from seamgate.commands.suggest.survey import Reader, Suggestions
from seamgate.engines import open_engine
from seamgate.errors import SeamgateError
from seamgate.progress import OnStep
from seamgate.project.settings import Settings


def check(settings: Settings, project: Project, on_step: OnStep) -> Suggestions:
    """The warehouse is asked only for columns, and only where the SQL alone leaves a join open."""
    models, surveys = project.models(), []
    for done, model in enumerate(models):
        on_step(f"Reading {model.title}", done, len(models))
        surveys.append(_survey(model, project, None))
    doubted = [n for n, survey in enumerate(surveys) if _open_joins(survey)]
    if doubted:
        with suppress(SeamgateError), open_engine(settings) as engine:
            reader = Reader(engine, project)
            for n in doubted:
                again = _survey(models[n], project, reader.columns)
                surveys[n] = min(surveys[n], again, key=_open_joins)
    return Suggestions(surveys)


def _open_joins(survey: Survey) -> int:
    return sum(outcome.status is JoinStatus.UNDECLARED for outcome in survey.outcomes)


def _survey(model: Model, project: Project, columns: Columns | None) -> Survey:
    try:
        sql = project.sql(model)
        # Any table may have any column that the SQL names, and has others too.
        names = [*named_columns(sql.compiled, sql.dialect), "seamgate_other_columns"]
        joins = find_joins(sql, columns or (lambda _: names))
    except Unresolved as reason:
        return Survey(model, unread=str(reason))
    checks = project.declared(model, columns or (lambda _: names))
    declared = match_declared(joins, checks, project.dialect)
    outcomes = []
    for join in joins:
        status = without_data(join, declared.get(join.number))
        outcomes.append(
            JoinOutcome(join, JoinMeasures(), *(status or (JoinStatus.UNDECLARED, None)))
        )
    return Survey(model, outcomes)
