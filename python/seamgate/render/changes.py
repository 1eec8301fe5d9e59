"""What an override, a rollback, a reset or a purge did."""

from datetime import timedelta

from seamgate.counts import amount
from seamgate.durations import describe_duration
from seamgate.render.terminal import Screen, plain
from seamgate.render.words import kept, release_name, when
from seamgate.results import OverrideResult, PurgeResult, ResetResult, RollbackResult

_COVERED = {
    "check_failed": "that fail the same checks no worse",
    "source_stale": "that read the source, however stale",
}


def show_override(screen: Screen, done: OverrideResult) -> None:
    if not done.accepted:
        names = ", ".join(model.name for model in done.models)
        screen.line(plain(f"No override covers later builds of {names} any more", "bold"))
        return
    for model in done.models:
        screen.line(plain(f"{model.name} is overridden", "bold"), f" by {done.by}: {done.reason}")
        for word, holds in (("accepted", model.accepted), ("still held by", model.open)):
            for hold in holds:
                screen.line(f"{word} {hold.reason}: {hold.message}", indent=2)
    if done.until:
        reasons = {hold.reason for hold in done.accepted}
        later = (words for reason, words in _COVERED.items() if reason in reasons)
        covered = f"later builds {', and those '.join(later)}"
        screen.line(f"Until {when(done.until)}, it also covers {covered}.", indent=2)
    screen.heading("Next, to build what dbt skipped and publish" if done.next[1:] else "Next")
    screen.verbatim("\n".join(done.next), indent=2)


def show_rollback(screen: Screen, done: RollbackResult) -> None:
    title = "Dry run, nothing changed. It would be" if done.dry_run else f"Release {done.release}"
    screen.line(plain(f"{title}: {len(done.models)} rolled back", "bold"))
    for model in done.models:
        what = f"serves {release_name(model._served)}"
        if done.dry_run:
            what = f"would serve {f'release {model.to}' if model.to else 'the adopted table'}"
        age = describe_duration(timedelta(seconds=model.age_seconds))
        told = f"{model.name} {what}, built {when(model.built_at)} ({age} ago)"
        if model.rows is not None:
            told += f", with {amount(model.rows, 'row')}"
            told += "" if model.replaced_rows is None else f" in place of {model.replaced_rows:,}"
        if model.dropped_columns:
            told += f", and without {', '.join(model.dropped_columns)}"
        screen.line(told, indent=2)
        for warning in model.warnings:
            screen.line(plain("published with a warning: ", "yellow"), warning, indent=4)
        if model._keeps_rows and model.to < model.replaces:
            screen.line(
                "It keeps the bad rows, so it is held until you reset, refresh or override it.",
                indent=4,
            )
    for name in done.left:
        screen.line(f"{name} has no earlier release, and is served as before", indent=2)
    for name in done.ended_overrides:
        ends = "would withdraw" if done.dry_run else "withdraws"
        screen.line(f"This {ends} the override of {name}", indent=2)


def show_purge(screen: Screen, done: PurgeResult) -> None:
    title, drops, erases = ("Purged", "dropped", "erased")
    if done.dry_run:
        title, drops, erases = ("Would purge", "would drop", "would erase")
    screen.line(plain(f"{title} {', '.join(done.models)}", "bold"))
    for table in done.dropped:
        screen.line(f"{drops} {table}", indent=2)
    for table, count in done.cleared.items():
        screen.line(f"{erases} the values in {count:,} row(s) of the ledger's {table}", indent=2)
    if done.remaining:
        screen.heading("Where the rows can still be")
    for sentence in done.remaining:
        screen.line(sentence, indent=2)


def show_reset(screen: Screen, done: ResetResult) -> None:
    name = done.name
    screen.line(plain(f"The candidate of {name} is back to {release_name(done._served)}", "bold"))
    screen.line(f"What it held is kept, and never expires: {kept(done._kept)}", indent=2)
    if is_snapshot := done.unique_id.startswith("snapshot."):
        screen.line("The history that it has recorded since that release is only there.", indent=2)
    elif not done.missing_batches:
        screen.line(
            "Its next build brings back only what its incremental filter selects. If that goes by "
            f"the clock or a var, widen it to reach {when(done._served.built_at)}.",
            indent=2,
        )
    if done.dropped_columns:
        advice = (
            " Unless the model adds columns by itself, as with `on_schema_change`, add them, or "
            "drop the table to build it anew."
        )
        lost = f"It no longer has {', '.join(done.dropped_columns)}."
        screen.line(lost if is_snapshot else lost + advice, indent=2)
    screen.heading("Next, once its input is mended")
    screen.verbatim("\n".join(done.next), indent=2)
