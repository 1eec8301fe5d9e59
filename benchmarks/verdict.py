"""What the verdict costs as the project grows, and as the ledger does."""

import gc
import shutil
import tracemalloc
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random

from benchmarks.long_ledger import LongLedger
from benchmarks.measure import Figure, Settings, figure, new_project, time_rounds
from seamgate.assess.assessment import assess
from seamgate.assess.hold_rows import hold_rows
from seamgate.assess.judged_run import read_artifacts
from seamgate.commit.session import open_ledger
from seamgate.plan.promotion import plan
from seamgate.verdict.horizon import horizon
from seamgate.verdict.judge import Outcome
from seamgate.verdict.judge import judge as judge_run
from seamgate.verdict.timeline import Timeline
from seamgate.verdict.warnings import warnings
from verdict.records import check, node, source
from verdict.story import Story

MODELS, RUNS, FEW_RUNS, LAYERS = 5_000, 1_000, 10, 10


def figures(settings: Settings) -> Iterator[Figure]:
    yield from by_size(settings)
    for is_troubled in (False, True):
        yield by_runs(settings, is_troubled)


def by_size(settings: Settings) -> Iterator[Figure]:
    models = max(1_000, settings.rows(MODELS))
    large, small = judging(models), judging(models // 10)
    gc.collect()
    gc.freeze()  # The collector would charge the small project for the large one's records.
    seconds = time_rounds(settings, {"large": large, "small": lambda: [small() for _ in range(10)]})
    megabytes = [[peak_megabytes(task)] for task in (large, small)]
    gc.unfreeze()
    what = f"verdict, {models:,} models and {4 * models:,} tests"
    tenth = [total / 10 for total in seconds["small"]]
    yield figure(f"The {what}", "a tenth of the size", 12, seconds["large"], tenth)
    yield figure(f"Peak MB of the {what}", "a tenth of the size", 12, *megabytes)


def judging(models: int) -> Callable[[], None]:
    """The second night of a project in layers. One model in a hundred fails, and as many warn."""
    random, width = Random(1), models // LAYERS
    parts = [source(f"m0_{n}") for n in range(width)]
    good, bad = [], []
    for layer, n in ((layer, n) for layer in range(1, LAYERS + 1) for n in range(width)):
        name = f"m{layer}_{n}"
        parents = dict.fromkeys(f"m{layer - 1}_{k}" for k in (n, random.randrange(width)))
        kind = ("table", "view", "table", "incremental")[(layer + n) % 4] if layer > 1 else "view"
        is_published = layer > LAYERS - 2
        group = "finance" if is_published and n % 5 == 0 else None
        checks = [
            check(f"{name}_unique", name),
            check(f"{name}_not_null", name),
            check(f"{name}_fresh", name, severity="warn"),
            check(f"{name}_seam", name, *parents, type="seamgate.cardinality"),
        ]
        parts += [node(name, kind, *parents, publish=is_published, group=group), *checks]
        statuses = [
            "",
            ":fail" * (layer == 5 and n % 10 == 0),
            "",
            ":warn" * (layer == 7 and n % 10 == 0),
            "",
        ]
        names = [name, *(declared.name for declared in checks)]
        good += names
        bad += map(str.__add__, names, statuses)
    story = Story(*parts)
    story.dbt(" ".join(good))
    story.promote()
    run = story.dbt(" ".join(bad))
    read = story.ledger.assess(story.manifest, run)

    def judge() -> None:
        manifest = replace(story.manifest)  # Without what it has cached.
        timeline = Timeline(manifest, read.judgement.assessor.timeline.history)
        judgement = judge_run(timeline, [run.id], read.candidates)
        warnings(judgement, {}, read.candidates)
        assert horizon(judgement) and hold_rows(judgement, {})
        assert judgement.having(Outcome.HELD) and judgement.having(Outcome.PUBLISHED)

    return judge


def peak_megabytes(task: Callable[[], None]) -> float:
    gc.collect()
    tracemalloc.start()
    task()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 2**20


def by_runs(settings: Settings, is_troubled: bool) -> Figure:
    """All that `promote --dry-run` reads and works out, once it has a connection."""
    counts = (max(2 * FEW_RUNS, settings.rows(RUNS)), FEW_RUNS)
    with new_project("duckdb") as project:
        long = LongLedger(project, is_troubled)
        grown = {count: (long.grown_to(count), read_artifacts(long.settings)) for count in counts}
        seconds: dict[int, list[float]] = {count: [] for count in counts}
        for count in counts * settings.repeats:
            file, artifacts = grown[count]
            shutil.copy(file, long.file)
            with open_ledger(long.settings) as ledger:
                gc.collect()
                start = settings.clock()
                assessment = assess(long.settings, ledger, artifacts)
                _, report = plan(assessment, adopt=False, quarantine_rows=None)
                seconds[count].append(settings.clock() - start)
            long.check(report)
    work = f"The verdict, {counts[0]:,} runs in the ledger"
    work += ", with models held or never rebuilt all that time" if is_troubled else ""
    return figure(work, f"{FEW_RUNS} runs", 1.5, *seconds.values())
