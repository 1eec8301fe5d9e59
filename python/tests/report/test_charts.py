"""Charts of histories that two nights cannot give: long, huge, gappy, and with many reasons."""

import re
from datetime import datetime, timedelta

import pytest

from report.pages import Page
from seamgate.checks.plots import Plot
from seamgate.commands.report.gathering import Report
from seamgate.commands.report.trends import Trend
from seamgate.commands.status import Status
from seamgate.ledger.rows import MeasurementRow
from seamgate.render.report.charts import figure
from seamgate.render.report.page import MOST_CHARTED, as_html, draw
from seamgate.results import ChartedChange

START = datetime(2025, 3, 1, 3)


def trend(totals, check_type="rule_failures", marks=(), name="check"):
    runs = [
        MeasurementRow(
            measured_at=START + timedelta(days=day),
            invocation_id=str(day),
            check_id=name,
            check_identity=name,
            check_type=f"seamgate.{check_type}",
            unique_id="model.shop.orders",
            model="orders",
            status="pass",
            failures=0,
            declaration={"arguments": {}, "config": {}},
            totals=stored,
            evidence=[],
        )
        for day, stored in enumerate(totals)
    ]
    return Trend(runs, marks)


def drawn(*values, **options):
    return Page(draw(Plot("title", {"series": values}, **options), trend([{"x": 1}] * len(values))))


def y_labels(chart):
    axis = chart.source.partition('class="axis y')[2].partition('class="axis x')[0]
    return re.findall(r">([^<]+)</text>", axis)


def shapes(chart, tag):
    found = (given for name, given in chart.tags if name == tag)
    return [{key: float(value) for key, value in given.items()} for given in found]


@pytest.mark.parametrize(
    ("values", "options", "labels"),
    [
        ([0, 0], {}, ["0", "1"]),
        ([None, None], {}, ["0", "1"]),
        ([7], {"stacked": True}, ["0", "2", "4", "6", "8"]),
        ([0.02, 0.07], {"unit": "%"}, ["0%", "0.02%", "0.04%", "0.06%", "0.08%"]),
        ([1_400_000], {}, ["0", "0.5M", "1M", "1.5M"]),
        ([1, 1e10], {}, ["0", "5B", "10B"]),
        ([20_000_001, 20_000_002], {"from_zero": False}, ["20,000,001", "20,000,002"]),
        ([500, 500], {"from_zero": False}, ["500", "501"]),
    ],
)
def test_the_axis_has_round_labels_that_differ(values, options, labels):
    assert y_labels(drawn(*values, **options)) == labels


def test_figures_keep_what_matters():
    shown = [figure(value) for value in (0, 1200, 1.00001, 1.25, 0.00001, None)]
    assert shown == ["0", "1,200", "1", "1.25", "0.00001", "not measured"]


def test_a_run_that_stored_nothing_is_a_gap_and_not_a_zero():
    chart = drawn(1, 2, None, 4, 0)
    heights = [dot["cy"] for dot in shapes(chart, "circle")]
    unit = heights[0] - heights[1]
    assert [round((heights[-1] - y) / unit) for y in heights] == [1, 2, 4, 0]
    assert chart.source.partition('class="found"')[2].count("<path") == 2


def test_stacked_bars_reach_the_sum_of_their_parts():
    plot = Plot("title", {"a": [1, 3], "b": [1, None]}, stacked=True)
    low, tall, high = shapes(Page(draw(plot, trend([{"x": 1}] * 2))), "rect")
    assert [round(bar["height"] / low["height"]) for bar in (low, tall, high)] == [1, 3, 1]
    assert high["y"] + high["height"] == low["y"]
    assert low["x"] == high["x"] < tall["x"]


def test_a_mark_stands_between_the_runs_before_and_after_the_change():
    chart = Page(
        draw(Plot("t", {"s": [1, 1, 1, 1]}), trend([{}] * 4, marks=[ChartedChange(3, "new")]))
    )
    (mark,) = (float(g["x"]) for tag, g in chart.tags if tag == "text" and "class" in g)
    *_, before, after = (dot["cx"] for dot in shapes(chart, "circle"))
    assert mark == pytest.approx((before + after) / 2, abs=0.1)


def test_the_smallest_reasons_are_summed_and_none_is_lost():
    totals = {"failures": 36, "identifiers": 72, **{f"reason_r{n}": n for n in range(1, 9)}}
    reasons, share = trend([totals, {}]).plots
    assert {name: values[0] for name, values in reasons.series.items()} == {
        **{f"r{n}": n for n in (8, 7, 6, 5, 4)},
        "3 others": 6,
    }
    assert share.series == {"share": [50, None]}


def test_markup_in_a_name_stays_text_in_a_chart():
    name = "</title><script>x</script>\x00"
    chart = Page(draw(Plot("t", {name: [1]}, stacked=True), trend([{"x": 1}])))
    assert "<script" not in chart.source
    assert "&lt;/title&gt;&lt;script&gt;x&lt;/script&gt;\\x00: 1" in chart.source


def test_only_so_many_checks_are_charted_and_the_rest_are_listed():
    totals = [{"failures": 1, "identifiers": 9, "reason_late": 1}]
    trends = [trend(totals, name=f"check_{n}") for n in range(MOST_CHARTED + 2)]
    page = Page(as_html(Report(Status("prod", START, []), [], trends, [], []), values=True))
    assert page.source.count("<svg") == 2 * MOST_CHARTED
    listed = [name.text for name in page.section("uncharted").all("b")]
    assert listed == [f"check_{MOST_CHARTED}", f"check_{MOST_CHARTED + 1}"]
