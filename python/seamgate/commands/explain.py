"""Why a model is held, and what to do next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from seamgate.assess.measuring import ResultKey
from seamgate.catalogue import REASONS
from seamgate.checks.finding import Finding
from seamgate.commands.chain import Link, chain
from seamgate.commands.describe import describe, fitting_yaml
from seamgate.commands.next_commands import next_commands
from seamgate.commands.present import Present, present
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import (
    HoldRow,
    MeasurementRow,
    ObjectRow,
    OverrideRow,
    ReleaseCheckRow,
    ReleaseRow,
)
from seamgate.project.settings import Settings


@dataclass(frozen=True)
class Described:
    row: MeasurementRow
    finding: Finding
    yaml: str | None
    """The declaration that would fit."""
    note: str | None


@dataclass(frozen=True)
class Cause:
    hold: HoldRow
    check: Described | None
    quarantine: Sequence[ObjectRow]
    remedy: str


@dataclass(frozen=True)
class Explanation:
    present: Present
    now: datetime
    served: ReleaseRow | None
    chain: Sequence[Link]
    causes: Sequence[Cause]
    candidate: ObjectRow | None
    overrides: Sequence[OverrideRow]
    """Those that accept a hold of its newest build."""
    checks: Sequence[Described]
    """If it is not held: its newest measurements, and those behind what is served."""
    next_commands: Sequence[tuple[str, str]]
    """When to run it, and the command."""

    @property
    def is_held(self) -> bool:
        """A published build has holds only for what is built from it."""
        own = [link.hold for link in self.chain if link.depth == 0]
        served = self.served.invocation_id if self.served else None
        return bool(own) and not any(
            hold.reason == "rolled_back" or hold.invocation_id == served for hold in own
        )


def explain(settings: Settings, ledger: Ledger, typed: str) -> Explanation:
    state = present(settings, ledger, typed)
    links = chain(state.holds, state.unique_id)
    roots = [link.hold for link in links if link.is_root]
    releases, objects = ledger.served(), ledger.objects()
    served = releases.get(state.unique_id)
    measured = measurements_of(ledger, roots) | dict(state.fresh)
    causes = []
    for hold in roots:
        row = measured.get((hold.check_id or "", hold.result_invocation_id or ""))
        kept = [o for o in objects if o.address == hold.evidence or _is_candidate(o, hold)]
        check = described(ledger, row) if row else None
        causes.append(Cause(hold, check, kept, _remedy(hold)))
    own = [hold for hold in state.holds if hold.unique_id == state.unique_id and hold.is_latest]
    commands = dict.fromkeys(next_commands(state, links, releases))
    return Explanation(
        state,
        ledger.engine.now(),
        served,
        links,
        causes,
        next((row for row in objects for hold in own if _is_candidate(row, hold)), None),
        ledger.select(OverrideRow, ledger.where("change_id", (h.override_id or 0 for h in own))),
        [] if links else [described(ledger, row) for row in _newest(ledger, state, served)],
        [(when, command + settings.flags) for when, command in commands],
    )


def measurements_of(ledger: Ledger, holds: Sequence[HoldRow]) -> dict[ResultKey, MeasurementRow]:
    checks = ledger.where("check_id", (hold.check_id for hold in holds))
    runs = ledger.where("invocation_id", (hold.result_invocation_id for hold in holds))
    rows = ledger.select(MeasurementRow, f"{checks} and {runs}")
    return {(row.check_id, row.invocation_id): row for row in rows}


def described(ledger: Ledger, row: MeasurementRow) -> Described:
    finding = describe(row)
    yaml = fitting_yaml(row, finding) if row.status != "pass" else None
    return Described(row, finding, yaml, _version_note(ledger, row))


def _remedy(hold: HoldRow) -> str:
    if hold.reason == "check_failed" and hold.failures is None and "could not run" in hold.message:
        return (
            "The test measured nothing. Mend its declaration, or what it reads, and run it again."
        )
    return REASONS[hold.reason].remedy


def _is_candidate(row: ObjectRow, hold: HoldRow) -> bool:
    return (row.kind, row.unique_id, row.invocation_id) == (
        "candidate",
        hold.unique_id,
        hold.invocation_id,
    )


def _newest(ledger: Ledger, state: Present, served: ReleaseRow | None) -> list[MeasurementRow]:
    behind = ledger.select(
        ReleaseCheckRow, ledger.where("table_name", [served and served.table_name])
    )
    keys = {(row.check_id, row.invocation_id) for row in behind}
    of_runs = ledger.where("invocation_id", (run_id for _, run_id in keys))
    rows = [
        r for r in ledger.select(MeasurementRow, of_runs) if (r.check_id, r.invocation_id) in keys
    ]
    own = ledger.latest(MeasurementRow, "unique_id", ledger.where("unique_id", [state.unique_id]))
    # A test that is not seamgate's leaves a measurement only when it does not pass.
    since = served.built_at if served else datetime.min
    rows += [row for row in own if row.measured_at >= since]
    rows += [row for row in state.fresh.values() if row.unique_id == state.unique_id]
    rows.sort(key=lambda row: row.measured_at)
    return list({(row.unique_id, row.check_identity): row for row in rows}.values())


def _version_note(ledger: Ledger, row: MeasurementRow) -> str | None:
    """Say so if the rules changed between the last lower count and this one."""
    version = row.totals.get("rule_version")
    if version is None or not row.failures:
        return None
    same = ledger.where("unique_id", [row.unique_id])
    earlier = (
        f"measured_at < {ledger.engine.dialect.literal(row.measured_at)} and failures < "
        f"{row.failures}"
    )
    before: Mapping[str, MeasurementRow] = {
        found.check_identity: found
        for found in ledger.latest(MeasurementRow, "check_identity", f"{same} and {earlier}")
    }
    last = before.get(row.check_identity)
    if last is None or last.totals.get("rule_version") in (None, version):
        return None
    return (
        f"The rise from {last.failures:,} to {row.failures:,} came with a new version of the "
        f"rules: {last.totals['rule_version']} to {version}. "
        f"`seamgate compare-rules {row.model}` shows how much of it is theirs."
    )
