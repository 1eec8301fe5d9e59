"""An Airflow task for each of dbt's models and tests, then one in which seamgate publishes."""

import os
from pathlib import Path

from airflow.sdk import DAG, task
from cosmos import DbtTaskGroup, ProfileConfig, ProjectConfig

import seamgate

PROJECT = Path(os.environ["DBT_PROJECT_DIR"])


@task(trigger_rule="all_done")  # The night on which dbt fails is the one that seamgate is for.
def promote():
    result = seamgate.promote(from_ledger=True, project_dir=PROJECT, profiles_dir=PROJECT)
    for model in result.models:
        print(f"{model.name}: {model.outcome}")
    if result.exit_code:
        raise RuntimeError("A model is held: see `seamgate status`.")


with DAG("orders", schedule="0 2 * * *", max_active_runs=1) as dag:
    profile = ProfileConfig("shop", "prod", profiles_yml_filepath=PROJECT / "profiles.yml")
    dbt = DbtTaskGroup("dbt", project_config=ProjectConfig(PROJECT), profile_config=profile)
    dbt >> promote()
