"""--summary and --notify, through real dbt, to a receiver on loopback."""

import re
import shutil

import pytest

from harness.docs import blocks
from harness.gate import UNIQUE_ID, outcomes, published, ref, served, source
from harness.warehouses import Table

pytestmark = pytest.mark.engines("duckdb")

KEY = "<b>O'Hara</b> @channel"
SEAM = {
    "left": "ref('customers')",
    "right": "ref('customers')",
    "keys": "name",
    "relationship": "many_to_one",
    "output": "unchecked",
}


def deliver(project, *names):
    project.load(customers=Table("name varchar", list(names)))


@pytest.fixture(scope="module")
def nights(new_project, tmp_path_factory):
    """Restores a project as it was: built and `good`, or published and then built `bad`."""
    project, copies = new_project(), tmp_path_factory.mktemp("nights")
    deliver(project, KEY, "b")
    project.model("customers", source("customers"))
    seam = {"seamgate.cardinality": {"name": "one_customer", "arguments": SEAM}}
    project.model("fct", ref("customers"), config=published(owner="finance"), data_tests=[seam])
    project.model("revenue", ref("fct"), config=published(owner="finance"))
    lenient = {"unique": {"name": "names_are_unique", "config": {"severity": "warn"}}}
    columns = [{"name": "name", "data_tests": [lenient]}]
    project.model("names", ref("customers"), config=published(), columns=columns)
    board = {"name": "sales_board", "type": "dashboard", "owner": {"name": "Ada"}}
    project.write("models/board.yml", {"exposures": [board | {"depends_on": ["ref('fct')"]}]})
    project.dbt("build")
    shutil.copytree(project.folder, copies / "good", symlinks=True)
    project.seamgate("promote")
    deliver(project, KEY, KEY, "b")
    project.dbt("build", code=1)
    shutil.copytree(project.folder, copies / "bad", symlinks=True)

    def restore(night):
        shutil.rmtree(project.folder)
        shutil.copytree(copies / night, project.folder, symlinks=True)
        return project

    return restore


def steady(text, project):
    """Without what differs from one run to the next."""
    text = text.replace(project.schema, "shop").replace("\N{ZERO WIDTH SPACE}", "")
    return re.sub(r"built \w+ ago", "built 24h ago", re.sub(r"_[0-9a-f]{8}\b", "_0a1b2c3d", text))


def test_a_hold_is_told_as_the_manual_shows(nights, webhook):
    project = nights("bad")
    project.write("summary.md", "An earlier step.\n")
    options = ("--summary", "summary.md", "--notify", f"json://{webhook.address}/s3cret")
    done = project.seamgate("promote", "--json", *options, code=1)
    assert outcomes(done) == {
        "fct": "check_failed",
        "revenue": "upstream_held",
        "names": "published",
    }
    assert done.stderr == ""

    (received,) = webhook.received
    told = steady(f"{received['title']}\n\n{received['message']}\n", project)
    assert [told.replace(KEY, "Dogwood")] == blocks("notifications.md", "text")
    assert received["type"] == "failure" and "@channel" not in received["message"]

    summary = steady((project.folder / "summary.md").read_text("utf-8"), project)
    assert summary.startswith("An earlier step.\n\n## seamgate, shop on prod. Release 2")
    assert "| \\<b\\>O'Hara\\</b\\> @channel | 2 | 2 | duplicate_right_key |" in summary
    for line in told.splitlines()[1:]:
        assert line.removeprefix("• ") in summary.replace("\\", "") or "Row:" in line


def test_no_values_leaves_out_rows_and_database_errors(nights, webhook):
    project = nights("bad")
    project.model("number", "select cast(name as integer) as n from {{ ref('customers') }}")
    project.model("total", ref("number"), config=published())
    env = {"SEAMGATE_NOTIFY": f"json://{webhook.address}/a json://{webhook.address}/b"}
    done = project.seamgate("run", "--no-values", "--summary", "summary.md", code=1, env=env)
    assert "Hara" in done.stdout
    assert len(webhook.received) == 2
    for text in (
        webhook.received[0]["message"],
        (project.folder / "summary.md").read_text("utf-8"),
    ):
        assert "Hara" not in text
        assert "its build failed (details left out)" in text
        assert "1 offending key on 4 rows" in text


