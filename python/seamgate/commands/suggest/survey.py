"""Read each model, measure its joins, and choose their declarations."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from seamgate.commands.suggest.choosing import choose
from seamgate.commands.suggest.compiling import compile_project
from seamgate.commands.suggest.declarations import Call
from seamgate.commands.suggest.declared import match_declared
from seamgate.commands.suggest.finding import find_joins
from seamgate.commands.suggest.joins import Join, Unresolved
from seamgate.commands.suggest.measuring import measure
from seamgate.commands.suggest.naming import name_seams
from seamgate.commands.suggest.outcomes import Survey
from seamgate.commands.suggest.project import Project
from seamgate.engines import open_engine
from seamgate.engines.base import Engine
from seamgate.engines.driver import QueryResult
from seamgate.errors import ConfigError, StatementError
from seamgate.progress import OnStep
from seamgate.project.settings import Settings


@dataclass(frozen=True)
class Suggestions:
    surveys: list[Survey]
    notices: list[str]
    call: Call


class Reader:
    """Asks the warehouse each question once. One that it rejects stops only the join that asked."""

    def __init__(self, engine: Engine, project: Project) -> None:
        self._engine = engine
        self._project = project
        self._answers: dict[str, QueryResult] = {}

    def _ask(self, sql: str) -> QueryResult:
        if sql not in self._answers:
            try:
                self._answers[sql] = self._engine.driver.query(sql)
            except StatementError as error:
                self._engine.driver.query("select 1")  # A lost connection stops the whole command.
                raise Unresolved(str(error)[:300]) from error
        return self._answers[sql]

    def row(self, sql: str) -> Sequence[Any]:
        return self._ask(sql).rows[0]

    def columns(self, node: str) -> list[str]:
        try:
            return self._ask(f"select * from {self._project.relations[node]} limit 0").columns
        except Unresolved as reason:
            title = self._project.title(node)
            raise Unresolved(f"{title} cannot be read; is it built? {reason}") from reason

    def count(self, node: str) -> int | None:
        with suppress(Unresolved):
            return int(self.row(f"select count(*) from {self._project.relations[node]}")[0])
        return None


def suggest(
    settings: Settings, select: Sequence[str], exclude: Sequence[str], on_step: OnStep
) -> Suggestions:
    project = compile_project(settings, select, exclude, on_step)
    surveys = [Survey(model) for model in project.models()]
    if select and not surveys:
        raise ConfigError(f"--select {' '.join(select)} matches no model. Try it with `dbt ls`.")
    with open_engine(settings) as engine:
        reader = Reader(engine, project)
        found = []
        for done, survey in enumerate(surveys):
            on_step(f"Reading {survey.model.title}", done, len(surveys))
            try:
                found.append((survey, find_joins(project.sql(survey.model), reader.columns)))
            except Unresolved as reason:
                survey.unread = str(reason)
        _measure_and_choose(found, project, reader, on_step)
    name_seams(surveys, project.names)
    notices = [
        f"Not read: {count} models of the package {name}. Add --select package:{name} for those."
        for name, count in sorted(project.unread_packages().items())
        if not select and name != "seamgate"
    ]
    return Suggestions(surveys, notices, project.call)


def _measure_and_choose(
    found: list[tuple[Survey, list[Join]]], project: Project, reader: Reader, on_step: OnStep
) -> None:
    done, total = 0, sum(len(joins) for _, joins in found)
    unique_keys = project.unique_keys()
    for survey, joins in found:
        model, measured = survey.model, []
        for join in joins:
            on_step(f"Measuring {model.title}: {join.label}", done, total)
            measured.append((join, measure(join, project.relations, project.dialect, reader.row)))
            done += 1
        declared = match_declared(joins, project.declared(model, reader.columns), project.dialect)
        survey.outcomes = choose(model, measured, declared, unique_keys, reader.count)
