"""`seamgate demo`, from an empty folder to the last night."""

import os
import re
import subprocess
import tomllib

import pytest

from harness.process import Running
from harness.project import ROOT
from seamgate.demo.folder import EXAMPLE_PARTS, PACKAGE_PARTS, lay_out
from seamgate.errors import ConfigError


def test_the_bad_nights_are_held_and_its_last_commands_can_be_pasted(tmp_path):
    users_own = {"DBT_TARGET": "production", "DBT_PROFILES_DIR": str(tmp_path / "elsewhere")}
    users_own |= {"PATH": os.defpath, "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    (tmp_path / ".env").write_text("DBT_PROJECT_DIR=elsewhere\n")  # dbt reads it from 1.12 on.
    finished = Running("seamgate", ["demo"], tmp_path, users_own).wait()
    assert finished.code == 0, finished.output
    _, first, second, third, fourth = finished.text.split("Night ")
    assert "Readers of shop_published.revenue see 7,548.50 EUR, through 2025-04-07." in first
    assert "$ seamgate promote # exit 1" in second
    assert "one_customer_per_order" in second.partition("$ seamgate explain fct_orders")[2]
    assert "readers still see 7,548.50 EUR, through 2025-04-07" in second
    assert "The held candidate adds up to 8,987.50 EUR" in second
    assert "see 8,066.50 EUR, through 2025-04-09." in third
    assert re.findall(r"FAIL \d+ (\w+)", fourth) == ["no_orders_vanish"] and "WARN=0" in fourth
    assert "readers still see 8,066.50 EUR, through 2025-04-09" in fourth
    assert "fct_orders: rows 3 added, 25 removed, 0 changed" in fourth

    pasted = re.findall(r"^  (\w.*)", finished.stdout.partition("Your turn")[2], re.M)
    assert "unset DBT_PROFILES_DIR DBT_TARGET" in pasted
    # Of those that only look back, one will do. Each takes seconds.
    script = [line for line in pasted if not re.match("seamgate (history|report|run)", line)]
    shell = subprocess.run(
        ["sh", "-ec", "\n".join(script)], env=users_own, cwd=tmp_path, capture_output=True
    )
    assert shell.returncode == 0, shell.stdout + shell.stderr
    assert b"Release 5: 2 published" in shell.stdout
    assert {path.name for path in tmp_path.iterdir()} == {".env", "seamgate-demo"}


def test_it_replaces_an_earlier_demo(tmp_path):
    lay_out(tmp_path)
    (tmp_path / "models/mine.sql").touch()
    lay_out(tmp_path)
    assert not (tmp_path / "models/mine.sql").exists()
    assert (tmp_path / "models/marts/revenue.sql").is_file()


def test_it_leaves_any_other_folder_alone_even_a_renamed_demo(tmp_path):
    lay_out(tmp_path / "demo")
    mine = (tmp_path / "demo").rename(tmp_path / "mine")
    before = sorted(tmp_path.rglob("*"))
    for folder in (tmp_path, mine, mine / "README.md"):
        with pytest.raises(ConfigError, match="the demo did not make it"):
            lay_out(folder)
    assert sorted(tmp_path.rglob("*")) == before


def test_the_wheel_names_every_part_that_the_demo_copies():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    wheel = settings["tool"]["hatch"]["build"]["targets"]["wheel"]
    copied = {*PACKAGE_PARTS, *(f"examples/orders/{part}" for part in EXAMPLE_PARTS)}
    assert {*wheel["only-include"], *wheel["force-include"]} == copied | {"python/seamgate"}
