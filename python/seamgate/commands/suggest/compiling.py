"""Have dbt select and compile the models, aside from the artifacts that `promote` judges."""

import re
from collections.abc import Sequence

from seamgate.commands.suggest.project import Project
from seamgate.engines import open_engine
from seamgate.errors import ConfigError
from seamgate.progress import OnStep
from seamgate.project.dbt_process import manifest_aside
from seamgate.project.settings import Settings

# dbt stops at the first model that fails to compile, so each one costs another run.
MAX_BROKEN_MODELS = 10
_BROKEN = re.compile(r"Error in (?:model|snapshot) \S+ \((.+?)\)\n\s*(.*)")
_NOT_MODELS = [f"resource_type:{kind}" for kind in ("test", "unit_test", "analysis", "seed")]


def compile_project(
    settings: Settings, select: Sequence[str], exclude: Sequence[str], on_step: OnStep
) -> Project:
    """Without `select`, only the root project: an installed package's YAML is not the user's."""
    broken: dict[str, str] = {}
    while True:
        on_step("Compiling with dbt", 0, 1)
        skipped = [f"file:{path.replace(chr(92), '/').rpartition('/')[2]}" for path in broken]
        args = ["compile", "--no-populate-cache", "--select", *(select or ["package:this"])]
        args += ["--exclude", *_NOT_MODELS, *exclude, *skipped]
        try:
            with manifest_aside(settings, args) as document:
                project = Project(document, broken)
            break
        except ConfigError as error:
            found = {path: why for path, why in _BROKEN.findall(str(error)) if path not in broken}
            if not found or len(broken) >= MAX_BROKEN_MODELS:
                # If the profile or the warehouse is at fault, this says so, with its exit code.
                with open_engine(settings):
                    raise
            broken |= found
    if select and not project.models():
        raise ConfigError(f"--select {' '.join(select)} matches no model. Try it with `dbt ls`.")
    return project
