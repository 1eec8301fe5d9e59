"""Refuse to judge a promoted run again from another checkout of the project.

Its tests, groups and grants would take the place of those that dbt ran with.
"""

from collections.abc import Iterator

from seamgate.assess.assessment import Assessment
from seamgate.errors import NoUsableRun
from seamgate.plan.declarations import declaration_rows
from seamgate.plan.grants import regranted
from seamgate.plan.verdict_rows import retired_names
from seamgate.verdict.judge import Outcome


def refuse_other_checkout(assessment: Assessment) -> None:
    # A manifest that dbt has written since, beside the newest run, is a deliberate edit.
    is_old = assessment.is_from_ledger or assessment.judgement.having(Outcome.SUPERSEDED)
    if assessment.manifest.invocation_id != assessment.run_id and not is_old:
        return
    if _is_promoted(assessment) and (found := list(_differences(assessment))):
        more = f"; and {len(found) - 3} more" if found[3:] else ""
        raise NoUsableRun(
            "This run has been promoted already, and the project here differs from the one that "
            f"was last promoted: {'; '.join(found[:3])}{more}. Nothing was changed. Use "
            "--from-ledger in the commit that dbt last ran, with its vars and environment; or "
            "run dbt again."
        )


def _is_promoted(assessment: Assessment) -> bool:
    """The journal's newest run may be one of the tests that the last promotion ran."""
    last = max((row.recorded_at for row in assessment.last_verdicts.values()), default=None)
    run = assessment.judgement.assessor.timeline.runs[assessment.run_id]
    if last is None:
        return False
    is_retest = (
        assessment.is_from_ledger and run.command == "test" and (run.ended_at or last) <= last
    )
    return is_retest or assessment.ledger.last_promotion(run.id) is not None


def _differences(assessment: Assessment) -> Iterator[str]:
    ledger, manifest = assessment.ledger, assessment.manifest
    for row, _ in retired_names(assessment):
        is_gone = row.unique_id not in manifest.nodes.keys() | manifest.disabled
        if is_gone or ledger.scope.has(row):
            yield f"{row.model} is not published"
    for verdict in assessment.judgement.verdicts:
        node, last = verdict.node, assessment.last_verdicts.get(verdict.node.id)
        build, schema = verdict.version.build, str(node.policy.schema)
        # A build that was left waiting has no verdict yet.
        if last and last.view_name and last.invocation_id == build.run.id:
            if last.group_name != verdict.group.name:
                yield f"{node.name} is in another group"
        elif not (last and last.view_schema) and build.result.details.publish != schema.lower():
            yield f"{node.name} is published in {schema}"
    yield from (f"{node.name} has other grants" for node in regranted(assessment, {}).values())
    # Tenants take turns to declare the tests of what they share.
    own = {node.id for node in manifest.published} if ledger.has_tenants() else None
    for check in declaration_rows(assessment):
        if check.kind == "check" and (own is None or check.unique_id in own):
            yield check.summary or f"{check.subject} is {'new' if check.fingerprint else 'gone'}"
