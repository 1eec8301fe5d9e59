"""The report of the example after a good night and a bad one, with some awkward models added."""

import re

import pytest

from example.orders import copy_example, edit
from harness.gate import published
from harness.warehouses import literal
from report.pages import CHROMIUM, Page, laid_out
from seamgate.demo.nights import NIGHTS

HOSTILE = "</td><script>alert(\"x\")</script><img src=x onerror='y'> &amp; {{ 7 * 7 }} @channel"
KEY = f"key {HOSTILE} {'long' * 30}"
OWNER = "<i>R&D</i>"
SEAM = {
    "left": "ref('products')",
    "right": "ref('products')",
    "keys": "id",
    "relationship": "many_to_one",
    "output": "unchecked",
}


def products(project, *names):
    """Two seams that share an identity, one that stores nothing, and one for each name."""
    seams = [
        {"arguments": SEAM},
        {"arguments": SEAM | {"left_where": "id > 1"}},
        {"name": "unstored", "arguments": SEAM, "config": {"store_failures": False}},
        *({"name": name, "arguments": SEAM} for name in names),
    ]
    tests = [{"seamgate.cardinality": seam} for seam in seams]
    project.model("products", "select 1 as id", config=published(max_age="1s"), data_tests=tests)


def labels(project, name, *values):
    texts = (project.warehouse.expression(literal(value)) for value in values)
    sql = " union all ".join(f"select {text} as label" for text in texts)
    unique = [{"name": "label", "data_tests": ["unique"]}]
    config = published(owner=OWNER)
    project.model(name, f"{{% raw %}}{sql}{{% endraw %}}", config=config, columns=unique)


@pytest.fixture(scope="module")
def shop(new_project, engine):
    project = copy_example(new_project())
    products(project, "since_removed")
    project.dbt("build")
    project.seamgate("promote")

    NIGHTS[1].deliver(project.folder)
    edit(project, "models/intake/intake.yml", "version: 1", "version: 2")
    edit(project, "models/intake/intake.yml", "  action: record", "  action: reject")
    edit(project, "seeds/seeds.yml", '"50%"', '"60%"')
    products(project)
    labels(project, "labels", KEY, KEY)
    labels(project, "accepted", "a", "a")
    broken = "raise_error('s3cret') + 1" if engine == "spark" else "cast('s3cret' as integer)"
    project.model("broken", f"select {broken} as n", config=published())
    project.dbt("build", code=1)
    project.seamgate("override", "accepted", "--reason", HOSTILE, "--by", OWNER, "--until", "1d")
    project.seamgate("promote", code=1)
    return project


@pytest.fixture(scope="module")
def written(shop):
    return shop.seamgate("report", "--json").json


@pytest.fixture(scope="module")
def page(shop, written):
    file = shop.folder / "target/seamgate_report.html"
    assert written["file"] == str(file.resolve())
    return Page(file.read_text("utf-8"))


def numbers(card):
    """A check's table, oldest first, without the time."""
    rows = re.findall(r"<tr><td><time>.*", card.source)
    return [row.split("<td>")[2:] for row in reversed(rows)]


def test_it_says_what_is_served_and_how_old(page):
    assert page.all("title")[0].text == "4 models held · orders on prod"
    rows = [Page(row).text for row in page.section("served").source.split("<tr>")[2:]]
    worst_first = ["fct_orders", "broken", "labels", "revenue", "products"]
    assert ([row.split()[0] for row in rows[:5]], len(rows)) == (worst_first, 8)
    assert "held build_failed nothing" in rows[1]
    assert re.search(r"newer build held upstream_held release 1 .* \d+[sm] of 26h allowed", rows[3])
    assert re.search(r"stale release 2 .* \d+[sm] of 1s allowed", rows[4])


def test_a_cause_is_told_once_with_its_evidence_and_chains(page):
    causes = page.section("held").all("article")
    assert [cause.all("b")[0].text for cause in causes] == ["fct_orders", "labels", "broken"]
    seam = causes[0]
    assert seam.all("h3")[0].text == "one_customer_per_order failed, with 22 failures"
    assert seam.all("table")[0].text.endswith("problem 4 20 2 duplicate_right_key")
    assert [chain.text for chain in seam.all("ol")] == [
        "fct_orders check_failed",
        "fct_orders check_failed revenue upstream_held",
    ]
    assert "> 22 or" in seam.text and "seamgate explain fct_orders" in seam.text
    assert "s3cret" in causes[2].text


def test_the_equation_has_the_tables_own_counts(shop, page):
    counts = [
        shop.sql(f"select count(order_id) from {shop.schema}.{table}")[0][0]
        for table in ("orders", "rejected_orders", "pending_orders")
    ]
    expected = "{} identifiers = {} accepted + {} rejected + {} pending"
    assert expected.format(sum(counts), *counts) in page.section("equation").text


