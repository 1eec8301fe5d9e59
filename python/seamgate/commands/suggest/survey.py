"""Read each model, measure its joins, and choose their declarations."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from seamgate.commands.suggest.choosing import choose
from seamgate.commands.suggest.declared import match_declared
from seamgate.commands.suggest.finding import ModelSql, find_joins
from seamgate.commands.suggest.joins import CTE, Join, Unresolved
from seamgate.commands.suggest.keys import find_key
from seamgate.commands.suggest.measuring import measure
from seamgate.commands.suggest.naming import name_seams
from seamgate.commands.suggest.outcomes import Survey, UniqueKey
from seamgate.commands.suggest.project import Project
from seamgate.commands.suggest.repeats import unguarded_tables
from seamgate.engines import open_engine
from seamgate.engines.base import Engine
from seamgate.engines.driver import QueryResult
from seamgate.errors import StatementError
from seamgate.progress import OnStep
from seamgate.project.settings import Settings


@dataclass(frozen=True)
class Suggestions:
    surveys: list[Survey]
    keys: list[UniqueKey] = field(default_factory=list)


class Reader:
    """Asks the warehouse each question once. One that it rejects stops only the join that asked."""

    def __init__(self, engine: Engine, project: Project) -> None:
        self._engine = engine
        self._project = project
        self._answers: dict[str, QueryResult] = {}

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except StatementError as error:
            self._engine.driver.query("select 1")  # A lost connection stops the whole command.
            raise Unresolved(str(error)[:300]) from error

    def _ask(self, sql: str) -> QueryResult:
        if sql not in self._answers:
            with self._asking():
                self._answers[sql] = self._engine.driver.query(sql)
        return self._answers[sql]

    def types(self, terms: Sequence[tuple[str, str]]) -> Sequence[str]:
        with self._asking():
            return self._engine.types_of(terms)

    def row(self, sql: str) -> Sequence[Any]:
        return self._ask(sql).rows[0]

    def columns(self, node: str) -> list[str]:
        try:
            return self._ask(f"select * from {self._project.relations[node]} limit 0").columns
        except Unresolved as reason:
            title = self._project.title(node)
            raise Unresolved(f"{title} cannot be read; is it built? {reason}") from reason

    def count(self, relation: str) -> int | None:
        with suppress(Unresolved):
            return int(self.row(f"select count(*) from {relation}")[0])
        return None


def suggest(settings: Settings, project: Project, on_step: OnStep) -> Suggestions:
    surveys = [Survey(model) for model in project.models()]
    with open_engine(settings) as engine:
        reader = Reader(engine, project)
        found = []
        for done, survey in enumerate(surveys):
            on_step(f"Reading {survey.model.title}", done, len(surveys))
            try:
                sql = project.sql(survey.model)
                found.append((survey, sql, find_joins(sql, reader.columns)))
            except Unresolved as reason:
                survey.unread = str(reason)
        _measure_and_choose(found, project, reader, on_step)
        keys = _keys(surveys, {sql.node: sql for _, sql, _ in found}, project, reader, on_step)
    name_seams(surveys, project.names, keys)
    return Suggestions(surveys, keys)


def _measure_and_choose(
    found: list[tuple[Survey, ModelSql, list[Join]]],
    project: Project,
    reader: Reader,
    on_step: OnStep,
) -> None:
    done, total = 0, sum(len(joins) for *_, joins in found)
    unique_keys = project.unique_keys()
    for survey, sql, joins in found:

        def relation(node: str, sql: ModelSql = sql) -> str:
            return sql.cte_rows(node) if node.startswith(CTE) else project.relations[node]

        model, measured = survey.model, []
        for join in joins:
            on_step(f"Measuring {model.title}: {join.label}", done, total)
            measured.append((join, measure(join, relation, project.dialect, reader)))
            done += 1
        declared = match_declared(joins, project.declared(model, reader.columns), project.dialect)
        survey.outcomes = choose(
            model, measured, declared, unique_keys, lambda node: reader.count(relation(node))
        )


def _keys(
    surveys: list[Survey],
    sql: dict[str, ModelSql],
    project: Project,
    reader: Reader,
    on_step: OnStep,
) -> list[UniqueKey]:
    tested = project.unique_keys()
    tables = unguarded_tables(surveys, sql, tested.__contains__, project.is_published)
    keys = [UniqueKey(project.model(node), tables[node]) for node in sorted(tables)]
    for done, key in enumerate(keys):
        on_step(f"Finding the key of {key.table.title}", done, len(keys))
        node = key.table.unique_id
        try:
            columns = reader.columns(node)
            find_key(key, columns, project.relations[node], project.dialect, reader.row)
        except Unresolved as reason:
            key.reason = str(reason)
    return keys
