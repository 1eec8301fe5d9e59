from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Literal, Unpack

from seamgate.api.options import ProjectOptions, listed
from seamgate.commands.suggest import checking, survey, writing
from seamgate.commands.suggest.compiling import compile_project
from seamgate.commands.suggest.declarations import HOST, Declarer, render_yaml
from seamgate.commands.suggest.outcomes import JoinOutcome, JoinStatus, Survey, UniqueKey
from seamgate.commands.suggest.project import Project
from seamgate.errors import ConfigError
from seamgate.progress import OnStep, unwatched
from seamgate.project.settings import Settings, load_project
from seamgate.results.suggest import (
    SuggestResult,
    SurveyedJoin,
    UnguardedTable,
    UnreadModel,
    UnwrittenFile,
)


def suggest(
    *,
    select: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    write: bool = False,
    severity: Literal["warn", "error"] = "warn",
    check: bool = False,
    on_step: OnStep = unwatched,
    **project: Unpack[ProjectOptions],
) -> SuggestResult:
    """Find undeclared joins, measure them, and give or write their YAML.

    It only reads the warehouse. With `check` it measures nothing, and `exit_code` is 1 while a join
    is undeclared.
    """
    if check and write:
        raise ConfigError("--check changes nothing, so it cannot go with --write.")
    if severity.lower() not in ("warn", "error"):
        raise ConfigError(f"--severity is {severity!r}. It must be warn or error.")
    settings = Settings.resolve(**project)
    compiled = compile_project(settings, listed(select), listed(exclude), on_step)
    found = (checking.check if check else survey.suggest)(settings, compiled, on_step)

    host = compiled.source_file(HOST)
    folder = next(iter(load_project(settings).model_paths), "models")
    declarer = Declarer(compiled.call, severity.lower(), host or f"{folder}/{HOST}.yml", bool(host))
    additions = declarer.additions(found.surveys, found.keys)
    files = writing.write(settings.project_dir, additions) if write else {}
    left = tuple(UnwrittenFile(file, reason) for file, reason in files.items() if reason)

    joins = tuple(_join(s, outcome, declarer) for s in found.surveys for outcome in s.outcomes)
    counted = Counter(join.status for join in joins)
    statuses = [s.value for s in JoinStatus if check or s is not JoinStatus.UNDECLARED]
    # SQL that could not be read may have any join.
    is_open = counted[JoinStatus.UNDECLARED] or any(
        s.unread and compiled.is_sql(s.model.unique_id) for s in found.surveys
    )
    return SuggestResult(
        {"found": len(joins), **{status: counted[status] for status in statuses}},
        joins,
        tuple(
            UnreadModel(s.model.unique_id, s.unread, s.model.title)
            for s in found.surveys
            if s.unread
        ),
        () if select else _notices(compiled),
        render_yaml([addition for addition in additions if files.get(addition.file, True)]),
        tuple(_table(key, declarer) for key in found.keys),
        tuple(file for file, reason in files.items() if not reason),
        left,
        exit_code=1 if left or (check and is_open) else 0,
    )


def _notices(compiled: Project) -> tuple[str, ...]:
    return tuple(
        f"Not read: {count} models of the package {name}. Add --select package:{name} for those."
        for name, count in sorted(compiled.unread_packages().items())
        if name != "seamgate"
    )


def _join(found: Survey, outcome: JoinOutcome, declarer: Declarer) -> SurveyedJoin:
    trial, model = outcome.measured.trial, found.model
    return SurveyedJoin(
        model=model.unique_id,
        yaml_file=declarer.host_file if model.package else model.yaml_file,
        join=outcome.join.label,
        status=outcome.status.value,
        reason=outcome.reason,
        fan_out=outcome.fan_out,
        counts=tuple(asdict(counts) for counts in outcome.measured.counts),
        trial={"rows_in": trial[0], "rows_out": trial[1]} if trial else None,
        error=outcome.measured.error,
        notes=tuple(note for seam in outcome.seams for note in seam.notes),
        data_tests=tuple(declarer.seam(seam, model) for seam in outcome.seams),
        _title=model.title,
    )


def _table(key: UniqueKey, declarer: Declarer) -> UnguardedTable:
    return UnguardedTable(
        table=key.table.unique_id,
        yaml_file=declarer.host_file if key.table.package else key.table.yaml_file,
        reader=key.reader,
        keys=key.keys,
        data_test=declarer.unique(key) if key.keys else None,
        reason=key.reason,
        _title=key.table.title,
    )
