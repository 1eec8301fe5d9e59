"""What PostgreSQL's readers see while releases are made.

    python -m benchmarks.readers [PROMOTIONS]

Each promotion follows a real `dbt build` of a table, an incremental model and a view. Two readers
keep selecting from all three stable views in one statement, in opposite orders.
"""

import sys

import click

from benchmarks.measure import new_project
from engines.readers import declare, reading, release


@click.command()
@click.argument("promotions", type=click.IntRange(1), default=200)
def main(promotions: int) -> None:
    with new_project("postgres") as project:
        declare(project, seamgate_keep_releases=1)
        release(project, 1)
        with reading(project) as tally:
            for night in range(2, promotions + 2):
                release(project, night)
    click.echo(f"{promotions} promotions, {tally.reads} reads, {len(tally.nights)} releases seen")
    click.echo(f"failed reads: {tally.failed.total()}")
    for error, times in tally.failed.items():
        click.echo(f"  {times} x {error}")
    click.echo(f"mixed releases within one statement: {tally.mixed}")
    click.echo(f"reads that missed rows: {tally.short}")
    click.echo(f"longest read: {tally.longest_seconds:.2f} s")
    sys.exit(bool(tally.failed or tally.mixed or tally.short))


if __name__ == "__main__":
    main()