def test_a_good_night_is_summarized_and_notifies_only_on_request(nights, webhook):
    options = ("--summary", "summary.md", "--notify", f"json://{webhook.address}/")
    project = nights("good")
    project.seamgate("promote", *options)
    assert "Release 1: 3 published" in (project.folder / "summary.md").read_text("utf-8")
    assert webhook.received == []
    nights("good").seamgate("promote", "--notify-always", *options)
    assert [(body["type"], body["title"]) for body in webhook.received] == [
        ("success", "seamgate, shop on prod. Release 1: 3 published")
    ]


def test_a_dry_run_is_summarized_and_notifies_nobody(nights, webhook):
    project = nights("bad")
    options = ("--summary", "summary.md", "--notify", f"json://{webhook.address}/")
    project.seamgate("promote", "--dry-run", *options, code=1)
    assert "### Would be published" in (project.folder / "summary.md").read_text("utf-8")
    assert webhook.received == []


@pytest.mark.parametrize(("night", "code", "rows"), [("good", 0, 2), ("bad", 1, 3)])
def test_failures_are_warnings_and_never_show_the_url(nights, webhook, night, code, rows):
    project = nights(night)
    urls = (f"--notify=json://user:s3cret@{webhook.address}/refuse-s3cret", "nonsense://s3cret")
    options = ("--summary", "absent/summary.md", "--notify-always", *urls)
    done = project.seamgate("promote", "--json", *options, code=code)
    assert outcomes(done)["names"] == "published"
    assert len(served(project, "names", "name")) == rows
    assert done.stderr.splitlines() == [
        "Warning: The summary was not written to absent/summary.md: No such file or directory.",
        "Warning: Notification URL 2 is not one that Apprise can use.",
        "Warning: Notification URL 1 (JSON) could not be reached, or refused the message.",
    ]
    assert "s3cret" not in done.output


def test_a_command_that_stops_says_so(nights, webhook):
    project = nights("good")
    (project.folder / "target/run_results.json").unlink()
    project.seamgate("promote", "--notify", f"json://{webhook.address}/", code=3)
    (received,) = webhook.received
    assert received["title"] == f"seamgate promote stopped, in {project.folder.name}"
    assert received["type"] == "failure"
    assert received["message"].startswith("Exit 3. There is no dbt run that can be judged.")
    assert "run_results.json" in received["message"]


def test_a_hold_is_told_once_though_another_job_ran_before_promote(nights, webhook):
    project = nights("bad")
    for _ in range(2):
        project.dbt("run", "--select", "customers")
        project.seamgate("promote", "--notify", f"json://{webhook.address}/")
    (received,) = webhook.received
    assert received["type"] == "failure"
    assert "fct is held" in received["message"]
    assert "one_customer failed, with 4 failures" in received["message"]


@pytest.mark.parametrize("words", [["promote"], ["promote", "--notify-always"], ["run", "-x"]])
def test_a_url_without_its_option_is_refused_and_not_shown(project, words):
    done = project.seamgate(*words, "json://127.0.0.1/s3cret", code=2)
    assert "A URL needs --notify before it." in done.text
    assert "s3cret" not in done.output


def test_many_held_models_are_named_before_anything_is_cut(project, webhook):
    names = [f"held_{number:02}_of_the_daily_revenue" for number in range(25)]
    for name in names:
        project.model(name, f"select no_such_{'x' * 900}", config=published())
    project.dbt("build", code=1)
    project.seamgate("promote", "--notify", f"json://{webhook.address}/", code=1)
    (received,) = webhook.received
    assert sorted(set(re.findall(r"held_\d\d\w*", received["message"]))) == names


def test_a_job_that_is_halfway_is_no_news_and_its_failure_is(project, webhook):
    project.model("twice", "select 1 as id union all select 1", columns=UNIQUE_ID)
    project.model("mart", ref("twice"), config=published())
    project.model("other", "select 1 as id", config=published())
    options = ("promote", "--notify", f"json://{webhook.address}/")
    project.dbt("run", "--select", "+mart")
    project.dbt("build", "--select", "other")
    project.seamgate(*options)
    assert webhook.received == []
    project.dbt("test", code=1)
    project.seamgate(*options, code=1)
    (received,) = webhook.received
    assert "unique on twice.id failed" in received["message"]
