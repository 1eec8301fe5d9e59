"""The shared tests that an engine cannot pass, and why. Each is the start of a name."""

SKIPS = [
    (
        "snowflake spark",
        "it cannot compose accents",
        ["test_gives_the_result_of_the_clean_file[decomposed]"],
    ),
    (
        "snowflake",
        "a quoted lower-case name is another column there",
        ["test_totals[as people write-"],
    ),
    (
        "bigquery spark",
        "a name in double quotes is a string there",
        ["test_totals[as people write-"],
    ),
    (
        "bigquery spark trino",
        "the engine refuses the model's `with recursive`",
        ["test_a_cte_is_measured_as_a_relation_would_be[recursive]"],
    ),
    (
        "bigquery spark",
        "its adapter has no delete+insert strategy",
        ["test_a_models_own_failure_clears_once", "test_a_shortfall_that_has_left_the_lookback"],
    ),
    (
        "spark",
        "its adapter takes no snapshot of a parquet table",
        ["test_a_snapshot_keeps_its_history_through_a_reset"],
    ),
    (
        "bigquery",
        "the emulator's error for a bad cast begins with a line about something else",
        ["test_a_cause_is_told_once_with_its_evidence_and_chains"],
    ),
    (
        "snowflake bigquery spark",
        "the model's SQL has a backslash that would escape its quote",
        ["test_a_cte_is_measured_as_a_relation_would_be[awkward]"],
    ),
    (
        "snowflake bigquery",
        "it has no date that Python cannot hold",
        ["test_an_odd_key_is_shown_as_text"],
    ),
    (
        "snowflake bigquery",
        "its stamps cannot tell that a table only grew",
        ["test_a_loader_that_writes_during_the_build"],
    ),
    (
        "snowflake bigquery",
        "a statement that writes no row moves the stamp, which costs only a clone",
        ["test_an_unchanged_candidate_is_served", "test_a_candidate_whose_stamp_is_that_of"],
    ),
    (
        "snowflake bigquery",
        "the emulator joins keys of two types as DuckDB does, and not as the service",
        ["test_real_tables_property.py"],
    ),
    (
        "bigquery spark",
        "its adapter cannot add a column to the emulator's table, or to a parquet one",
        ["test_an_incremental_model_that_gains_a_column_and_no_row"],
    ),
    (
        "snowflake bigquery",
        "the emulator's catalogue has no comments",
        ["test_a_published_table_keeps_its_rows_when_it_is_made_incremental_and_its_docs"],
    ),
]


def why_skipped(engine, test):
    for engines, reason, tests in SKIPS:
        if engine in engines.split() and any(
            name.startswith(tuple(tests)) for name in (test.name, test.path.name)
        ):
            return f"{engine}: {reason}"
    return None
