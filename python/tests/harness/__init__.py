"""Real dbt on a real database, for tests."""
