"""`seamgate state`: a manifest in which the published models are their stable views."""

import json
import re
from pathlib import Path
from typing import Any

from seamgate.assess.judged_run import check_target
from seamgate.assess.refusals import check_project
from seamgate.errors import ConfigError
from seamgate.project.artifacts.manifest import parse_manifest
from seamgate.project.dbt_process import manifest_aside
from seamgate.project.settings import Settings, load_profile
from seamgate.results import StateResult

_PART = r'"(?:[^"]|"")+"|`[^`]+`|[^.]+'


def write_state(settings: Settings, folder: Path) -> StateResult:
    if folder.resolve() == settings.target_path.resolve():
        raise ConfigError(f"{folder} has the manifest that `promote` judges. Name another folder.")
    profile = load_profile(settings)
    check_target(settings, profile.target_name)
    database = profile.credentials.database
    with manifest_aside(settings, ["parse"]) as document:
        manifest = parse_manifest(document)
    check_project(manifest)
    views = {
        node.id: _moved(document["nodes"][node.id], database, str(node.policy.schema))
        for node in manifest.published
    }
    path = folder / "manifest.json"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(document), "utf-8")
    except OSError as error:
        raise ConfigError(f"Could not write {path}: {error.strerror}.") from None
    return StateResult(str(path), views)


def _moved(raw: dict[str, Any], database: str | None, schema: str) -> str:
    """Each part of its name is quoted as it was."""
    *outer, name = re.findall(_PART, raw["relation_name"])
    marks = (old[0] if old[0] in '"`' else "" for old in outer)
    new = (
        f"{m}{part}{m}" for m, part in zip(marks, (database, schema)[-len(outer) :], strict=True)
    )
    raw |= {"database": database, "schema": schema, "relation_name": ".".join((*new, name))}
    return str(raw["relation_name"])
