"""Where the dbt project is, and which of its targets a command works on."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from seamgate.errors import ConfigError

_FLAGS = ("--project-dir", "--profiles-dir", "--target-path", "--profile", "--target", "--vars")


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

    @classmethod
    def resolve(
        cls,
        project_dir: Path | None = None,
        profiles_dir: Path | None = None,
        target_path: Path | None = None,
        profile: str | None = None,
        target: str | None = None,
        vars: str | None = None,
    ) -> "Settings":
        """Fill in what was not given, the way dbt does."""
        given = _flags(project_dir, profiles_dir, target_path, profile, target)
        flags = "".join(f" {shlex.quote(word)}" for word in given)
        here = Path.cwd()
        places = [project_dir] if project_dir else [here, *here.parents]
        project = next((p for p in places if (p / "dbt_project.yml").is_file()), None)
        if project is None:
            raise ConfigError(
                f"There is no dbt_project.yml in {places[0]}. "
                "Run seamgate in a dbt project, or pass --project-dir."
            )
        if profiles_dir is None:
            folders = (here, Path.home() / ".dbt", project)
            profiles_dir = next((p for p in folders if (p / "profiles.yml").is_file()), folders[1])
        project = project.absolute()
        artifacts = project / (target_path or "target")
        return cls(project, profiles_dir.absolute(), artifacts, profile, target, vars, flags)

    def dbt_flags(self) -> list[str]:
        folders = (self.project_dir, self.profiles_dir, self.target_path)
        return _flags(*folders, self.profile, self.target, self.vars)


def _flags(*values: Path | str | None) -> list[str]:
    pairs = zip(_FLAGS, values, strict=False)
    return [str(word) for pair in pairs if pair[1] is not None for word in pair]
