"""The dbt project: its settings, its connection, its processes and its artifacts."""
