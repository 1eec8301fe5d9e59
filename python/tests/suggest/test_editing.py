"""Entries go into a YAML file, and all that was there stays, byte for byte."""

import pytest
import yaml

from seamgate.commands.suggest.blocks import Commented
from seamgate.commands.suggest.editing import Unsafe, edit_file, edited

GUARD = "{{ seamgate.guard() }}"
TEST = {"t": {"arguments": {"left": {"cte": "a"}, "keys": ["k", "on"], "x": "a: #b\n'é'"}}}
ENTRY = {"name": "m", "config": {"pre_hook": [GUARD]}, "data_tests": [Commented(TEST, ["why"])]}
ADDITION = {"models": [ENTRY]}
# Each file, and the hooks and tests that the model had.
FILES = {
    "empty": ("", [], []),
    "only comments": ("# nothing yet\n", [], []),
    "another section": ("version: 2\n\nseeds:\n- name: m   # not it\n", [], []),
    "an empty section": ("models:   # none\nseeds: []\n", [], []),
    "another model": ("models:\n    -   name: 'other'\n\n# the end\n", [], []),
    "no last newline": ("models:\n- name: m", [], []),
    "windows": ("---\r\nmodels:\r\n  - name: m\r\n    tests:\r\n      - old\r\n", [], ["old"]),
    "long text": (
        "models:\n  - name: m\n    description: |\n      text\n      # no comment\n\n  # next\n"
        "  - name: z\n    description: >\n      " + "word " * 50 + "\n",
        [],
        [],
    ),
    "brackets": ("models:\n  - name: m\n    config: {}\n    data_tests: [ old, ]\n", [], ["old"]),
    "all in brackets": ("{models: [{name: m, config: {pre_hook: one}}]}\n", ["one"], []),
    "empty values": ("models:\n  - name: m\n    config:\n    data_tests:  # soon\n", [], []),
    "dashes at the margin": (
        'models:\n- name: m\n  config:\n    pre_hook:\n    - "one"\n  tests:\n  - old:\n      a:\n'
        "  columns:\n  - name: k\n    tests: [unique]\n",
        ["one"],
        [{"old": {"a": None}}],
    ),
    "an alias as the last value": (
        "x: &cols\n  - name: k\nmodels:\n  - name: m\n    columns: *cols\n  - name: z\n",
        [],
        [],
    ),
    "emoji": ("# 🙂🙂\nmodels:\n  - name: m\n    description: 🙂 é\n", [], []),
}


def is_kept(old, new):
    rest = iter(new)
    return all(letter in rest for letter in old)


@pytest.mark.parametrize("name", FILES)
def test_the_entry_is_merged_and_the_rest_is_kept(name):
    old, hooks, tests = FILES[name]
    new = edited(old, ADDITION)
    (entry,) = (model for model in yaml.safe_load(new)["models"] if model["name"] == "m")
    assert list(entry["config"].values()) == [[*hooks, GUARD]]
    assert entry.get("tests", entry.get("data_tests")) == [*tests, TEST]
    assert is_kept(old, new)
    assert "bracket" in name or is_kept(old.splitlines(), new.splitlines())
    assert new.count("\r\n") in (0, new.count("\n"))
    assert edited(new, ADDITION) == new


def test_a_hook_gets_the_spelling_that_dbt_leaves_unrendered():
    new = edited("models:\n  - name: m\n    config:\n      pre-hook: one\n", ADDITION)
    assert yaml.safe_load(new)["models"][0]["config"] == {"pre_hook": ["one", GUARD]}


def test_a_comment_stays_above_the_entry_that_it_is_about():
    old = "models:\n  - name: m\n\n  # About z.\n  - name: z\n"
    new = edited(old, {"models": [{"name": "m", "data_tests": [Commented({"t": 1}, ["why"])]}]})
    assert new == old.replace("m\n\n", "m\n    data_tests:\n      # why\n      - t: 1\n\n")


@pytest.mark.parametrize("hook", ['"a, b"  # mine', "|\n        a, b", "{sql: 'a, b'}"])
def test_one_hook_becomes_the_first_of_two(hook):
    old = f"models:\n  - name: m\n    config:\n      pre_hook: {hook}\n      tags: x\n"
    before, after = (
        yaml.safe_load(text)["models"][0]["config"] for text in (old, edited(old, ADDITION))
    )
    assert after == {"pre_hook": [before["pre_hook"], GUARD], "tags": "x"}


@pytest.mark.parametrize(
    "text",
    [
        "models: [\n",
        "models: 3\n",
        "- a list\n",
        "a: 1\n---\nb: 2\n",
        "models:\n  - name: m\n    data_tests: &shared\n      - old\n"
        "  - name: z\n    data_tests: *shared\n",
        "x: &base\n  data_tests: [old]\nmodels:\n  - name: m\n    <<: *base\n",
        "x: &hooks\n  pre_hook: [one]\nmodels:\n  - name: m\n    config: *hooks\n",
        "models:\n  - name: \"{{ var('name', 'm') }}\"\n",
        "models:\n  - name: m\n    config:\n      pre_hook: |  # why\n        select 1\n",
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_left(tmp_path, text):
    (file := tmp_path / "a.yml").write_text(text)
    with pytest.raises(Unsafe):
        edit_file(file, ADDITION)
    assert [(path, path.read_text()) for path in tmp_path.iterdir()] == [(file, text)]


def test_tests_on_a_version_would_replace_those_of_the_model():
    addition = {"models": [{"name": "m", "versions": [{"v": 1, "data_tests": [TEST]}]}]}
    old = "models:\n  - name: m\n    versions:\n      - v: 1\n"
    assert yaml.safe_load(edited(old, addition)) == addition
    with pytest.raises(Unsafe, match="would replace the model's own"):
        edited(old + "    data_tests: [old]\n", addition)


def test_a_file_keeps_its_mode_its_link_and_its_byte_order_mark(tmp_path):
    real, link = tmp_path / "real.yml", tmp_path / "link.yml"
    real.write_bytes(b"\xef\xbb\xbfmodels:\n  - name: m\n")
    real.chmod(0o640)
    link.symlink_to(real)
    edit_file(link, ADDITION)
    assert (link.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert real.read_bytes().startswith(b"\xef\xbb\xbfmodels:\n  - name: m\n    config:")
