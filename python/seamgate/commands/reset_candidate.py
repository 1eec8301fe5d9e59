"""`seamgate reset-candidate`: put an incremental model or a snapshot back to its release."""

from collections.abc import Sequence
from dataclasses import replace

from seamgate.commands.narrowing import manifest_if_any, of_tenant
from seamgate.commands.present import find_model, present
from seamgate.commands.rebuilding import (
    building,
    inherited,
    rebuilds,
    window_flags,
    with_all_around,
)
from seamgate.commands.signature import Signature
from seamgate.commit.change import Change
from seamgate.commit.session import locked, open_ledger
from seamgate.commit.steps import Copy, CreateSchema, Restore, Store
from seamgate.errors import ConfigError
from seamgate.graph import REPLACING, UNREFRESHED, Manifest
from seamgate.ledger.builds import batches_lost, last_built_as
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import ObjectRow, ReleaseRow
from seamgate.ledger.stamps import stamp_reset
from seamgate.plan.names import table_name
from seamgate.plan.replacing import count_rows
from seamgate.progress import OnStep
from seamgate.project.settings import Settings
from seamgate.results import ResetResult
from seamgate.verdict.facts import Batch
from seamgate.verdict.judge import Outcome
from seamgate.verdict.spans import joined


def reset_candidate(
    settings: Settings, typed: str, signature: Signature, on_step: OnStep
) -> ResetResult:
    with open_ledger(settings) as everyones, locked(everyones) as session:
        ledger = of_tenant(settings, everyones)
        engine, verdicts = ledger.engine, ledger.verdicts()
        manifest = manifest_if_any(settings)
        key, name = find_model(typed, verdicts, manifest)
        release = ledger.served().get(key)
        # The journal, not the manifest, which may be another target's.
        built = last_built_as(ledger, key)
        if built.relation and built.materialized in REPLACING:
            raise ConfigError(
                f"{name} is materialized as {built.materialized}, so its next build starts afresh. "
                "Only an incremental model or a snapshot needs a reset."
            )
        if release is None:
            mend = (
                "Mend its rows by hand"
                if built.materialized in UNREFRESHED
                else "Refresh it in full"
            )
            raise ConfigError(f"{name} has no release to go back to. {mend}, or override its hold.")
        release = replace(release, unique_id=key, model=name)  # It may be of an earlier name.
        if built.relation is None:
            raise ConfigError(f"{name} has not been built since its release: nothing to reset.")
        if done := session.recovered:
            for row in ledger.resets():
                if (row.change_id, row.unique_id) == (done.change_id, key):
                    lost = _lacking(settings, manifest, ledger, row)
                    return _result(settings, manifest, release, row, lost)

        header = ledger.new_change("reset", ledger.now(), **signature._asdict())
        candidate, table = built.relation, ledger.table_of(release)
        aside = ledger.at(
            ledger.quarantine_schema, table_name(f"k{header.change_id}", name, header, key)
        )
        exists = engine.screened(engine.inspect([candidate])).get(candidate)
        if exists and exists.kind == "view":
            raise ConfigError(
                f"{candidate} is a view, so it cannot be reset. Take the held rows out of what it "
                "reads, drop it, and build it again."
            )
        if exists and exists.restriction and not exists.is_restriction_kept:
            raise ConfigError(
                f"{candidate} {exists.restriction}. So its rows cannot be set aside for a reset. "
                "Refresh it in full instead."
            )
        if why := engine.cannot_restore(candidate):
            raise ConfigError(
                f"{candidate} {why}, so it cannot be reset. Refresh it in full instead."
            )
        kept = ObjectRow(
            kind="reset",
            object_schema=aside.schema,
            object_name=aside.name,
            unique_id=key,
            project=ledger.scope.project,
            relation=str(candidate).lower(),
            invocation_id=release.invocation_id,
            row_count=count_rows(engine, [candidate]).get(candidate) if exists else 0,
            is_cut=False,
        )
        doing = f"Keeping the rows of {name}"
        nothing = f"select * from {engine.dialect.name(table)} limit 0"
        change = Change(
            header,
            stage=[
                CreateSchema(doing, aside.database, aside.schema),
                Copy(doing, candidate, aside) if exists else Store(doing, aside, nothing),
            ],
            switch=[Restore(f"Resetting {name}", candidate, table, header.recorded_at, aside)],
            rows=[kept],
        )
        if key in verdicts:
            change.rows.append(replace(verdicts[key], outcome=Outcome.UNCHANGED.value, warnings=[]))
        session.make(change, on_step)
        stamp_reset(ledger, header, candidate)
        lost = _lacking(settings, manifest, ledger, replace(kept, recorded_at=header.recorded_at))
    dropped = tuple(release.lacking(name for name, _ in exists.columns)) if exists else ()
    return _result(settings, manifest, release, kept, lost, dropped)


def _lacking(
    settings: Settings, manifest: Manifest | None, ledger: Ledger, reset: ObjectRow
) -> Sequence[Batch]:
    """The batches that the reset took out, and the gaps that it has not filled."""
    node = manifest.nodes.get(reset.unique_id or "") if manifest else None
    if node and node.is_microbatch and (now := present(settings, ledger, [node.id])[0].judgement):
        return now.assessor.carried.gaps(now.assessor.timeline.standing(node))
    return batches_lost(ledger, reset)


def _result(
    settings: Settings,
    manifest: Manifest | None,
    served: ReleaseRow,
    kept: ObjectRow,
    lost: Sequence[Batch],
    dropped: Sequence[str] = (),
) -> ResetResult:
    if manifest and served.unique_id in manifest.nodes:
        around = with_all_around(manifest, served.unique_id)
        windows = inherited(manifest, {served.unique_id: lost})
        steps = [*rebuilds(manifest, "", [around], (), windows)]
    else:
        below = [f"{served.model}+"]
        steps = [*building("", [f"+{served.model}+"], below if lost else ())]
        for span in joined(lost):
            steps += building("", below, (), window_flags(span))
    commands = [command for _, command in steps]
    return ResetResult(
        served.model,
        served.unique_id,
        served.release,
        kept.address,
        kept.row_count,
        tuple(joined(lost)),
        dropped,
        tuple(command + settings.flags for command in (*commands, "seamgate promote")),
        served,
        kept,
    )
