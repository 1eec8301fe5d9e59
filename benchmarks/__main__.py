"""Run the benchmarks and print their figures as a Markdown table."""

import importlib
import pkgutil
import time

import click

import benchmarks
from benchmarks.measure import ENGINE_NAMES, Figure, Settings


def table_row(figure: Figure) -> str:
    target = "" if figure.target is None else f"{figure.target:g}"
    missed = figure.target is not None and figure.ratio > figure.target
    cells = [
        *(figure.work, figure.baseline),
        *(f"{figure.seconds:.3g}", f"{figure.baseline_seconds:.3g}"),
        *(f"{figure.ratio:.2f}" + (" (missed)" if missed else ""), target),
    ]
    return f"| {' | '.join(cells)} |"


@click.command()
@click.argument("names", nargs=-1)
@click.option("--scale", type=click.FloatRange(0, min_open=True), default=1.0, help="Of full size.")
@click.option("--repeats", type=click.IntRange(1), default=Settings.repeats, help="Rounds.")
@click.option(
    "--engine",
    "engines",
    type=click.Choice(list(ENGINE_NAMES)),
    multiple=True,
    default=Settings.engines,
)
@click.option("--cpu", is_flag=True, help="Count this process's CPU time: only for DuckDB's SQL.")
def main(
    names: tuple[str, ...], scale: float, repeats: int, engines: tuple[str, ...], cpu: bool
) -> None:
    """Run the benchmarks whose module names contain one of NAMES, or all of them."""
    found = [m.name for m in pkgutil.iter_modules(benchmarks.__path__) if m.name != "__main__"]
    chosen = [name for name in found if not names or any(part in name for part in names)]
    modules = [importlib.import_module(f"benchmarks.{name}") for name in chosen]
    runnable = [module for module in modules if hasattr(module, "figures")]
    if not runnable:
        raise click.UsageError(f"No benchmark is named like {' or '.join(names)}.")

    settings = Settings(scale, repeats, engines, time.process_time if cpu else time.perf_counter)
    click.echo("| Work | Baseline | Measured | Its baseline | Ratio | Target |")
    click.echo("|---|---|---:|---:|---:|---:|")
    for module in runnable:
        for figure in module.figures(settings):
            click.echo(table_row(figure))


if __name__ == "__main__":
    main()
