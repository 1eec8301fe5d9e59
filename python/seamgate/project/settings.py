"""Where the dbt project is, and which of its targets a command works on. dbt reads its files."""

import json
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Any

from seamgate.errors import ConfigError, missing_dbt
from seamgate.project.in_process import borrowed, options_in_environment

OPTIONS = ("project_dir", "profiles_dir", "target_path", "profile", "target", "vars")
"""Those of dbt's that every command takes."""


@dataclass(frozen=True)
class Settings:
    project_dir: Path
    profiles_dir: Path
    target_path: Path
    profile: str | None = None
    target: str | None = None
    vars: str | None = None
    """dbt's `--vars`, as typed."""
    flags: str = ""
    """What a printed command has to end with, to reach the same project and target."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Added to the environment of each dbt process."""
    schema: str | None = None
    """Taken for the target's, by `doctor`."""

    @classmethod
    def resolve(
        cls,
        project_dir: str | PathLike[str] | None = None,
        profiles_dir: str | PathLike[str] | None = None,
        target_path: str | PathLike[str] | None = None,
        profile: str | None = None,
        target: str | None = None,
        vars: str | Mapping[str, Any] | None = None,
    ) -> "Settings":
        """Fill in what was not given, the way dbt does."""
        typed = zip(
            OPTIONS, (project_dir, profiles_dir, target_path, profile, target), strict=False
        )
        given: dict[str, Any] = options_in_environment(OPTIONS)
        given |= {name: value for name, value in typed if value is not None}
        here = Path.cwd()
        places = [Path(given["project_dir"])] if "project_dir" in given else [here, *here.parents]
        project = next((here / p for p in places if (p / "dbt_project.yml").is_file()), None)
        if project is None:
            raise ConfigError(
                f"There is no dbt_project.yml in {places[0]}. "
                "Run seamgate in a dbt project, or pass --project-dir."
            )
        folders = (here, Path.home() / ".dbt", project)
        profiles = next((p for p in folders if (p / "profiles.yml").is_file()), folders[1])
        settings = cls(
            project,
            here / given.get("profiles_dir", profiles),
            project / given.get("target_path", "target"),
            given.get("profile"),
            given.get("target"),
            vars if vars is None or isinstance(vars, str) else as_yaml(as_json(vars, str)),
            "".join(f" {shlex.quote(word)}" for word in _flags(given)),
        )
        if "target_path" in given or "target-path" not in unrendered(settings):
            return settings
        return replace(settings, target_path=project / load_project(settings).target_path)

    def dbt_flags(self) -> list[str]:
        return _flags(vars(self))


def as_yaml(values: object) -> str:
    """dbt reads YAML 1.1, which takes JSON's `1e-05` for text, and refuses its escaped emoji."""
    import yaml

    return yaml.safe_dump(values, default_flow_style=True, sort_keys=False, width=sys.maxsize)


def _iso(value: object) -> str:
    return value.isoformat() if isinstance(value, date) else str(value)


def as_json(values: object, spelled: Callable[[object], str] = _iso) -> Any:
    """As run_results.json has vars: with text for keys, for times, and for all that JSON lacks."""
    plain = dict(values) if isinstance(values, Mapping) else values
    return json.loads(json.dumps(plain, default=spelled))


def _flags(values: Mapping[str, object]) -> list[str]:
    given = (name for name in OPTIONS if values.get(name) is not None)
    return [word for name in given for word in (f"--{name.replace('_', '-')}", str(values[name]))]


def load_profile(settings: Settings) -> Any:
    if not (settings.profiles_dir / "profiles.yml").is_file():
        raise ConfigError(
            f"There is no profiles.yml in {settings.profiles_dir}: see --profiles-dir."
        )
    with _loading(settings, "profile"):
        from dbt.config import runtime

        where = (str(settings.project_dir), cli_vars(settings))
        return runtime.load_profile(*where, settings.profile, settings.target)


def load_project(settings: Settings) -> Any:
    """dbt_project.yml, rendered. Nothing is parsed."""
    profile = load_profile(settings)
    with _loading(settings, "project"):
        from dbt.config import runtime

        return runtime.load_project(str(settings.project_dir), False, profile, cli_vars(settings))


def cli_vars(settings: Settings) -> dict[str, Any]:
    with _loading(settings, "vars"):
        from dbt.config.utils import parse_cli_vars

        return dict(parse_cli_vars(settings.vars or "{}"))


def packages(settings: Settings) -> list[str]:
    """The project's name, and those of the packages that it has installed."""
    raw = unrendered(settings)
    installed = settings.project_dir / raw.get("packages-install-path", "dbt_packages")
    return [str(raw.get("name")), *(package.name for package in installed.glob("*"))]


def unrendered(settings: Settings) -> dict[str, Any]:
    with _loading(settings, "project"):
        from dbt.config.project import load_raw_project

        return dict(load_raw_project(str(settings.project_dir)))


@contextmanager
def _loading(settings: Settings, what: str) -> Iterator[None]:
    with borrowed(settings.profiles_dir):
        from dbt_common.exceptions import DbtBaseException

        try:
            yield
        except DbtBaseException as error:
            raise _problem(what, error) from None


def _problem(what: str, error: BaseException) -> ConfigError:
    """dbt quotes the lines around a YAML error, and values that it rejects. Both may be secret."""
    from dbt_common.dataclass_schema import ValidationError
    from yaml import MarkedYAMLError

    text = " ".join(str(getattr(error, "msg", error)).replace("Runtime Error", "").split())
    cause: BaseException | None = error
    while cause := cause and (cause.__cause__ or cause.__context__):
        if isinstance(cause, ModuleNotFoundError) and (
            adapter := re.fullmatch(r"dbt\.adapters\.(\w+)", cause.name or "")
        ):
            return missing_dbt(f"dbt-{adapter[1]}", extra=adapter[1])
        if isinstance(cause, MarkedYAMLError) and cause.problem_mark:
            text = f"Syntax error near line {cause.problem_mark.line + 1}"
        elif (
            isinstance(cause, ValidationError)
            and cause.validator != "required"
            and what == "profile"
        ):
            text = "The target's credentials are invalid: `dbt debug` shows which."
    return ConfigError(f"dbt could not load the {what}: {text}")
