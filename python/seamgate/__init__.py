"""Publish the dbt models that passed their checks; quarantine the rest."""
