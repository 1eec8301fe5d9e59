"""The verdict's property test at length: `python -m benchmarks.sequences`."""

from collections import Counter

import click

from verdict.sequences import play


@click.command()
@click.option("--sequences", type=click.IntRange(1), default=10_000, help="How many to play.")
@click.option("--seed", type=click.IntRange(0), default=0, help="That of the first.")
def main(sequences: int, seed: int) -> None:
    """Judge random sequences of jobs and commands against a simulated truth."""
    counts: Counter[str] = Counter()
    wrong = []
    for number in range(seed, seed + sequences):
        try:
            counts += play(number)
        except AssertionError as error:
            wrong.append(str(error))
    rows = {"sequences": sequences, "sequences with a wrong verdict": len(wrong)}
    click.echo("| What | Count |\n|---|---:|")
    for what, count in [*rows.items(), *sorted(counts.items())]:
        click.echo(f"| {what} | {count:,} |")
    if wrong:
        raise click.ClickException(f"The shortest wrong one is {min(wrong, key=len)}")


if __name__ == "__main__":
    main()
