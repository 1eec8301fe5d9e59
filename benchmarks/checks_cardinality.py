"""cardinality against the dbt tests that people combine to the same end."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from benchmarks import measure, tpch
from benchmarks.measure import Figure, Settings
from harness.project import Project

ORDERS = 20_000_000
SALES, PRICES = 10_000_000, 100_000
RANGE = "l.sold_on between r.valid_from and r.valid_to"
BASELINE = "dbt's tests"
# TPC-H's customers are numbered 1, 2, 3. These have other kinds of key, or each key twice.
KEYS = {"scattered": "customer_id * 48271 % 2147483647", "text": "'c' || customer_id"}
DERIVED = {
    **{
        f"{kind}_{table}": f"select {key} as customer_id from {{raw}}.{table}"
        for kind, key in KEYS.items()
        for table in ("orders", "customer")
    },
    "profiles": "select customer_id from {raw}.customer",
    "contacts": "select customer_id from {raw}.customer cross join (values (1), (2)) as twice(n)",
}


@dataclass(frozen=True)
class Seam:
    """A left join on `customer_id`. The larger side stands in for the model."""

    relationship: str
    left: str
    right: str
    target: float
    note: str = ""

    @property
    def name(self) -> str:
        return f"{self.left}_{self.right}"

    @property
    def child_and_parent(self) -> tuple[str, str]:
        flipped = self.relationship == "one_to_many"
        return (self.right, self.left) if flipped else (self.left, self.right)


LOOKUP = Seam("many_to_one", "orders", "customer", 1.0, "serial keys, ")
OTHERS = [
    *(Seam("many_to_one", f"{k}_orders", f"{k}_customer", 1.0, f"{k} keys, ") for k in KEYS),
    Seam("one_to_many", "customer", "orders", 1.3),
    Seam("one_to_one", "customer", "profiles", 1.3),
    Seam("many_to_many", "orders", "contacts", 1.3),
]


def figures(settings: Settings) -> Iterator[Figure]:
    if "duckdb" in settings.engines:
        yield from _figures(settings, "duckdb", ORDERS, [LOOKUP, *OTHERS])
    if "postgres" in settings.engines:
        yield from _figures(settings, "postgres", ORDERS, [LOOKUP])
        # A tenth, as full size would take many minutes.
        yield from _figures(settings, "postgres", ORDERS // 10, OTHERS)
    for engine in ("duckdb", "postgres"):
        if engine in settings.engines:
            yield _condition(settings, engine)


def _condition(settings: Settings, engine: str) -> Figure:
    """Sales over 1,000 days, against ten prices for each product."""
    sales, products = settings.rows(SALES), settings.rows(PRICES) // 10 or 1
    with measure.new_project(engine) as project:
        raw = project.warehouse.raw
        numbers = "(select cast(n as bigint) as n from generate_series(0, {} - 1) as s (n)) as s"
        day = "date '2022-01-01' + cast({} as integer)"
        project.sql(
            f"create table {raw}.sales as select n * 48271 % {products} as product_id, "
            f"{day.format('n * 7919 % 997')} as sold_on from {numbers.format(sales)}",
            f"create table {raw}.prices as select n % {products} as product_id, n as price, "
            f"{day.format(f'floor(n / {products}) * 100')} as valid_from, "
            f"{day.format(f'floor(n / {products}) * 100 + 99')} as valid_to "
            f"from {numbers.format(products * 10)}",
            *(f"vacuum analyze {raw}.{table}" for table in ("sales", "prices")),
        )
        arguments = {"left": _source("sales"), "right": _source("prices"), "keys": "product_id"}
        arguments |= {"condition": RANGE, "relationship": "many_to_one"}
        check = {"seamgate.cardinality": {"name": "priced", "arguments": arguments}}
        measure.declare_sources(project, {"sales": [check], "prices": []})
        # What the check asks first, to refuse a runaway, is part of its cost.
        largest = f"select count(*) as n from {raw}.prices group by product_id"
        bound = f"select (select count(*) from {raw}.sales), max(n) from ({largest}) as counted"
        queries = {
            "check": f"{bound};\n{measure.compiled(project)['priced']}",
            "join": f"select count(*), sum(r.price) from {raw}.sales as l left join {raw}.prices "
            f"as r on l.product_id = r.product_id and {RANGE}",
        }
        seconds, answers = measure.time_queries(settings, project, queries, pairs=sales * 10)
    assert answers["check"][0][:7] == (0, 0, sales, products * 10, 0, 1, sales), answers
    assert answers["join"][0][0] == sales, answers
    work = (
        f"`cardinality` with a `condition`, {measure.millions(sales)} by {products * 10:,} rows, "
    )
    name = measure.ENGINE_NAMES[engine]
    return measure.figure(work + name, "the join, summed", 1.3, seconds["check"], seconds["join"])


def _declared_tests(seam: Seam) -> dict[str, object]:
    """The check, and the tests of its baseline, by name."""
    _, parent = seam.child_and_parent
    arguments = {
        "left": _source(seam.left),
        "right": _source(seam.right),
        "keys": "customer_id",
        "relationship": seam.relationship,
        "output": "exact" if seam.relationship.endswith("to_one") else "at_most",
    }
    reference = {"column_name": "customer_id", "to": _source(parent), "field": "customer_id"}
    return {
        kind: {"name": f"{seam.name}_{kind.split('.')[-1]}", "arguments": given}
        for kind, given in {"seamgate.cardinality": arguments, "relationships": reference}.items()
    }


def _source(table: str) -> str:
    return f"source('raw', '{table}')"


def compile_seams(project: Project, seams: Sequence[Seam]) -> dict[str, str]:
    tests: dict[str, list[object]] = {
        table: [
            {"unique": {"name": f"{table}_unique", "arguments": {"column_name": "customer_id"}}}
        ]
        for seam in seams
        for table in (seam.left, seam.right)
    }
    for seam in seams:
        tests[seam.child_and_parent[0]] += [{k: v} for k, v in _declared_tests(seam).items()]
    measure.declare_sources(project, tests)
    sql = measure.compiled(project)
    for seam in seams:
        if seam.relationship == "many_to_one" and not seam.right.startswith("text"):
            # What the check asked while it was compiled is part of its cost.
            extent = "select min(customer_id), max(customer_id), count(customer_id)"
            check = f"{seam.name}_cardinality"
            sql[check] = f"{extent} from {project.warehouse.raw}.{seam.right};\n{sql[check]}"
    return sql


def _baseline(seam: Seam, sql: dict[str, str], raw: str) -> list[str]:
    """Queries that each count failures, as dbt runs a test that stores nothing."""
    sides = zip(seam.relationship.split("_to_"), (seam.left, seam.right), strict=True)
    tests = [f"{seam.name}_relationships", *(f"{t}_unique" for side, t in sides if side == "one")]
    rows = f"(select count(*) from {raw}.{seam.child_and_parent[0]})"
    counts = [f"select count(*) from ({sql[test]}) as failures" for test in tests]
    return [*counts, f"select {rows} - {rows}"]


def _figures(
    settings: Settings, engine: str, full_size: int, seams: Sequence[Seam]
) -> Iterator[Figure]:
    with measure.new_project(engine) as project:
        raw = project.warehouse.raw
        tpch.load(project, settings.rows(full_size))
        for table in DERIVED.keys() & {t for seam in seams for t in (seam.left, seam.right)}:
            query = DERIVED[table].format(raw=raw)
            project.sql(f"create table {raw}.{table} as {query}", f"vacuum analyze {raw}.{table}")
        sql = compile_seams(project, seams)
        for seam in seams:
            baseline = {str(n): query for n, query in enumerate(_baseline(seam, sql, raw))}
            queries = {"check": sql[f"{seam.name}_cardinality"], **baseline}
            seconds, answers = measure.time_queries(settings, project, queries)
            assert all(rows[0][0] == 0 for rows in answers.values()), answers
            left, right = map(measure.millions, answers["check"][0][2:4])
            yield measure.figure(
                f"`cardinality`, {seam.relationship}, {left} by {right} rows, {seam.note}"
                + measure.ENGINE_NAMES[engine],
                BASELINE,
                seam.target,
                seconds.pop("check"),
                measure.together(*seconds.values()),
            )
