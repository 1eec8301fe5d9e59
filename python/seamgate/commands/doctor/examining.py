"""Lay out the scratch project, make the trials in order, and leave nothing behind."""

import json
import secrets
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from seamgate.commands.doctor.trials import Skipped, Trials
from seamgate.engines import ENGINES, open_engine
from seamgate.errors import NoUsableRun, SeamgateError
from seamgate.progress import OnStep
from seamgate.project.artifacts.manifest import read_manifest
from seamgate.project.bundle import PACKAGE_PARTS, bundle, copy_parts
from seamgate.project.connection import connection_settings, require_adapter, without_java_trace
from seamgate.project.dbt_process import unset
from seamgate.project.settings import Settings, as_yaml, cli_vars, load_profile
from seamgate.results import DoctorResult, TriedPart

_SUFFIXES = ("_published", "_seamgate_quarantine", "_seamgate_releases", "_seamgate", "")
_OF_A_JOB = (
    "warn_error",
    "warn_error_options",
    "resource_types",
    "exclude_resource_types",
    "empty",
    "sample",
    "defer",
)


def examine(settings: Settings, roles: Sequence[str], on_step: OnStep) -> DoctorResult:
    profile = load_profile(settings)
    require_adapter(profile, ENGINES)
    schema = f"seamgate_doctor_{secrets.token_hex(4)}"
    parts: dict[str, TriedPart] = {}
    with _scratch(settings, profile.profile_name, profile.target_name, schema) as scratch:
        trials = list(Trials(scratch, roles or _readers(settings)).each())
        try:
            for done, (name, needed, trial) in enumerate(trials):
                on_step(f"Trying {name}", done, len(trials))
                try:
                    if needed and parts[needed].status != "passed":
                        raise Skipped(f"it needs {needed}")
                    parts[name] = TriedPart(name, "passed", trial())
                except Skipped as why:
                    parts[name] = TriedPart(name, "skipped", str(why))
                except SeamgateError as error:
                    parts[name] = TriedPart(name, "failed", without_java_trace(str(error)))
        finally:
            parts["clean up"] = _clean_up(scratch, schema)
    has_failed = any(part.status == "failed" for part in parts.values())
    where = (profile.target_name, profile.credentials.type)
    return DoctorResult(*where, tuple(parts.values()), exit_code=int(has_failed))


@contextmanager
def _scratch(settings: Settings, profile: str, target: str, schema: str) -> Iterator[Settings]:
    with tempfile.TemporaryDirectory(prefix="seamgate-doctor-") as name:
        folder = Path(name)
        copy_parts(Path(__file__).parent / "project", ["."], folder)
        copy_parts(bundle(), PACKAGE_PARTS, folder / "dbt_packages/seamgate")
        with (folder / "dbt_project.yml").open("a", encoding="utf-8") as project:
            own = {"profile": profile, **connection_settings(settings)}
            project.writelines(f"{key}: {json.dumps(value)}\n" for key, value in own.items())
        given = as_yaml(cli_vars(settings) | {"scratch": schema})
        where = replace(settings, project_dir=folder, target_path=folder / "target", schema=schema)
        yield replace(where, profile=profile, target=target, vars=given, env=unset(*_OF_A_JOB))


def _readers(settings: Settings) -> list[str]:
    """Those whom the project's published models name, if it has been parsed."""
    with suppress(NoUsableRun):
        grants = (node.grants.values() for node in read_manifest(settings.target_path).published)
        return sorted({role for given in grants for roles in given for role in roles})
    return []


def _clean_up(scratch: Settings, schema: str) -> TriedPart:
    try:
        with open_engine(scratch) as engine:
            for suffix in _SUFFIXES:
                engine.drop_schema(engine.connection.database, schema + suffix)
    except SeamgateError as error:
        return TriedPart("clean up", "failed", f"drop any schema that begins {schema}: {error}")
    return TriedPart("clean up", "passed", "its schemas are dropped")
