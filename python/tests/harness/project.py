"""A dbt project in a temporary folder, with this checkout installed as its package."""

import json
from pathlib import Path

import yaml

from harness.process import Running

ROOT = Path(__file__).resolve().parents[3]
PACKAGE_PARTS = ("dbt_project.yml", "macros", "tests", "models", "seeds")
ENVIRONMENT = {
    "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
    "DBT_USE_COLORS": "false",
    "DBT_LOG_LEVEL_FILE": "none",
    "COLUMNS": "200",
}


class Project:
    """The project `shop`. Tables loaded with `load` are its source `raw`."""

    def __init__(self, folder, warehouse):
        self.folder = folder
        self.warehouse = warehouse
        self.schema = warehouse.schema
        self.sql = warehouse.sql
        self._sources = set()
        self.configure()
        self.profile()
        self.install()

    def install(self):
        """What `dbt deps` does for a local package, without the dbt process."""
        self.write("packages.yml", {"packages": [{"local": str(ROOT)}]})
        package = self.folder / "dbt_packages/seamgate"
        package.mkdir(parents=True, exist_ok=True)
        for part in PACKAGE_PARTS:
            if (ROOT / part).exists() and not (package / part).exists():
                (package / part).symlink_to(ROOT / part)

    def package(self, name, **settings):
        """Install another, empty package, and give its folder. dbt 1.12 wants each one listed."""
        folder = f"dbt_packages/{name}"
        self.write(f"{folder}/dbt_project.yml", {"name": name, **settings})
        self.write("packages.yml", {"packages": [{"local": str(ROOT)}, {"local": folder}]})
        return folder

    def configure(self, **settings):
        """Write dbt_project.yml. Models are tables unless `models` says otherwise."""
        base = {"name": "shop", "profile": "shop", "models": {"shop": {"+materialized": "table"}}}
        self.write("dbt_project.yml", base | settings)

    def profile(self, **outputs):
        """Write profiles.yml: the target `prod`, and any further outputs."""
        outputs = {"prod": self.warehouse.output(), **outputs}
        self.write("profiles.yml", {"shop": {"target": "prod", "outputs": outputs}})

    def write(self, path, content):
        """Write text, or a dict as YAML."""
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False)
        file.write_text(text, encoding="utf-8")

    def model(self, name, sql, **properties):
        """Write a model and its YAML properties (`config`, `data_tests`, `columns`)."""
        self.write(f"models/{name}.sql", sql)
        self.write(f"models/{name}.yml", {"models": [{"name": name, **properties}]})

    def load(self, **tables):
        self.warehouse.load(tables)
        if not self._sources >= set(tables):
            self._sources |= set(tables)
            listed = [{"name": name} for name in sorted(self._sources)]
            source = {"name": "raw", "schema": self.warehouse.raw, "tables": listed}
            self.write("models/_raw.yml", {"sources": [source]})

    def start(self, program, *args, env=None, before=None):
        return Running(program, args, self.folder, ENVIRONMENT | (env or {}), before)

    def python(self, function, env=None):
        """Start a function of a test module, in the project's folder."""
        return self.start("", env=env, before=function)

    def dbt(self, *args, code=0, env=None):
        """Run dbt, and assert its exit code unless `code` is None."""
        return _expect(self.start("dbt", *args, env=env).wait(), code)

    def seamgate(self, *args, code=0, env=None):
        """Run seamgate, and assert its exit code unless `code` is None."""
        finished = self.start("seamgate", *args, env=env).wait()
        assert "Traceback" not in finished.output, finished.output
        return _expect(finished, code)

    def artifact(self, name):
        return json.loads((self.folder / "target" / f"{name}.json").read_text(encoding="utf-8"))


def _expect(finished, code):
    assert code is None or finished.code == code, f"exit {finished.code}\n{finished.output}"
    return finished
