"""A probe's meta as people write it, and the search that spares other projects a parse."""

import pytest

from seamgate.commands.mentions import may_declare
from seamgate.commands.probe.declaration import read_probes
from seamgate.commands.probe.running import run_probes
from seamgate.errors import ConfigError
from seamgate.project.settings import Settings

LEAST = {"target": "shop_db", "table": "orders"}


def read(*declared, **source):
    address = {"database": "dw", "schema": "Controls", "identifier": "Totals", "quoting": {}}
    sources = {
        f"source.shop.controls.t{n}": {
            **{"unique_id": f"source.shop.controls.t{n}", "source_name": "controls"},
            **{"name": f"t{n}", "config": {"meta": {"seamgate_probe": probe}}},
            **address | source,
        }
        for n, probe in enumerate(declared)
    }
    return read_probes({"sources": sources, "nodes": {}})


@pytest.mark.parametrize(
    ("declared", "message"),
    [
        (True, "must be a map"),
        ({"table": "orders"}, "`target` is missing"),
        ({"target": "shop_db", "table": " "}, "`table` is ' '"),
        (LEAST | {"timezone": "UTC"}, "unknown key `timezone`"),
        (LEAST | {"time_zone": "CET"}, "`time_zone` is 'CET'"),
        (LEAST | {"interval_column": ["a", "b"]}, "`interval_column` is ['a', 'b']"),
        (LEAST | {"lookback": 7}, "`interval_column` is missing. It must be given with `lookback`"),
        (LEAST | {"lookback": "7d"}, "`lookback` is '7d'. It must be a whole number from 1 to"),
        (LEAST | {"lookback": 10_001}, "`lookback` is 10001"),
        (LEAST | {"sums": {"amount": None}}, "`sums` is {'amount': None}"),
    ],
)
def test_wrong_meta_names_the_source_and_the_cause(declared, message):
    with pytest.raises(ConfigError, match=r"seamgate_probe of source controls\.t0") as raised:
        read(declared)
    assert message in str(raised.value)


def test_two_probes_cannot_fill_one_table():
    with pytest.raises(ConfigError, match="would both fill"):
        read(LEAST, LEAST)


def test_loose_spelling_reads_like_clean():
    clean = {"interval_column": "at", "interval": "week", "time_zone": "Asia/Tokyo", "lookback": 3}
    loose = {"interval_column": ["at"], "interval": "Week ", "time_zone": "asia/tokyo"}
    loose |= {"lookback": "3", "sums": "amount"}
    assert read(LEAST | loose) == read(LEAST | clean | {"sums": ["amount"]})


def test_the_control_table_is_where_dbt_will_look():
    (probe,) = read(LEAST, quoting={"schema": False})
    assert probe.control == ("dw", "controls", "Totals")


@pytest.fixture
def settings(tmp_path):
    (tmp_path / "shop").mkdir()
    (tmp_path / "shop/dbt_project.yml").write_text("model-paths:\n  - models\n  - '../common'\n")
    (tmp_path / "shop/loop").symlink_to(tmp_path / "shop")
    return Settings.resolve(tmp_path / "shop")


@pytest.mark.parametrize(
    ("path", "found"),
    [
        ("models/staging/sources.yaml", True),
        ("dbt_packages/theirs/models/sources.yml", True),
        ("../common/sources.yml", True),
        ("dbt_packages/seamgate/examples/sources.yml", False),
        (".venv/sources.yml", False),
        ("README.md", False),
    ],
)
def test_where_a_declaration_is_looked_for(settings, path, found):
    file = settings.project_dir / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("seamgate_probe: {}")
    assert may_declare(settings, "seamgate_probe") is found


def test_without_a_declaration_dbt_is_not_run(settings):
    """dbt would refuse this project, which has no name and no profile."""
    assert run_probes(settings) == []
