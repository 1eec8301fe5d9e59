"""A published schema has one ledger, and a published name one project."""

from seamgate.assess.assessment import Assessment
from seamgate.commit.change import Change
from seamgate.commit.steps import CreateSchema, Define
from seamgate.engines.standing import Standing
from seamgate.errors import ConfigError
from seamgate.ledger.journal import project_vars
from seamgate.ledger.reader import Ledger
from seamgate.ledger.rows import RETIRED, ObjectRow
from seamgate.ledger.scope import address, name_of
from seamgate.ledger.views import VIEWS, ledger_behind, ledger_views
from seamgate.relation import Relation


def claim_schemas(change: Change, assessment: Assessment, *, adopt: bool) -> list[ObjectRow]:
    """Plan each published schema's views over the ledger. Returns the objects that are ours."""
    ledger, key = assessment.ledger, assessment.ledger.engine.dialect.key
    views = ledger_views(ledger, (str(n.policy.schema) for n in assessment.manifest.published))
    found = {view: assessment.standing[view] for view in views if view in assessment.standing}
    others = other_ledgers(ledger, found)
    if others and not adopt:
        raise held_by_another(ledger, others)
    _check_targets(assessment)
    if not adopt:
        _check_names(assessment)
    taken = {schema.lower() for schema in others}
    objects = [row for row in ledger.objects() if row.object_schema.lower() not in taken]
    # Format 1 made its views without a project, and they know no tenants.
    current = {key(ledger.object_of(o)) for o in objects if o.project}
    for schema in dict.fromkeys(view.schema for view in views if view not in found):
        change.stage.append(CreateSchema(f"Creating {schema}", ledger.database, schema))
    for view in views:
        if view not in found or key(view) not in current:
            query = VIEWS[view.name](ledger, view.schema)
            change.switch.append(Define(f"Creating {view}", view, query))
            change.rows.append(
                ObjectRow(kind="view", object_schema=view.schema, object_name=view.name)
            )
    return objects


def other_ledgers(ledger: Ledger, found: dict[Relation, Standing]) -> dict[str, str]:
    """By published schema. Its views say whose it is, since no ledger is told of an `--adopt`."""
    key, others = ledger.engine.dialect.key, {}
    for view, standing in found.items():
        if view.name not in VIEWS:
            continue
        owner = ledger_behind(standing.definition)
        if owner is None:
            raise ConfigError(f"{view} is a name that seamgate needs. Rename or drop what has it.")
        if key(ledger.at(owner, "")) != key(ledger.at(ledger.schema, "")):
            others[view.schema] = owner
    return others


def held_by_another(ledger: Ledger, others: dict[str, str]) -> ConfigError:
    schema, owner = min(others.items())
    return ConfigError(
        f"{schema} is published by the ledger in {owner}, and target "
        f"{ledger.engine.connection.target} has the ledger in {ledger.schema}. Nothing was "
        "changed. Leave one of the two out of the var seamgate_targets, or hand the schema to "
        "this one with `seamgate promote --adopt`."
    )


def _check_targets(assessment: Assessment) -> None:
    ledger = assessment.ledger
    in_use = {row.view_schema.lower() for row in ledger.behind_views()}
    for node in assessment.manifest.published:
        schema = str(node.policy.schema).lower()
        is_fixed = schema != f"{node.relation.schema}_published".lower()
        if (
            is_fixed
            and schema not in in_use
            and not project_vars(ledger, assessment.run_id).get("seamgate_targets")
        ):
            raise ConfigError(
                f"{node.name} would be published to {node.policy.schema} from every target, a "
                "developer's too. Name the target that publishes in dbt_project.yml, as in "
                "`vars: {seamgate_targets: [prod]}`, and run dbt again."
            )


def _check_names(assessment: Assessment) -> None:
    """The same table under another project's name is the same model: the project was renamed."""
    theirs = {
        name_of(row.view_schema, row.view_name or ""): row
        for row, served in assessment.ledger.published_names()
        if served and row.project not in (None, assessment.manifest.project)
    }
    for node in assessment.manifest.published:
        row = theirs.get(name_of(node.policy.schema, node.relation.name))
        if row and row.outcome != RETIRED and row.relation != address(node):
            raise ConfigError(
                f"{row.view_schema}.{row.view_name} is published by the project {row.project}, "
                f"and {assessment.manifest.project} would publish {node.name} there too. Give one "
                "another alias or schema, or take it over with `seamgate promote --adopt`."
            )
