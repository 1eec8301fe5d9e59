"""dbt's artifacts, read as JSON into typed records. Nothing here imports dbt."""
