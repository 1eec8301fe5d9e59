"""The holds as they are now: judged afresh if dbt's artifacts are at hand, else as recorded."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from seamgate.assess.assessment import assess
from seamgate.assess.hold_rows import hold_rows
from seamgate.assess.judged_run import read_artifacts
from seamgate.assess.measuring import ResultKey
from seamgate.commands.narrowing import manifest_if_any
from seamgate.errors import ConfigError, NoUsableRun
from seamgate.graph import Manifest, find_name
from seamgate.ledger.overrides import upheld
from seamgate.ledger.reader import Ledger
from seamgate.ledger.renames import heir, unversioned
from seamgate.ledger.rows import RETIRED, HoldRow, MeasurementRow, VerdictRow
from seamgate.ledger.scope import Scope
from seamgate.plan.promotion import kept_evidence
from seamgate.project.settings import Settings
from seamgate.verdict.judge import Judgement, Outcome


@dataclass(frozen=True)
class Present:
    unique_id: str
    name: str
    holds: Sequence[HoldRow]
    verdict: VerdictRow | None
    """The last that a promotion recorded."""
    manifest: Manifest | None
    fresh: Mapping[ResultKey, MeasurementRow]
    """Measurements that no promotion has recorded yet."""
    is_ready: bool = False
    """Whether the next promotion would publish it."""
    judgement: Judgement | None = None
    """If it was judged afresh."""

    @property
    def own(self) -> list[HoldRow]:
        """The holds of its newest build, accepted or not."""
        return [hold for hold in self.holds if hold.unique_id == self.unique_id and hold.is_latest]


def find_model(
    typed: str, verdicts: Mapping[str, VerdictRow], manifest: Manifest | None
) -> tuple[str, str]:
    """The unique id and the name of the node that a user means."""
    names = {key: row.model for key, row in verdicts.items()}
    names |= {key: node.name for key, node in manifest.nodes.items()} if manifest else {}
    live = {key for key in names if key not in verdicts or verdicts[key].outcome != RETIRED}
    # As in dbt, the name of a model that has been given versions is now theirs.
    replaced = set(map(unversioned, live)) - live
    try:
        unique_id = find_name(typed, names | {key: key for key in replaced & names.keys()})
    except ConfigError:  # Readers report a model by the name of its view.
        address = typed.replace('"', "").strip().lower()
        published = manifest.published if manifest else []
        views: list[tuple[str, str | None, str | None]]
        views = [(n.id, n.policy.schema, n.relation.name) for n in published]
        newest = sorted(verdicts.values(), key=lambda row: (row.outcome == RETIRED, -row.change_id))
        views += [(row.unique_id, row.view_schema, row.view_name) for row in newest]
        found = [
            key
            for key, schema, view in views
            if view and address in (view.lower(), f"{schema}.{view}".lower())
            if key not in replaced or address != view.lower()
        ]
        current = {node.id for node in published} or {
            r.unique_id for r in newest if r.outcome != RETIRED
        }
        if not found or len(current.intersection(found)) > 1:
            raise
        unique_id = found[0]
    if not (manifest and unique_id in manifest.nodes):
        unique_id = heir(verdicts[unique_id], verdicts.values()).unique_id
    return unique_id, names[unique_id]


def present(settings: Settings, ledger: Ledger, typed: Sequence[str]) -> list[Present]:
    """Of these nodes, judged once for all. With none named, of every node that has a hold."""
    verdicts, manifest = ledger.verdicts(), manifest_if_any(settings)
    names = dict(find_model(name, verdicts, manifest) for name in typed)
    judgement, holds, fresh = None, [], {}
    with suppress(NoUsableRun, ConfigError):
        assessment = assess(settings, ledger, read_artifacts(settings))
        scope = assessment.ledger.scope
        if ledger.scope.manifest is None or _places(ledger.scope) == _places(scope):
            judgement, evidence = assessment.judgement, kept_evidence(assessment.ledger.objects())
            holds = [scope.signed(row) for row in hold_rows(judgement, evidence)]
            fresh = {result: new.row for result, new in assessment.measured.items()}
    if not typed:
        names = {key: row.model for key, row in verdicts.items() if row.outcome == Outcome.HELD}
        names |= {hold.unique_id: hold.model for hold in holds}

    def state(key: str, name: str) -> Present:
        verdict = verdicts.get(key)
        if judgement and (key in judgement.latest or key.startswith("source.")):
            is_ready = any(v.node.id == key for v in judgement.published)
            return Present(key, name, holds, verdict, manifest, fresh, is_ready, judgement)
        recorded = recorded_holds(ledger, [verdict] if verdict else [])
        return Present(key, name, recorded, verdict, manifest, {})

    return [state(*named) for named in names.items()]


def _places(scope: Scope) -> set[object]:
    return {(node.relation, node.policy.schema) for node in scope.nodes.values()}


def recorded_holds(ledger: Ledger, verdicts: Sequence[VerdictRow]) -> list[HoldRow]:
    """The holds behind these verdicts, with the overrides that have been made since."""
    changes = {row.change_id for row in verdicts if row.outcome == Outcome.HELD}
    accepted = {
        (row.unique_id, row.invocation_id, item["reason"], item["subject"]): row.change_id
        for row in upheld(ledger)
        for item in row.accepted
    }
    holds = []
    for hold in ledger.holds(changes):
        override = accepted.get((hold.unique_id, hold.invocation_id, hold.reason, hold.subject), 0)
        holds.append(replace(hold, override_id=override) if override > hold.change_id else hold)
    return holds
