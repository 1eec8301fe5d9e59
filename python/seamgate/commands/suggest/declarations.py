"""The suggested seams as dbt's YAML, each under its measurement."""

import textwrap
from collections.abc import Callable
from itertools import groupby
from typing import Any

import yaml

from seamgate.commands.suggest.outcomes import JoinOutcome, Seam, Survey

# The `ref()` or `source()` call for a node.
Call = Callable[[str], str]


def printable(text: str) -> str:
    """On one line, with nothing that could end a comment or steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def declaration(seam: Seam, call: Call) -> dict[str, Any]:
    """The test as it stands under `data_tests`. Defaults are left out, but for `join`."""
    arguments: dict[str, Any] = {"left": call(seam.left.node), "right": call(seam.right.node)}
    if seam.left.keys == seam.right.keys:
        arguments["keys"] = list(seam.left.keys)
    else:
        arguments |= {"left_keys": list(seam.left.keys), "right_keys": list(seam.right.keys)}
    is_empty_lookup = seam.relationship.endswith("to_one") and not seam.counts.right_rows
    drops = (is_empty_lookup or seam.join == "inner") and seam.counts.unmatched_left_rows
    optional = {
        "left_where": seam.left.where,
        "right_where": seam.right.where,
        "join": seam.join,
        "relationship": seam.relationship,
        "duplicates": seam.matched_only and "matched",
        "null_keys": seam.null_safe and "match",
        "unmatched": (drops or seam.join == "right") and "allow",
        "output": seam.output,
    }
    arguments |= {name: value for name, value in optional.items() if value}
    test = {"name": seam.name, "arguments": arguments, "config": {"severity": "warn"}}
    return {"seamgate.cardinality": test}


def render_yaml(surveys: list[Survey], call: Call) -> str:
    """Empty when there is nothing to declare."""
    wanted = [survey for survey in surveys if any(outcome.seams for outcome in survey.outcomes)]
    wanted.sort(key=lambda survey: (survey.model.section, survey.model.name, survey.model.title))
    lines = []
    for section, in_section in groupby(wanted, lambda survey: survey.model.section):
        lines.append(f"{section}:")
        for _, versions in groupby(in_section, lambda survey: survey.model.name):
            lines += [*_indented(_entry(list(versions), call)), ""]
    return "\n".join(lines)


def _entry(versions: list[Survey], call: Call) -> list[str]:
    model = versions[0].model
    lines = []
    if model.yaml_file:
        lines = _comment(f"dbt allows one entry per model: merge this into {model.yaml_file}")
    lines += _dump([{"name": model.name}])
    if model.version is None:
        return lines + _indented(_tests(versions[0], call))
    lines.append("  versions:")
    for survey in versions:
        version = _dump([{"v": survey.model.version}]) + _indented(_tests(survey, call))
        lines += _indented(_indented(version))
    return lines


def _tests(survey: Survey, call: Call) -> list[str]:
    lines, printed = [], set()
    for outcome in survey.outcomes:
        for seam in outcome.seams:
            if seam.name not in printed:
                printed.add(seam.name)
                lines += _measurement(outcome, seam) + _dump([declaration(seam, call)])
    return ["data_tests:", *_indented(lines)]


def _measurement(outcome: JoinOutcome, seam: Seam) -> list[str]:
    counts = seam.counts
    measured = (
        f"Rows: {counts.left_rows:,} left ({counts.unmatched_left_rows:,} unmatched), "
        f"{counts.right_rows:,} right, {counts.predicted_rows(seam.join):,} joined. "
        f"Most for one key: {counts.most_left:,} left, {counts.most_right:,} right."
    )
    why = [f"Output is {seam.output}: {seam.output_reason}"] if seam.output_reason else []
    texts = [outcome.join.label, measured, *seam.notes, *why]
    return [line for text in texts for line in _comment(text)]


def _comment(text: str) -> list[str]:
    lines = textwrap.wrap(printable(text), 100, break_long_words=False, break_on_hyphens=False)
    return [f"# {line}" for line in lines]


class _Dumper(yaml.SafeDumper):
    """Lists of keys on one line; everything else as blocks."""

    def represent_list(self, data: Any) -> yaml.SequenceNode:
        inline = all(isinstance(item, str) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=inline)


_Dumper.add_representer(list, _Dumper.represent_list)


def _dump(value: object) -> list[str]:
    text = yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10_000)
    return text.rstrip("\n").split("\n")


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" if line else line for line in lines]
