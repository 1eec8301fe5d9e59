"""The verdict's property test at length: `python -m benchmarks.sequences`."""

import gc
from collections import Counter

import click

from benchmarks.measure import new_project
from verdict.replay import replay
from verdict.sequences import play

TO_A_PROJECT = 25


@click.command()
@click.option("--sequences", type=click.IntRange(1), default=100_000, help="How many to play.")
@click.option("--seed", type=click.IntRange(0), default=0, help="That of the first.")
@click.option(
    "--replay",
    "engine",
    type=click.Choice(["duckdb", "postgres"]),
    help=f"Play them through real dbt too, {TO_A_PROJECT} to a project.",
)
def main(sequences: int, seed: int, engine: str | None) -> None:
    """Judge random sequences of jobs, writes and commands against a simulated truth."""
    gc.set_threshold(100_000)
    counts: Counter[str] = Counter()
    wrong = []
    for number in range(seed, seed + sequences, TO_A_PROJECT if engine else 1):
        try:
            if engine:
                with new_project(engine) as project:
                    size = min(TO_A_PROJECT, seed + sequences - number)
                    counts["verdicts that agree"] += replay(project, number, size)
            else:
                counts += play(number)
        except AssertionError as error:
            wrong.append(f"{number}: {error}" if engine else str(error))
    rows = {"sequences": sequences, "wrong": len(wrong)}
    click.echo("| What | Count |\n|---|---:|")
    for what, count in [*rows.items(), *sorted(counts.items())]:
        click.echo(f"| {what} | {count:,} |")
    if wrong:
        seeds = ", ".join(text.partition(":")[0] for text in wrong[:50])
        raise click.ClickException(f"{seeds}. The shortest is {min(wrong, key=len)}")


if __name__ == "__main__":
    main()
