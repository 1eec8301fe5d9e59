"""source_count against counting each side by day, by hand."""

from collections.abc import Iterator

from benchmarks import measure
from benchmarks.measure import Figure, Settings

# A fifth on PostgreSQL, where full size would take minutes.
ROWS = {"duckdb": 20_000_000, "postgres": 4_000_000}
YEAR = 365 * 86400
ZONES = {
    "UTC": "cast(sold_at as date)",
    "America/Chicago": "cast(sold_at at time zone 'UTC' at time zone 'America/Chicago' as date)",
}
SIDES = ("sold", "landed")


def figures(settings: Settings) -> Iterator[Figure]:
    for engine in (engine for engine in ROWS if engine in settings.engines):
        size = settings.rows(ROWS[engine])
        with measure.new_project(engine) as project:
            raw = project.warehouse.raw
            sales = f"""select
                    timestamp '2023-01-01 06:00:00'
                    + floor((n - 1) * {YEAR / size}) * interval '1 second' as sold_at,
                    cast(n % 9973 * 0.01 as decimal(12, 2)) as amount
                from generate_series(1, {size}) as numbers(n)"""
            for side in SIDES:
                project.sql(f"create table {raw}.{side} as {sales}")
                project.sql(f"vacuum analyze {raw}.{side}")
            seams = {
                f"check_{number}": (zone, sums)
                for number, (zone, sums) in enumerate((z, s) for z in ZONES for s in (False, True))
            }
            checks = [_check(name, *seam) for name, seam in seams.items()]
            measure.declare_sources(project, {"sold": [], "landed": checks})
            compiled = measure.compiled(project)
            for name, (zone, sums) in seams.items():
                totals = f"{ZONES[zone]}, count(*)" + (", sum(amount)" if sums else "")
                by_hand = {side: f"select {totals} from {raw}.{side} group by 1" for side in SIDES}
                queries = {"check": compiled[name], **by_hand}
                seconds, answers = measure.time_queries(settings, project, queries)
                assert answers["check"][0][:4] == (0, len(answers["sold"]), size, size), answers
                yield measure.figure(
                    f"`source_count`, {measure.millions(size)} rows a side, "
                    f"{'count and sum' if sums else 'count'} by day in {zone}, "
                    + measure.ENGINE_NAMES[engine],
                    "one group by on each side",
                    1.2,
                    seconds["check"],
                    measure.together(*(seconds[side] for side in SIDES)),
                )


def _check(name: str, zone: str, sums: bool) -> dict[str, object]:
    arguments = {
        "source_table": "source('raw', 'sold')",
        "interval_column": "sold_at",
        "time_zone": zone,
        "sums": ["amount"] if sums else [],
    }
    return {"seamgate.source_count": {"name": name, "arguments": arguments}}
