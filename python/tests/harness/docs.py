"""The manual's examples, for tests to run."""

import re
import textwrap

import yaml

from harness.project import ROOT


def blocks(page, language):
    """The text of a page's fenced blocks in one language. `page` is in docs/, or the README."""
    path = ROOT / (page if page == "README.md" else f"docs/{page}")
    found = re.findall(rf"^ *```{language}\n(.*?)^ *```", path.read_text("utf-8"), re.M | re.S)
    return [textwrap.dedent(block) for block in found]


def yaml_blocks(page):
    return [yaml.safe_load(block) for block in blocks(page, "yaml")]