def test_each_kind_of_check_is_charted_across_runs(page):
    cards = {card.all("h3")[0].text: card for card in page.section("checks").all("article")}
    assert next(iter(cards)) == "one_customer_per_order"
    titles = {name: [c.text for c in card.all("figcaption")] for name, card in cards.items()}
    assert titles["one_customer_per_order"] == ["Fan-out", "Unmatched left rows"]
    assert titles["arrivals_match_control_file"][0] == "Source against landed"
    assert titles["arrivals_are_usual"][0] == "The band"
    assert titles["few_orders_kept_out"][0] == "Rejections by reason"
    assert numbers(cards["one_customer_per_order"]) == [
        ["pass", "1", "1", "0"],
        ["fail", "2", f"{(115 + 20) / 115:.4f}", "0"],
    ]
    assert numbers(cards["arrivals_match_control_file"]) == [
        ["pass", "121", "121", "0"],
        ["pass", "124", "124", "0"],
    ]
    worst = cards["one_customer_per_order"].one("details", "The worst rows")
    assert worst.text.endswith("4 20 2 duplicate_right_key")
    assert titles["unstored"] == [] and "stored no totals" in cards["unstored"].text


def test_changes_are_marked_where_they_happened(page, written):
    changes = {check["name"]: check["changes"] for check in written["checks"] if check["changes"]}
    assert changes == {
        "arrivals_are_usual": [
            {"run": 1, "summary": "arrivals_are_usual changed: min_width from 50% to 60%"}
        ],
        "few_orders_kept_out": [{"run": 1, "summary": "the rules changed: version 1 to 2"}],
    }
    card = page.section("checks").one("article", "few_orders_kept_out")
    assert "1 the rules changed: version 1 to 2" in card.text
    assert card.source.count('class="major">1</text>') == len(card.all("svg")) == 2
    assert "since_removed was removed" in page.section("changes").text


def test_twin_checks_are_apart_and_a_removed_one_is_gone(written):
    seams = [check for check in written["checks"] if check["model"] == "products"]
    left_rows = [[run["totals"].get("left_rows") for run in check["runs"]] for check in seams]
    assert sorted(left_rows, key=str) == [[0, 0], [1, 1], [None, None]]


def test_users_text_stays_text_and_nothing_is_fetched(page):
    assert KEY in page.section("held").text
    assert f"{HOSTILE} {OWNER}" in page.section("overrides").text
    assert "standing" in page.section("overrides").text
    assert not {"script", "img", "link", "iframe"} & {tag for tag, _ in page.tags}
    links = {v for _, given in page.tags for k, v in given.items() if k.endswith(("href", "src"))}
    assert links == {"#served", "#held", "#equation"}
    assert not re.search(r"url\(|@import", page.source)


@pytest.mark.engines("duckdb")
@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
def test_it_fits_a_phone_and_a_desk_in_light_and_dark(page, tmp_path):
    screens = [(360, "light"), (360, "dark"), (800, "light"), (1280, "dark")]
    for (width, scheme), seen in zip(
        screens, laid_out(page.source, tmp_path, screens), strict=True
    ):
        assert (seen["overflow"], seen["fetched"], seen["cut_labels"]) == (0, 0, []), width
        ink, paper = (int(re.search(r"\d+", colour)[0]) for colour in seen["colours"])
        assert (paper - ink if scheme == "light" else ink - paper) > 180
        assert len(seen["charts"]) == 16 and min(seen["charts"]) > 280
        assert not {"script", "img"} & set(seen["tags"])
        assert KEY in seen["text"] and HOSTILE in seen["text"]


@pytest.mark.engines("duckdb")
def test_it_needs_no_artifacts_and_can_leave_out_values_and_runs(shop):
    options = ("--target-path", "absent", "--no-values", "--runs", "1", "-o", "new/page.html")
    assert shop.seamgate("report", *options).stdout.endswith("new/page.html\n")
    page = Page((shop.folder / "new/page.html").read_text("utf-8"))
    assert [word for word in ("s3cret", "alert", "longlong") if word in page.source] == []
    assert "its build failed (details left out)" in page.text
    assert "1 offending key on 22 rows" in page.text
    card = page.section("checks").one("article", "one_customer_per_order")
    assert [row[0] for row in numbers(card)] == ["fail"]


@pytest.mark.engines("duckdb")
def test_a_file_that_cannot_be_written_is_a_clear_error(shop):
    assert (
        "not written to models: Is a directory"
        in shop.seamgate("report", "-o", "models", code=2).text
    )


@pytest.mark.engines("duckdb")
def test_before_the_first_promotion(project):
    assert "Run `dbt build` first" in project.seamgate("report", code=3).text
    project.model("only", "select 1 as id", config=published())
    project.dbt("build")
    project.seamgate("report", "-o", "page.html")
    page = Page((project.folder / "page.html").read_text("utf-8"))
    assert page.all("h1")[0].text == "Nothing has been promoted yet"
    assert page.all("section") == []
