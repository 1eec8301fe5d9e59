"""A probe's meta as people write it."""

import pytest

from seamgate.commands.probe.declaration import read_probes
from seamgate.errors import ConfigError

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
