"""`seamgate override`: accept a build's holds, on the record."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from seamgate.assess.measuring import ResultKey
from seamgate.checks import check_type
from seamgate.commands.chain import chain
from seamgate.commands.describe import measurements_of
from seamgate.commands.narrowing import of_tenant
from seamgate.commands.present import Present, present
from seamgate.commands.signature import Signature
from seamgate.commands.skipped import catch_up
from seamgate.commit.change import Change
from seamgate.commit.session import locked, open_ledger
from seamgate.durations import parse_duration
from seamgate.errors import ConfigError
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import HoldRow, MeasurementRow, OverrideRow
from seamgate.project.settings import Settings
from seamgate.verdict.facts import Accepted


@dataclass(frozen=True)
class Overriding:
    id: int
    name: str
    unique_id: str
    signature: Signature
    until: datetime | None
    accepted: Sequence[HoldRow]
    dbt_commands: Sequence[Sequence[str]]
    """What builds the descendants that dbt skipped."""
    flags: str


def override(settings: Settings, typed: str, signature: Signature, until: str | None) -> Overriding:
    with open_ledger(settings) as everyones, locked(everyones) as session:
        ledger = of_tenant(settings, everyones)
        now = ledger.now()
        expires_at = None if until is None else _expiry(until, now)
        state = present(settings, ledger, typed)
        holds = _acceptable(state, is_lasting=expires_at is not None)
        commands = _commands(state)
        if commands and state.unique_id.startswith("source.") and expires_at is None:
            raise ConfigError(
                f"dbt skipped the readers of {state.name}, and building them reads it anew. "
                "Add --until, such as `--until 2h`, so that the override covers that reading."
            )
        measured = measurements_of(ledger, holds) | dict(state.fresh)
        change = Change(ledger.new_change("override", now, **signature._asdict()))
        for run_id in dict.fromkeys(hold.invocation_id for hold in holds):
            accepted = (hold for hold in holds if hold.invocation_id == run_id)
            row = OverrideRow(
                unique_id=state.unique_id,
                project=ledger.scope.project,
                relation=holds[0].relation,
                vars_digest=holds[0].vars_digest,
                view_schema=_published_in(ledger, state),
                model=state.name,
                invocation_id=run_id,
                **signature._asdict(),
                expires_at=expires_at,
                accepted=[
                    asdict(
                        Accepted(h.reason, h.subject, h.check_id, h.failures, _rows(measured, h))
                    )
                    for h in accepted
                ],
            )
            change.rows.append(row)
        session.make(change)
    return Overriding(
        change.id,
        state.name,
        state.unique_id,
        signature,
        expires_at,
        holds,
        commands,
        settings.flags,
    )


def _published_in(ledger: Ledger, state: Present) -> str | None:
    nodes = ledger.scope.nodes or (state.manifest.nodes if state.manifest else {})
    if node := nodes.get(state.unique_id):
        return node.policy.schema
    return state.verdict.view_schema if state.verdict else None


def _rows(measured: Mapping[ResultKey, MeasurementRow], hold: HoldRow) -> int | None:
    row = measured.get((hold.check_id or "", hold.result_invocation_id or ""))
    return check_type(row.check_type).extent(row.totals) if row else None


def _expiry(typed: str, now: datetime) -> datetime:
    length = parse_duration(typed)
    try:
        time = now + length if length is not None else datetime.fromisoformat(typed.strip())
        time = time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time
    except (ValueError, OverflowError):
        raise ConfigError(
            f"--until is {typed!r}. It must be a length of time such as 3d, or a time such as "
            "2031-05-01T06:00, in UTC unless it has an offset."
        ) from None
    if time <= now:
        raise ConfigError(f"--until is {time:%Y-%m-%d %H:%M} UTC, which has passed.")
    return time


def _acceptable(state: Present, *, is_lasting: bool) -> list[HoldRow]:
    own = [hold for hold in state.holds if hold.unique_id == state.unique_id and hold.is_latest]
    if not any(hold.override_id is None or is_lasting for hold in own):
        why = "its holds are accepted already" if own else "it is not held"
        raise ConfigError(f"There is nothing to override on {state.name}: {why}.")
    roots = {link.hold.model for link in chain(state.holds, state.unique_id) if link.is_root}
    elsewhere = f" The cause is in {', '.join(sorted(roots))}." if roots - {state.name} else ""
    if final := next((hold for hold in own if hold.is_final), None):
        raise ConfigError(
            f"No override can publish this build of {state.name} ({final.reason}: "
            f"{final.message}).{elsewhere} See `seamgate explain {state.name}`."
        )
    if is_lasting and not any(hold.reason in ("check_failed", "source_stale") for hold in own):
        raise ConfigError(
            f"--until covers later failures of the same checks, and no check of {state.name} "
            f"has failed.{elsewhere}"
        )
    return own


def _commands(state: Present) -> list[list[str]]:
    if state.manifest and state.unique_id in state.manifest.nodes:
        accepted = {h.unique_id for h in state.holds if h.override_id and h.is_latest}
        return catch_up(state.manifest, state.holds, {state.unique_id, *accepted})
    skipped = {h.unique_id: h.model for h in state.holds if h.build_status == "skipped"}
    names = [
        name
        for key, name in skipped.items()
        if any(link.hold.unique_id == state.unique_id for link in chain(state.holds, key))
    ]
    return [["build", "--select", *names]] if names else []
