"""What an override, a rollback or a reset did."""

import shlex
from typing import Any

from seamgate.commands.override import Overriding
from seamgate.commands.reset_candidate import Reset
from seamgate.commands.rollback import Rollback
from seamgate.render.terminal import Screen, plain
from seamgate.render.words import hold_data, kept, release_name, timestamp, when


def override_data(done: Overriding) -> dict[str, Any]:
    return {
        "override": done.id,
        "name": done.name,
        "unique_id": done.unique_id,
        "by": done.signature.author,
        "reason": done.signature.reason,
        "until": timestamp(done.until),
        "accepted": [hold_data(hold) for hold in done.accepted],
        "next": _after_override(done),
    }


def show_override(screen: Screen, done: Overriding) -> None:
    author, reason = done.signature
    screen.line(plain(f"{done.name} is overridden", "bold"), f" by {author}: {reason}")
    for hold in done.accepted:
        screen.line(f"accepted {hold.reason}: {hold.message}", indent=2)
    if done.until:
        later = "later builds that fail the same checks no worse"
        screen.line(f"Until {when(done.until)}, it also covers {later}.", indent=2)
    screen.heading("Next, to build what dbt skipped and publish" if done.dbt_commands else "Next")
    screen.verbatim("\n".join(_after_override(done)), indent=2)


def _after_override(done: Overriding) -> list[str]:
    commands = [*(shlex.join(["dbt", *args]) for args in done.dbt_commands), "seamgate promote"]
    return [command + done.flags for command in commands]


def rollback_data(done: Rollback) -> dict[str, Any]:
    models = [{"name": r.model, "unique_id": r.unique_id, "to": r.origin} for r in done.rows]
    return {"release": done.release, "models": models, "left": list(done.left)}


def show_rollback(screen: Screen, done: Rollback) -> None:
    screen.line(plain(f"Release {done.release}: {len(done.rows)} rolled back", "bold"))
    for row in done.rows:
        screen.line(f"{row.model} serves {release_name(row)}, built {when(row.built_at)}", indent=2)
    for name in done.left:
        screen.line(f"{name} has no earlier release, and is served as before", indent=2)


def reset_data(done: Reset) -> dict[str, Any]:
    return {
        "name": done.release.model,
        "unique_id": done.release.unique_id,
        "release": done.release.release,
        "kept": done.kept.address,
        "kept_rows": done.kept.row_count,
    }


def show_reset(screen: Screen, done: Reset) -> None:
    name = done.release.model
    screen.line(plain(f"The candidate of {name} is back to {release_name(done.release)}", "bold"))
    screen.line(f"What it held is kept, and never expires: {kept(done.kept)}", indent=2)
    screen.heading("Next, once its input is mended")
    for command in (f"dbt build --select {shlex.quote(f'@{name}')}", "seamgate promote"):
        screen.verbatim(command + done.flags, indent=2)
