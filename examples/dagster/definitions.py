"""dbt's models as Dagster assets, published by seamgate. Run `dbt parse` first."""

import os
from pathlib import Path

import dagster
from dagster_dbt import DbtCliResource, dbt_assets

import seamgate

PROJECT = Path(os.environ["DBT_PROJECT_DIR"])


@dbt_assets(manifest=PROJECT / "target/manifest.json")
def models(context: dagster.AssetExecutionContext, dbt: DbtCliResource):
    try:
        yield from dbt.cli(["build"], context=context).stream()
    finally:  # The night on which dbt fails is the one that seamgate is for.
        result = seamgate.promote(from_ledger=True, project_dir=PROJECT, profiles_dir=PROJECT)
        for model in result.models:
            context.log.info(f"{model.name}: {model.outcome}")
    if result.exit_code:
        raise dagster.Failure("A model is held: see `seamgate status`.")


defs = dagster.Definitions(assets=[models], resources={"dbt": DbtCliResource(project_dir=PROJECT)})
