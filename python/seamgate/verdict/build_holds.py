"""Holds that follow from how a build went, whatever its checks say."""

from dataclasses import replace

from seamgate.checks.guard import guard_stop
from seamgate.graph import Manifest
from seamgate.verdict.builds import DEFERRED, NODES, RESET, UNFINISHED, WHOLE, rival
from seamgate.verdict.facts import Candidate, History
from seamgate.verdict.gist import gist
from seamgate.verdict.holds import Cause, Hold, Reason
from seamgate.verdict.timeline import Timeline, Version

_FAILED = Cause.FAILURE | Cause.BAD_ROWS


def broken_build(manifest: Manifest, version: Version) -> Hold | None:
    """The hold on a build that is not whole."""
    result, node = version.build.result, version.node
    if node.is_source or result.status == DEFERRED:
        return None
    if result.status == "skipped":
        why = "" if version.build.run.is_opened else ", in a run whose on-run-start hook failed"
        return _failed(f"dbt skipped it{why}", Cause.FAILURE)
    if result.status == UNFINISHED:
        return _failed("its run was stopped, or is still going", Cause.UNPROVEN)
    if result.status == "error" and result.details.failed_batches:
        return _failed("its batches failed, and dbt's log says why", _FAILED)
    if result.status == "error":
        return _stopped_by_guard(manifest, version) or _failed(
            f"its build failed: {gist(result.message)}", _FAILED
        )
    if result.status == "partial success":
        return _failed("some of its batches failed", _FAILED)
    if result.status not in WHOLE:
        return _failed(f"its build has the status {result.status!r}, which is unknown", _FAILED)
    if result.status == "success" and version.build.run.partial:
        return partial_hold(version)
    if version.is_rewritten and rival(version.build):
        return _failed("a run that has not reported has written to it since", Cause.UNPROVEN)
    return None


def partial_hold(version: Version) -> Hold | None:
    flag, cause = version.build.run.partial, Cause.PARTIAL | Cause.BAD_ROWS
    if flag is None:
        return None
    return Hold(Reason.PARTIAL_BUILD, f"it was built with --{flag}", "", cause, is_final=True)


def _failed(message: str, cause: Cause) -> Hold:
    return Hold(Reason.BUILD_FAILED, message, cause=cause, is_final=True)


def _stopped_by_guard(manifest: Manifest, version: Version) -> Hold | None:
    stop = guard_stop(version.build.result.message)
    if stop is None:
        return None
    check = manifest.checks.get(stop.check_id)
    failures = int(stop.totals["failures"])
    return Hold(
        Reason.CHECK_FAILED,
        f"{check.label if check else 'a seam'} stopped the build, with {failures:,} failures",
        check.subject if check else "",
        _FAILED,
        stop.check_id,
        replace(version.build.result, node_id=stop.check_id, status="fail", failures=failures),
        is_final=True,
    )


def deferred_hold(manifest: Manifest, version: Version) -> Hold | None:
    """No result of this ledger is about another environment's table."""
    upstream = manifest.ancestors(version.node.id)
    if not any(check.is_required for key in upstream for check in manifest.guarding[key]):
        return None
    message = "it was read from another schema: under --defer or other vars, or before it moved"
    return Hold(Reason.NOT_TESTED, message, cause=Cause.UNPROVEN)


def rollback_hold(history: History, version: Version) -> Hold | None:
    message, cause = "this build was rolled back", Cause.BAD_ROWS
    at = history.withdrawn.get(version.build.key)
    if at is None and version.build.status == RESET:  # Its rows are sound, but there are more.
        message, cause = "a reset took out rows that are now served again", Cause.NONE
        own = (r for r in history.resets if (r.node_id, r.at) == (version.node.id, version.since))
        at = next((reset.undone_at for reset in own), None)
    return Hold(Reason.ROLLED_BACK, message, "", cause, found_at=at, is_final=True) if at else None


def tenant_hold(version: Version) -> Hold | None:
    is_placed = version.build.result.details.publish
    for read in () if version.meant_for else version.inputs:
        # One run is of one tenant, so there it is the parent that has moved since.
        if read.meant_for and not (is_placed and read.build.run is version.build.run):
            # An unpublished model may have been built for that schema too, before a move.
            cause = Cause.BAD_ROWS if is_placed else Cause.NONE
            message = f"it was built from {read.node.name}, as that was made for {read.meant_for}"
            return Hold(Reason.UPSTREAM_HELD, message, read.node.id, cause)
    return None


def lacking_hold(timeline: Timeline, version: Version) -> Hold | None:
    """The tests of a parent that the checkout lacks would hold nothing."""
    if not timeline.history.is_parsed or (version.keeps_rows and not version.is_current):
        return None
    for key in version.build.result.details.parents or ():
        if key.startswith(NODES) and key not in timeline.manifest.nodes:
            advice = "promote from the commit that dbt ran, or rebuild it"
            message = f"it was built from {key}, which this checkout lacks: {advice}"
            return Hold(Reason.NOT_TESTED, message, cause=Cause.UNPROVEN)
    return None


def rules_hold(history: History, version: Version) -> Hold | None:
    contract = version.build.result.details.contract
    if contract is None:
        return None
    recorded = history.contracts.get(version.node.id, ())
    rules = {known.fingerprint for known in recorded if known.version == contract.version}
    if not rules or contract.fingerprint in rules:
        return None
    message = f"its contract's rules changed, and its version is still {contract.version}"
    return Hold(Reason.RULES_CHANGED, message, contract.fingerprint)


def candidate_hold(candidate: Candidate) -> Hold | None:
    if candidate.problem:
        return _failed(candidate.problem, Cause.NONE)
    if candidate.breakage:
        message = f"its column {candidate.breakage}"
        return Hold(Reason.BREAKING_CHANGE, message, is_final=True)
    if candidate.is_moving:
        return Hold(Reason.CHANGED_SINCE_TESTED, "it changed each time that it was being frozen")
    return None
