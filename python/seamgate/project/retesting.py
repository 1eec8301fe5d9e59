"""Run chosen tests through dbt, in a process of its own, and with artifacts of its own.

dbt's command line cannot select by unique id, change a test, or leave out a hook.
Its Python runner can.
"""

import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from seamgate.errors import ConfigError
from seamgate.graph import whole_where
from seamgate.project.artifacts.run_results import RunResults, read_run_results
from seamgate.project.connection import declared_vars
from seamgate.project.dbt_process import aside, run_process, unset
from seamgate.project.in_process import release_duckdb
from seamgate.project.run_hooks import is_left_out
from seamgate.project.settings import Settings, as_json, as_yaml, cli_vars

_TAG = "seamgate_retest"
_LEFT_OUT = "left_out.json"


def run_tests(
    settings: Settings,
    tests: Mapping[str, Mapping[str, Any] | None],
    like: RunResults,
    inputs: Mapping[str, str],
    strictness: Sequence[str],
) -> tuple[RunResults, list[str]]:
    """The run, and the names of the on-run-start hooks that it left out.

    `tests` has the unique ids, each with None, or with the arguments to change in its whole form.
    The hook voids a result whose variables are not those that `inputs` has digests of.
    """
    release_duckdb()
    given = as_yaml(_typed_vars(settings, like) | cli_vars(settings))
    with aside(replace(settings, vars=given)) as apart:
        request = apart.target_path / "retest.json"
        asked = {
            "tests": tests,
            "flags": apart.dbt_flags(),
            "strictness": strictness,
            "vars": _flat(declared_vars(apart)),
        }
        request.write_text(json.dumps(asked), "utf-8")
        command = [sys.executable, "-P", "-m", __name__, str(request)]
        env = {**os.environ, **settings.env, "SEAMGATE_INPUTS": json.dumps(inputs)}
        exited = run_process(command, env | unset("resource_types", "exclude_resource_types"))
        ran = None if exited.code else read_run_results(apart.target_path)
        # From 1.12 on, dbt skips them all after an on-run-start hook has failed.
        if ran is None or {result.status for result in ran.results.values()} == {"skipped"}:
            raise ConfigError(f"`dbt test` failed:\n{exited.output.strip()}")
        return ran, json.loads(request.with_name(_LEFT_OUT).read_bytes())


def _typed_vars(settings: Settings, ran: RunResults) -> dict[str, Any]:
    """JSON has made text of their dates and keys. The command line, unquoted, has not."""
    rest = re.split("--vars[ =]", ran.command_line)[-1]
    for end in re.finditer(" -|$", rest):
        with suppress(ConfigError):
            typed = cli_vars(replace(settings, vars=rest[: end.start()]))
            if as_json(typed) == ran.vars:
                return typed
    return dict(ran.vars)


def _flat(declared: Mapping[str, Any]) -> dict[str, str]:
    """Each as text, with every value that it has for some package."""
    scopes = [declared, *(value for value in declared.values() if isinstance(value, dict))]
    names = {name for scope in scopes for name in scope}
    return {str(name): "\n;".join(str(scope.get(name, "")) for scope in scopes) for name in names}


def main(path: str) -> None:
    from dbt.cli.main import dbtRunner

    request = json.loads(Path(path).read_bytes())
    flags = [*request["flags"], "--quiet", "--no-use-colors"]
    parsed = dbtRunner().invoke(["parse", "--no-write-json", *flags])
    if not parsed.success:
        sys.exit(1)
    manifest, left_out = parsed.result, []
    for key, node in list(manifest.nodes.items()):
        if key in request["tests"]:
            node.tags = [*node.tags, _TAG]
            if (changed := request["tests"][key]) is not None:
                node.config.where = whole_where(node.config.where)
            if changed:
                node.test_metadata.kwargs |= changed
        elif is_left_out(node, manifest, request["vars"]):
            del manifest.nodes[key]
            left_out += [node.name] if "on-run-start" in node.tags else []
    Path(path).with_name(_LEFT_OUT).write_text(json.dumps(left_out), "utf-8")
    for key in manifest.unit_tests.keys() & request["tests"].keys():
        manifest.unit_tests[key].config.tags = [_TAG]
    manifest.build_flat_graph()
    selection = ["--select", f"tag:{_TAG}", "--indirect-selection", "empty", "--no-defer"]
    flags += [*request["strictness"], "--no-fail-fast", "--write-json"]
    dbtRunner(manifest).invoke(["test", *selection, *flags])
    # Under --warn-error, a deprecation raises once the tests have run.
    sys.exit(0 if Path(path).with_name("run_results.json").exists() else 1)


if __name__ == "__main__":
    main(sys.argv[1])
