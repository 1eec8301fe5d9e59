"""`seamgate override`: accept builds' holds, on the record."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from seamgate.assess.measuring import ResultKey
from seamgate.checks import check_type
from seamgate.commands.describe import measurements_of
from seamgate.commands.narrowing import of_tenant
from seamgate.commands.present import Present, present
from seamgate.commands.rebuilding import Step, building, inherited, rebuilds
from seamgate.commands.signature import Signature
from seamgate.commands.skipped import catch_up
from seamgate.commands.until import expiry
from seamgate.commit.change import Change
from seamgate.commit.session import Session, locked, open_ledger
from seamgate.errors import ConfigError
from seamgate.graph import find_name, name_in
from seamgate.ledger.chain import chain, root_holds
from seamgate.ledger.overrides import ending, in_force
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import HoldRow, MeasurementRow, OverrideRow
from seamgate.project.settings import Settings
from seamgate.results import ModelHold, OverriddenModel, OverrideResult
from seamgate.verdict.batches import gaps_after
from seamgate.verdict.facts import Accepted

_Chosen = tuple[Present, list[HoldRow]]
"""A node, and the holds to accept."""


def override(
    settings: Settings,
    typed: Sequence[str],
    check: str | None,
    signature: Signature,
    until: str | None,
) -> OverrideResult:
    """One change, so either every node is overridden or none is."""
    with open_ledger(settings) as everyones, locked(everyones) as session:
        ledger = of_tenant(settings, everyones)
        now = ledger.now()
        expires_at = None if until is None else expiry(until, now)
        if expires_at == now:
            return _end(session, ledger, typed, check, signature, now)
        is_lasting = expires_at is not None
        chosen = [(state, state.own) for state in present(settings, ledger, typed)]
        if check is not None:
            chosen = _held_by(check, chosen, is_lasting=is_lasting, are_named=bool(typed))
        freed = []
        for state, holds in chosen:
            _check_acceptable(state, holds, is_lasting=is_lasting)
            freed += [state] if all(h in holds or h.override_id for h in state.own) else []
        for state in freed:
            if state.unique_id.startswith("source.") and not is_lasting and _skipped([state]):
                raise ConfigError(
                    f"dbt skipped the readers of {state.name}, and building them reads it anew. "
                    "Add --until, such as `--until 2h`, so that the override covers that reading."
                )
        measured = measurements_of(ledger, [hold for _, holds in chosen for hold in holds])
        change = Change(ledger.new_change("override", now, **signature._asdict()))
        for state, holds in chosen:
            measured |= state.fresh
            for run_id in dict.fromkeys(hold.invocation_id for hold in holds):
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
                    accepted=[_accepted(measured, h) for h in holds if h.invocation_id == run_id],
                )
                change.rows.append(row)
        session.make(change)
    models = [
        OverriddenModel(
            state.name,
            state.unique_id,
            tuple(map(ModelHold.of, holds)),
            tuple(ModelHold.of(h) for h in state.own if h not in holds and not h.override_id),
        )
        for state, holds in chosen
    ]
    commands = [command for _, command in _catching_up(freed)]
    commands = [command + settings.flags for command in (*commands, "seamgate promote")]
    return _result(change.id, signature, expires_at, models, commands)


def _result(
    change_id: int,
    signature: Signature,
    until: datetime | None,
    models: Sequence[OverriddenModel],
    commands: Sequence[str] = (),
) -> OverrideResult:
    first, accepted = models[0], tuple(hold for model in models for hold in model.accepted)
    named = (change_id, first.name, first.unique_id)
    return OverrideResult(*named, *signature, until, accepted, tuple(commands), tuple(models))


def _end(
    session: Session,
    ledger: Ledger,
    typed: Sequence[str],
    check: str | None,
    signature: Signature,
    now: datetime,
) -> OverrideResult:
    if check is not None:
        raise ConfigError("--until now ends all of a model's overrides. Name it, without --check.")
    rows = in_force(ledger, now)
    known = {key: row.model for key, row in ledger.verdicts().items()}
    known |= {row.unique_id: row.model for row in rows}
    names = {key: known[key] for key in (find_name(name, known) for name in typed)}
    if idle := [name for key, name in names.items() if all(r.unique_id != key for r in rows)]:
        raise ConfigError(f"No override covers later builds of {', '.join(idle)}.")
    header = ledger.new_change("override", now, **signature._asdict())
    ended = {row.subject: ending(row, header, now) for row in rows if row.unique_id in names}
    session.make(Change(header, rows=[*ended.values()]))
    models = [OverriddenModel(name, key, (), ()) for key, name in names.items()]
    return _result(header.change_id, signature, now, models)


def _held_by(
    check: str, nodes: Sequence[_Chosen], *, is_lasting: bool, are_named: bool
) -> list[_Chosen]:
    """Only this check's holds: a node's others stay open."""
    wanted = check.strip().strip("\"'`").lower()

    def is_its(hold: HoldRow) -> bool:
        names = (hold.subject, hold.check_id, hold.check_id and name_in(hold.check_id))
        return _is_by_a_check(hold) and wanted in map(str.lower, filter(None, names))

    open_holds = [(s, [h for h in own if is_lasting or not h.override_id]) for s, own in nodes]
    found = [(state, list(filter(is_its, holds))) for state, holds in open_holds]
    spared = [state.name for state, holds in found if not holds]
    if len(spared) == len(found) or (spared and are_named):
        holding = sorted({h.subject for _, own in open_holds for h in own if _is_by_a_check(h)})
        raise ConfigError(
            f"No check named {check} holds {', '.join(spared) if are_named else 'anything'}."
            + (f" These have holds: {'; '.join(holding)}." if holding else "")
        )
    return [(state, holds) for state, holds in found if holds]


def _is_by_a_check(hold: HoldRow) -> bool:
    return bool(hold.check_id) or hold.reason == "check_removed"


def _published_in(ledger: Ledger, state: Present) -> str | None:
    """A manifest that was not judged may be another target's."""
    judged = state.manifest.nodes if state.manifest and state.judgement else {}
    nodes = ledger.scope.nodes or judged
    if node := nodes.get(state.unique_id):
        return node.policy.schema
    return state.verdict.view_schema if state.verdict else None


