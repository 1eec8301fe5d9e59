"""The verdict's holds as the ledger's rows, which is also how they are shown."""

from collections.abc import Iterator, Mapping

from seamgate.assess.measuring import ResultKey
from seamgate.ledger.rows import HoldRow
from seamgate.verdict.builds import PREDATING
from seamgate.verdict.holds import Hold
from seamgate.verdict.judge import Judgement, Outcome
from seamgate.verdict.timeline import Version


def held_versions(judgement: Judgement) -> Iterator[tuple[Version, list[Hold]]]:
    """Every version with a hold, accepted or not, that matters to a published model."""
    assessor = judgement.assessor
    gated = assessor.timeline.manifest.gated
    waiting = [
        version
        for key, version in judgement.latest.items()
        if version.build.status == "skipped" or (key in gated and version.build.status != PREDATING)
    ]
    judged = judgement.having(Outcome.HELD) + judgement.having(Outcome.PUBLISHED)
    waiting = list(dict.fromkeys(waiting + [verdict.version for verdict in judged]))
    found = set(waiting)
    for version in waiting:
        holds = assessor.holds(version)
        if holds:
            yield version, holds
        behind = [hold.upstream for hold in holds if hold.upstream]
        # A source has no attempt of its own, so an override on it shows only through its readers.
        behind += [read for read in version.inputs if read.node.is_source]
        for read in behind:
            if read not in found:
                found.add(read)
                waiting.append(read)


def hold_rows(judgement: Judgement, evidence: Mapping[ResultKey, str]) -> list[HoldRow]:
    rows = {}
    for version, holds in held_versions(judgement):
        latest = judgement.latest.get(version.node.id)
        is_latest = version.node.is_source or (latest is not None and latest.build is version.build)
        for hold in holds:
            result, upstream = hold.result, hold.upstream
            row = HoldRow(
                unique_id=version.node.id,
                model=version.node.name,
                invocation_id=version.build.run.id,
                build_status=version.build.status,
                is_latest=is_latest,
                reason=hold.reason.value,
                message=hold.message,
                subject=hold.subject,
                check_id=hold.check_id,
                result_invocation_id=result.run_id if result else None,
                failures=hold.failures,
                upstream_id=upstream.node.id if upstream else None,
                upstream_invocation_id=upstream.build.run.id if upstream else None,
                evidence=evidence.get((result.node_id, result.run_id)) if result else None,
                is_final=hold.is_final,
                override_id=hold.override_id,
            )
            rows[hold_key(row)] = row
    return list(rows.values())


def hold_key(row: HoldRow) -> tuple[object, ...]:
    about = (row.reason, row.subject, row.check_id, row.result_invocation_id)
    return (row.unique_id, row.invocation_id, *about, row.upstream_invocation_id, row.override_id)
