"""The YAML and the commands in the README and the pages about the gate."""

import re
import shlex

import pytest
import yaml

from harness.docs import blocks, yaml_blocks
from harness.gate import promote, served
from harness.project import ROOT
from harness.warehouses import Table
from seamgate.cli import COMMANDS

JOIN = (
    "select o.id from {{ ref('orders') }} as o "
    "left join {{ ref('customers') }} as c on o.customer_id = c.customer_id"
)


@pytest.fixture
def project(project):
    orders = Table("id integer, customer_id integer", [(n, n) for n in range(1, 401)])
    project.load(orders=orders, customers=Table("customer_id integer", [1, 2]))
    for name in ("orders", "customers"):
        project.write(f"models/{name}.sql", f"select * from {{{{ source('raw', '{name}') }}}}")
    project.write("models/marts/fct_orders.sql", JOIN)
    return project


def run(project, lines, **variables):
    """Run each line's dbt or seamgate command, and return their exit codes."""
    codes = []
    for line in lines:
        command = re.search(r"\b(dbt|seamgate) .*", line)[0]
        program, *args = shlex.split(re.sub(r"\$(\w+)", lambda m: variables[m[1]], command), True)
        codes.append(project.start(program, *args).wait().code)
    return codes


@pytest.mark.engines("duckdb")
def test_the_readme_gates_a_project(project):
    packages, models = yaml_blocks("README.md")
    packages["packages"][0]["local"] = str(ROOT)
    project.write("packages.yml", packages)
    project.write("models/marts/marts.yml", models)
    assert run(project, blocks("README.md", "sh")[1].splitlines()) == [0, 0, 0, 0]
    assert len(served(project, "fct_orders")) == 400


@pytest.mark.engines("duckdb")
def test_the_tutorial(project):
    _, publish, declare, hold, mend = (b.splitlines() for b in blocks("tutorial.md", "sh"))
    project.write("models/marts/marts.yml", blocks("tutorial.md", "yaml")[0])
    assert run(project, publish + declare) == [0, 0, 0]
    assert "relationship: many_to_one" in (project.folder / "models/marts/marts.yml").read_text()

    customers = (project.folder / "models/customers.sql").read_text()
    project.write("models/customers.sql", f"{customers}\n{blocks('tutorial.md', 'sql')[0]}")
    assert run(project, hold) == [1, 1, 0, 0]
    assert project.sql(f"select count(*) from {project.schema}.fct_orders") == [(401,)]
    assert len(served(project, "fct_orders")) == 400

    project.write("models/customers.sql", customers)
    assert run(project, mend) == [0, 0]


@pytest.mark.engines("duckdb")
def test_the_meta_keys_the_vars_and_a_check_on_two_rungs(project):
    models, variables = yaml_blocks("publishing.md")
    models["models"].append({"name": "fct_orders", "data_tests": yaml_blocks("ladder.md")[0]})
    project.write("models/revenue.sql", "select count(*) as id from {{ ref('fct_orders') }}")
    project.write("models/marts.yml", models)
    project.configure(**variables, models={"shop": {"+materialized": "table"}})

    project.load(customers=Table("customer_id integer", [1, 1]))
    project.dbt("build")
    (revenue,) = project.seamgate("promote", "--json").json["models"]
    assert (revenue["outcome"], revenue["owner"], len(revenue["warnings"])) == (
        "published",
        "finance",
        1,
    )
    project.load(customers=Table("customer_id integer", [1, 1, 2, 2]))
    project.dbt("build", code=1)
    assert promote(project, code=1) == {"revenue": "upstream_held"}


@pytest.mark.engines("duckdb")
def test_the_runbook_adopts_a_schema_and_runs_its_jobs(project):
    adoption, actions = (yaml.safe_load(block) for block in blocks("runbook.md", "yaml"))
    adoption["models"]["shop"]["+materialized"] = "table"
    project.configure(**adoption)
    project.sql("create schema analytics", "create table analytics.fct_orders as select 0 as id")
    project.dbt("build")
    assert promote(project, "--adopt") == {"fct_orders": "published"}
    assert project.sql("select count(*) from analytics.fct_orders") == [(400,)]

    summary = project.folder / "summary.md"
    jobs = [step["run"] for step in actions["steps"][1:]]
    jobs += re.findall(r'bash_command="(.*?)"', blocks("runbook.md", "python")[0])
    jobs += blocks("runbook.md", "sh")[0].splitlines()
    assert run(project, jobs, GITHUB_STEP_SUMMARY=str(summary)) == [0] * 6
    assert "fct" in summary.read_text()


def test_every_page_is_linked_and_every_link_leads_somewhere():
    readme = ROOT / "README.md"
    for page in [readme, *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.M)
                slugs = [re.sub(r"[^\w\- ]", "", text).replace(" ", "-") for text in headings]
                assert anchor in slugs, (page.name, path, anchor)
    for page in ROOT.glob("docs/*.md"):
        assert f"(docs/{page.name})" in readme.read_text("utf-8")


def test_every_command_is_in_the_manual():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    assert [name for name in COMMANDS if not re.search(f"(## |`){name}\\b", page)] == []
