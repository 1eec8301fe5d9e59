"""What a release changes for its readers: how many rows they get, and which columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from seamgate.assess.assessment import Assessment
from seamgate.assess.candidates import view_for
from seamgate.counts import amount, at_most
from seamgate.engines.base import Engine
from seamgate.engines.standing import Column
from seamgate.graph import Check, Node
from seamgate.ledger.rows import ObjectRow
from seamgate.project.artifacts.exposures import Exposure
from seamgate.relation import Relation

_MOST_NAMED = 10


@dataclass(frozen=True)
class ColumnChange:
    name: str
    before: str
    after: str | None
    """Its types. None if it is dropped."""


@dataclass(frozen=True)
class Replacement:
    rows: int | None
    served_rows: int | None
    """None where there is nothing to count, or it could not be read."""
    columns: Sequence[Column]
    changes: Sequence[ColumnChange]


def replacements(assessment: Assessment) -> dict[str, Replacement]:
    """For each model that is published now. Rows that are not counted yet take one query."""
    ledger, standing = assessment.ledger, assessment.standing
    versions = assessment.judgement.published
    known: dict[Relation, int | None] = {}
    for version in versions:
        view, served = view_for(ledger, version.node), assessment.served.get(version.node.id)
        counted = assessment.candidates[version.node.id].rows
        stamped = version.stamped_rows if ledger.engine.capabilities.stamps_count_exactly else None
        known[version.node.relation] = stamped if counted is None else counted
        if view in standing:
            is_its = served and ledger.view_of(served) == view and standing[view].kind == "view"
            known[view] = served.row_count if served and is_its else None
        elif served and served.row_count is not None:  # Someone has dropped its view.
            known[view] = served.row_count
    known |= count_rows(ledger.engine, [r for r, rows in known.items() if rows is None])
    return {
        node.id: Replacement(
            known[node.relation],
            known.get(view_for(ledger, node)),
            standing[node.relation].frozen_columns,
            _column_changes(assessment, node),
        )
        for node in (version.node for version in versions)
    }


def count_rows(engine: Engine, relations: Sequence[Relation]) -> dict[Relation, int]:
    """One that cannot be read is left out."""
    names = {relation: engine.dialect.name(relation) for relation in relations}
    counts = engine.counts(names.values())
    return {r: rows for r, name in names.items() if isinstance(rows := counts[name], int)}


def replacement_warnings(assessment: Assessment, node: Node, new: Replacement) -> Iterator[str]:
    """No colon, after which `--no-values` would cut them."""
    checks = assessment.manifest.guarding[node.id]
    is_gone = view_for(assessment.ledger, node) not in assessment.standing
    if is_gone and node.id in assessment.served:
        unused = (check.label for check in checks if check.kind.reads_served)
        yield from (f"{label} compared nothing, as the stable view was gone" for label in unused)
    is_limited = not is_gone and any(_has_limited(assessment, node, check) for check in checks)
    # That it is empty is a hold, or has been allowed.
    if new.rows and new.served_rows and 4 * new.rows < 3 * new.served_rows and not is_limited:
        lost = 100 * (new.served_rows - new.rows) // new.served_rows
        yield f"it has shrunk by {lost}%, from {new.served_rows:,} rows to {new.rows:,}"
    reset, rows = _reset_since_release(assessment, node), new.rows or 0
    if reset and rows < (reset.row_count or 0):
        yield (
            f"it has {amount(rows, 'row')}, and had {reset.row_count:,} before its reset; "
            "if more than the bad ones are gone, its build has not reached back to its release"
        )
    if new.changes:
        told = [
            f"column {c.name} changes from {c.before} to {c.after}"
            if c.after
            else f"column {c.name} is dropped"
            for c in new.changes
        ]
        exposures = assessment.exposures.get(node.id)
        yield _some(told) + (f"; {read_by(exposures)}" if exposures else "")


def _reset_since_release(assessment: Assessment, node: Node) -> ObjectRow | None:
    """A microbatch model is held for what it then lacks, and a snapshot cannot get it back."""
    served = assessment.served.get(node.id)
    if not served or node.materialized != "incremental" or node.is_microbatch:
        return None
    own = (row for row in assessment.ledger.resets() if row.unique_id == node.id)
    return next((row for row in own if row.change_id > served.change_id), None)


def _has_limited(assessment: Assessment, node: Node, check: Check) -> bool:
    """Whether it has counted all the rows of both sides, and passed."""
    if not check.kind.limits_loss(check.arguments) or "where" in check.config:
        return False
    assessor = assessment.judgement.assessor
    result = assessor.results.counting(check, assessor.timeline.latest(node))
    if result is None or result.status != "pass":
        return False
    return not check.kind.caveat(assessor.timeline.totals(result))


def read_by(exposures: Sequence[Exposure]) -> str:
    return f"it is read by {_some([str(exposure) for exposure in exposures])}"


def _some(items: Sequence[str]) -> str:
    return ", ".join(at_most(items, _MOST_NAMED))


def _column_changes(assessment: Assessment, node: Node) -> list[ColumnChange]:
    """A view's copy may be stored in other types, so it is compared with the candidate before."""
    view = assessment.standing.get(view_for(assessment.ledger, node))
    candidate, served = assessment.standing[node.relation], assessment.served.get(node.id)
    if view is None:
        return []
    now, recorded = dict(candidate.frozen_columns), (served and served.column_types) or {}
    unrecorded = dict(view.columns) | (now if candidate.kind == "view" else {})
    return [
        ColumnChange(name, kind, now.get(name))
        for name, kind in view.columns
        if now.get(name) not in (kind, recorded.get(name, unrecorded[name]))
    ]
