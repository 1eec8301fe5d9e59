"""The verdicts as the ledger's rows. A node gets one only when there is something to say."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from seamgate.assess.assessment import Assessment
from seamgate.ledger.rows import VerdictRow
from seamgate.verdict.build_holds import broken_build
from seamgate.verdict.builds import PREDATING, RESET
from seamgate.verdict.holds import Hold
from seamgate.verdict.judge import Outcome, Verdict
from seamgate.verdict.removed import open_checks
from seamgate.verdict.timeline import Version

PASSED, RETIRED = "passed", "retired"


def verdict_rows(assessment: Assessment, warnings: Mapping[str, list[str]]) -> list[VerdictRow]:
    judgement, last = assessment.judgement, assessment.last_verdicts
    rows = []
    for verdict in judgement.verdicts:
        if verdict.outcome != Outcome.SUPERSEDED:
            row = _of_published(assessment, verdict, warnings[verdict.node.id])
            before = last.get(row.unique_id)
            if verdict.outcome != Outcome.UNCHANGED or not before or _differs(before, row):
                rows.append(row)
    rows += _of_upstream(assessment)
    written = {row.unique_id for row in rows} | {node.id for node in assessment.manifest.published}
    for row in last.values():
        if row.view_schema and row.outcome != RETIRED and row.unique_id not in written:
            rows.append(replace(row, outcome=RETIRED, max_age_seconds=None, warnings=[]))
    return rows


def _differs(before: VerdictRow, row: VerdictRow) -> bool:
    settled = before.outcome == Outcome.PUBLISHED
    alike = replace(
        row,
        change_id=before.change_id,
        recorded_at=before.recorded_at,
        outcome=before.outcome if settled else row.outcome,
        warnings=row.warnings or (before.warnings if settled else []),
    )
    return alike != before


def _of_published(assessment: Assessment, verdict: Verdict, warnings: list[str]) -> VerdictRow:
    node, policy = verdict.node, verdict.node.policy
    return VerdictRow(
        unique_id=node.id,
        model=node.name,
        invocation_id=verdict.version.build.run.id,
        outcome=verdict.outcome.value,
        view_schema=policy.schema,
        group_name=verdict.group.name,
        owner=policy.owner,
        grain=policy.grain,
        max_age_seconds=int(policy.max_age.total_seconds()) if policy.max_age else None,
        open_checks=_open_checks(assessment, verdict.version, verdict.holds),
        warnings=warnings,
    )


def _of_upstream(assessment: Assessment) -> Iterator[VerdictRow]:
    """Sources and unpublished models, when they are held or have ceased to be."""
    judgement, manifest = assessment.judgement, assessment.manifest
    versions = {key: v for key, v in judgement.latest.items() if key in manifest.gated}
    reads = [read for version in versions.values() for read in version.inputs]
    versions |= {r.node.id: r for r in sorted(reads, key=lambda r: r.since) if r.node.is_source}
    for key, version in versions.items():
        if version.node.is_published or version.build.status == PREDATING:
            continue
        holds = judgement.assessor.open(version)
        before = assessment.last_verdicts.get(key)
        if holds or (before and before.outcome == Outcome.HELD and not before.view_schema):
            yield VerdictRow(
                unique_id=key,
                model=version.node.name,
                invocation_id=version.build.run.id,
                outcome=Outcome.HELD.value if holds else PASSED,
                owner=version.node.policy.owner,
                open_checks=_open_checks(assessment, version, holds),
                warnings=[],
            )


def _open_checks(assessment: Assessment, version: Version, holds: list[Hold]) -> dict[str, int]:
    before = assessment.last_verdicts.get(version.node.id)
    return open_checks(
        assessment.manifest.guarding[version.node.id],
        before.open_checks if before else {},
        holds,
        was_checked=version.build.status != RESET
        and not broken_build(assessment.manifest, version),
    )
