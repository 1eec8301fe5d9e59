"""Why a model is held, and what to do next."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from seamgate.catalogue import REASONS
from seamgate.commands.describe import described, measurements_of, unmeasured
from seamgate.commands.next_commands import next_commands
from seamgate.commands.present import Present, present, recorded_holds
from seamgate.commands.status import standing_warnings
from seamgate.ledger.chain import Link, chain, root_holds
from seamgate.ledger.overrides import in_force, overrides
from seamgate.ledger.reader import Ledger, PublishedName
from seamgate.ledger.rows import HoldRow, MeasurementRow, ObjectRow, ReleaseRow
from seamgate.ledger.series import current_series
from seamgate.project.settings import Settings
from seamgate.results import ChainedHold, ExplainResult, ModelHold, RootCause


def explain(settings: Settings, ledger: Ledger, typed: str) -> ExplainResult:
    [state] = present(settings, ledger, [typed])
    links = chain(state.holds, state.unique_id)
    releases, objects = ledger.served(), ledger.objects()
    served, verdict = releases.get(state.unique_id), state.verdict
    node = state.manifest.nodes.get(state.unique_id) if state.manifest else None
    own = state.own
    open_holds = [link.hold for link in links if link.depth == 0]
    commands = dict.fromkeys(next_commands(state, links, releases))
    lasting = [row.change_id for row in in_force(ledger, ledger.now())]
    made = overrides(ledger, [*lasting, *(hold.override_id or 0 for hold in own)])
    [warnings] = standing_warnings(ledger, [PublishedName(verdict, served)]) if verdict else [[]]
    diff = _diff_command(links, releases, objects)
    return ExplainResult(
        name=state.name,
        unique_id=state.unique_id,
        held=_is_held(open_holds, served),
        owner=node.policy.owner if node else verdict.owner if verdict else None,
        served=served,
        quarantine=next((row for row in objects for hold in own if _is_candidate(row, hold)), None),
        warnings=(*warnings, *_last_try(ledger, state)),
        holds=tuple(map(ModelHold.of, open_holds)),
        chain=tuple(
            ChainedHold(**vars(ModelHold.of(hold)), depth=depth, model=hold.model)
            for depth, hold in links
        ),
        causes=tuple(_causes(ledger, state, root_holds(links), objects)),
        overrides=tuple(row for row in made if row.unique_id == state.unique_id),
        measurements=()
        if links
        else tuple(described(ledger, row) for row in _newest(ledger, state, served)),
        next=tuple(command + settings.flags for _, command in commands),
        diff=diff and diff + settings.flags,
        _occasions=[occasion for occasion, _ in commands],
        _now=ledger.now(),
        _is_published=node.is_published if node else bool(verdict and verdict.view_schema),
        _is_ready=state.is_ready,
    )


def _last_try(ledger: Ledger, state: Present) -> Iterator[str]:
    """Only a promotion finds out whether a build that is ready can be copied."""
    if state.is_ready and state.verdict and state.judgement:
        build = state.judgement.latest[state.unique_id].build.key
        for hold in recorded_holds(ledger, [state.verdict]):
            if hold.reason == "build_failed" and (hold.unique_id, hold.invocation_id) == build:
                yield f"the last promotion held this build: {hold.message}"


def _diff_command(
    links: Sequence[Link], served: Mapping[str, ReleaseRow], objects: Sequence[ObjectRow]
) -> str | None:
    """For the nearest model of the chain that has both a release and held rows."""
    for _, hold in links:
        release = served.get(hold.unique_id)
        if release and release.invocation_id != hold.invocation_id:
            command = f"seamgate diff {shlex.quote(hold.model)}"
            if hold.is_latest and hold.build_status == "success":
                return command
            if kept := next((row for row in objects if _is_candidate(row, hold)), None):
                return f"{command} --to {kept.object_name}"
    return None


def _is_held(own: Sequence[HoldRow], served: ReleaseRow | None) -> bool:
    """A published build has holds only for what is built from it."""
    build = served.invocation_id if served else None
    return bool(own) and not any(h.reason == "rolled_back" or h.invocation_id == build for h in own)


def _causes(
    ledger: Ledger, state: Present, roots: Sequence[HoldRow], objects: Sequence[ObjectRow]
) -> Iterator[RootCause]:
    measured = measurements_of(ledger, roots) | dict(state.fresh)
    for hold in roots:
        row = measured.get(hold.result_key)
        yield RootCause(
            **vars(ModelHold.of(hold)),
            model=hold.model,
            remedy=_remedy(hold, row),
            measurement=described(ledger, row) if row else None,
            quarantine=tuple(
                o for o in objects if o.address == hold.evidence or _is_candidate(o, hold)
            ),
        )


def _remedy(hold: HoldRow, measured: MeasurementRow | None) -> str:
    if (
        hold.reason == "check_failed"
        and hold.failures is None
        and not (measured and measured.totals)
    ):
        return unmeasured(measured)
    return REASONS[hold.reason].remedy


def _is_candidate(row: ObjectRow, hold: HoldRow) -> bool:
    return (row.kind, row.unique_id, row.invocation_id) == (
        "candidate",
        hold.unique_id,
        hold.invocation_id,
    )


def _newest(ledger: Ledger, state: Present, served: ReleaseRow | None) -> list[MeasurementRow]:
    rows = ledger.measurements_behind(served) if served else []
    own = ledger.last_measurements(state.unique_id)
    # A test that is not seamgate's leaves a measurement only when it does not pass.
    since = served.built_at if served else datetime.min
    rows += [row for row in own if row.measured_at >= since]
    rows += [row for row in state.fresh.values() if row.unique_id == state.unique_id]
    return [series[-1] for series in current_series(rows, ledger.declared_checks())]
