"""reconciliation against the query that someone would write by hand for one project."""

from collections.abc import Iterator

from benchmarks import measure
from benchmarks.measure import Figure, Settings
from harness.project import Project

# A fifth on PostgreSQL, where full size would take minutes.
IDENTIFIERS = {"duckdb": 10_000_000, "postgres": 2_000_000}
STATES = {"accepted": "n % 20 > 1", "rejected": "n % 20 = 1", "pending": "n % 20 = 0"}
BY_HAND = """
select count(*) from (
    select id
    from (
        select id, 1 as arrived, 0 as accepted, 0 as rejected, 0 as pending from {raw}.arrivals
        union all select id, 0, 1, 0, 0 from {raw}.accepted
        union all select id, 0, 0, 1, 0 from {raw}.rejected
        union all select id, 0, 0, 0, 1 from {raw}.pending
    ) as everything
    group by id
    having sum(arrived) = 0 or sum(accepted) + sum(rejected) + sum(pending) <> 1
) as offenders
"""


def prepare(project: Project, size: int) -> str:
    """Load `arrivals` and a table for each state, and give the check's SQL."""
    raw = project.warehouse.raw
    # Multiplying by a unit modulo a prime scatters the identifiers, and keeps them apart.
    identifiers = f"""select cast(n as bigint) * 48271 % 2147483647 as id
        from generate_series(1, {size}) as numbers(n)"""
    for name, condition in {"arrivals": "true", **STATES}.items():
        table = f"{raw}.{name}"
        project.sql(f"create table {table} as {identifiers} where {condition}")
        project.sql(f"vacuum analyze {table}")
    arguments = {
        "input": "source('raw', 'arrivals')",
        "keys": "id",
        "outputs": {state: f"source('raw', '{state}')" for state in STATES},
    }
    check = {"seamgate.reconciliation": {"name": "check", "arguments": arguments}}
    measure.declare_sources(project, {"arrivals": [check], **dict.fromkeys(STATES, ())})
    return measure.compiled(project)["check"]


def figures(settings: Settings) -> Iterator[Figure]:
    for engine in (engine for engine in IDENTIFIERS if engine in settings.engines):
        size = settings.rows(IDENTIFIERS[engine])
        with measure.new_project(engine) as project:
            by_hand = BY_HAND.format(raw=project.warehouse.raw)
            queries = {"check": prepare(project, size), "hand": by_hand}
            seconds, answers = measure.time_queries(settings, project, queries)
        assert answers["check"][0][:3] == (0, size, size) and answers["hand"] == [(0,)], answers
        yield measure.figure(
            f"`reconciliation`, {measure.millions(size)} identifiers, three states, "
            + measure.ENGINE_NAMES[engine],
            "one hand-written union and group by",
            1.3,
            seconds["check"],
            seconds["hand"],
        )
