"""Where the dbt project is, and which of its targets a command works on."""

from dataclasses import dataclass
from pathlib import Path

from seamgate.errors import ConfigError


@dataclass(frozen=True)
class Settings:
    project_dir: Path
    profiles_dir: Path
    target_path: Path
    profile: str | None = None
    target: str | None = None
    vars: str | None = None
    """dbt's `--vars`, as typed."""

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
        return cls(project, profiles_dir.absolute(), artifacts, profile, target, vars)

    def dbt_flags(self) -> list[str]:
        flags = {
            "--project-dir": self.project_dir,
            "--profiles-dir": self.profiles_dir,
            "--target-path": self.target_path,
            "--profile": self.profile,
            "--target": self.target,
            "--vars": self.vars,
        }
        return [str(word) for flag in flags.items() if flag[1] is not None for word in flag]
