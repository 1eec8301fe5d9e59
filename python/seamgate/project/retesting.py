"""Run chosen tests through dbt, in a process of its own, and with artifacts of its own.

dbt's command line cannot select by unique id, lift a test's `where`, or leave out the project's
`on-run-end` hooks, which may be what changed the rows. Its Python runner can.
"""

import json
import os
import re
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from seamgate.errors import ConfigError
from seamgate.project.artifacts.run_results import RunResults, read_run_results
from seamgate.project.dbt_process import aside, run_process
from seamgate.project.in_process import release_duckdb
from seamgate.project.settings import Settings

_TAG = "seamgate_retest"
_SELECTING = re.compile(r"DBT_(ENGINE_)?(EXCLUDE_)?RESOURCE_TYPES$")


def run_tests(
    settings: Settings, tests: Mapping[str, bool], variables: Mapping[str, Any]
) -> RunResults:
    """`tests` has the unique ids, each with whether to run it without its `where`."""
    release_duckdb()
    given = json.dumps(variables) if variables else settings.vars
    with aside(replace(settings, vars=given)) as apart:
        request = apart.target_path / "retest.json"
        request.write_text(json.dumps({"tests": tests, "flags": apart.dbt_flags()}), "utf-8")
        command = [sys.executable, "-P", "-m", __name__, str(request)]
        env = {**os.environ, **settings.env}
        exited = run_process(command, {k: v for k, v in env.items() if not _SELECTING.match(k)})
        if exited.code:
            raise ConfigError(f"`dbt test` failed:\n{exited.output.strip()}")
        return read_run_results(apart.target_path)


def main(path: str) -> None:
    from dbt.cli.main import dbtRunner

    request = json.loads(Path(path).read_bytes())
    flags = [*request["flags"], "--quiet", "--no-use-colors"]
    parsed = dbtRunner().invoke(["parse", "--no-write-json", *flags])
    if not parsed.success:
        sys.exit(1)
    manifest = parsed.result
    for key, node in list(manifest.nodes.items()):
        if key in request["tests"]:
            node.tags = [*node.tags, _TAG]
            node.config.where = None if request["tests"][key] else node.config.where
        elif "on-run-end" in node.tags and node.package_name != "seamgate":
            del manifest.nodes[key]
    for key in manifest.unit_tests.keys() & request["tests"].keys():
        manifest.unit_tests[key].config.tags = [_TAG]
    manifest.build_flat_graph()
    selection = ["--select", f"tag:{_TAG}", "--indirect-selection", "empty", "--no-defer"]
    ran = dbtRunner(manifest).invoke(["test", *selection, "--no-fail-fast", "--write-json", *flags])
    sys.exit(1 if ran.exception else 0)


if __name__ == "__main__":
    main(sys.argv[1])
