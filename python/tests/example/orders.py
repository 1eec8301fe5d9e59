"""examples/orders as a test's project, on the test's own warehouse."""

import shutil

from harness.project import ROOT

EXAMPLE = ROOT / "examples/orders"


def copy_example(project):
    for part in ("models", "seeds"):
        shutil.copytree(EXAMPLE / part, project.folder / part, dirs_exist_ok=True)
    shutil.copy(EXAMPLE / "dbt_project.yml", project.folder)
    outputs = {"prod": project.warehouse.output()}
    project.write("profiles.yml", {"orders": {"target": "prod", "outputs": outputs}})
    return project


def edit(project, path, old, new):
    text = (project.folder / path).read_text("utf-8")
    assert old in text
    project.write(path, text.replace(old, new))