def _accepted(measured: Mapping[ResultKey, MeasurementRow], hold: HoldRow) -> dict[str, Any]:
    row = measured.get(hold.result_key)
    extent = (
        check_type(row.check_type).extent(row.declaration["arguments"], row.totals) if row else ()
    )
    known = [int(size) if math.isfinite(size) else 0 for size in extent]
    return asdict(Accepted(hold.reason, hold.subject, hold.check_id, hold.failures, known))


def _check_acceptable(state: Present, own: Sequence[HoldRow], *, is_lasting: bool) -> None:
    if not any(hold.override_id is None or is_lasting for hold in own):
        why = "its holds are accepted already" if own else "it is not held"
        raise ConfigError(f"There is nothing to override on {state.name}: {why}.")
    roots = {hold.model for hold in root_holds(chain(state.holds, state.unique_id))}
    elsewhere = f" The cause is in {', '.join(sorted(roots))}." if roots - {state.name} else ""
    if final := next((hold for hold in state.own if hold.is_final), None):
        raise ConfigError(
            f"No override can publish this build of {state.name} ({final.reason}: "
            f"{final.message}).{elsewhere} See `seamgate explain {state.name}`."
        )
    if is_lasting and not any(hold.failures or hold.reason == "source_stale" for hold in own):
        raise ConfigError(
            f"--until covers later failures of the same checks, and no check of {state.name} "
            f"has counted any.{elsewhere}"
        )


def _catching_up(freed: Sequence[Present]) -> Iterator[Step]:
    """A microbatch model is given only the windows that it lacks."""
    skipped = _skipped(freed)
    if not (skipped and freed[0].judgement):
        return building("", skipped)
    timeline = freed[0].judgement.assessor.timeline
    manifest = timeline.manifest
    lacking = {
        node.id: [gap.batch for gap in gaps_after(timeline.standing(node).build) if gap.batch]
        for node in manifest.nodes.values()
        if node.is_microbatch and node.selector in skipped
    }
    windows = inherited(manifest, lacking)
    below = manifest.descendants(*windows)
    nodes = [node for node in manifest.nodes.values() if node.selector in skipped]
    first = [node.selector for node in nodes if node.id not in below]
    # What another failure still blocks is left out.
    blocked = sorted(below - manifest.ancestors(*(node.id for node in nodes)))
    return rebuilds(manifest, "", first, (), windows, blocked)


def _skipped(freed: Sequence[Present]) -> list[str]:
    keys, manifest = {state.unique_id for state in freed}, freed[0].manifest if freed else None
    lists = {id(state.holds): state.holds for state in freed}  # Those judged afresh share one.
    holds = [hold for listed in lists.values() for hold in listed]
    if manifest and keys <= manifest.nodes.keys():
        accepted = {h.unique_id for h in holds if h.override_id and h.is_latest}
        return catch_up(manifest, holds, keys | accepted)
    skipped = {h.unique_id: h.model for h in holds if h.build_status == "skipped"}
    return [
        name
        for key, name in skipped.items()
        if any(link.hold.unique_id in keys for link in chain(holds, key))
    ]
