"""What each hold reason means, and the way out of it."""

from typing import NamedTuple


class Entry(NamedTuple):
    meaning: str
    remedy: str


REASONS = {
    "check_failed": Entry(
        "A test that guards the model failed, or could not run.",
        "Mend the data and rebuild, change the declaration, or override this build.",
    ),
    "build_failed": Entry(
        "The build errored, was skipped, partly succeeded, never finished, or is not there.",
        "Build it again.",
    ),
    "not_tested": Entry(
        "An error-severity test has no result for this build, or has a mistyped ref.",
        "Run the test. If the build or its inputs have been replaced since, rebuild.",
    ),
    "changed_since_tested": Entry(
        "A test has run, but on other rows than these, and running it again cannot settle that.",
        "Build it again while nothing else writes to it or to its inputs, or override this build. "
        "If an input never rests, or has the clock in a column, give the test seamgate_valid_for.",
    ),
    "upstream_held": Entry(
        "Something that it was built from is held.",
        "Clear the hold upstream, and rebuild this model if that took a new build.",
    ),
    "group_held": Entry(
        "A member of its group is held or was left behind.",
        "Clear that member's hold or rebuild it.",
    ),
    "source_stale": Entry(
        "It read a source whose last dbt source freshness result was an error.",
        "Load the source or mend its config, check its freshness and rebuild, or override it.",
    ),
    "partial_build": Entry(
        "It was built with --empty or --sample.",
        "Build it in full.",
    ),
    "empty_output": Entry(
        "It, or its whole group, is empty, and what is served is not.",
        "Mend the input and rebuild. If it may be empty, give it seamgate_allow_empty.",
    ),
    "rules_changed": Entry(
        "The contract's rules changed, and its version did not.",
        "Raise the contract's version and rebuild, or put the rules back.",
    ),
    "check_removed": Entry(
        "A check that held it last time is gone or disabled.",
        "Put the check back and change its declaration. If it is meant to go, as with a renamed "
        "column, override this build.",
    ),
    "carries_held_rows": Entry(
        "An incremental model or snapshot keeps held or untested rows, or lacks part of its past.",
        "Build a batch that it lacks. Take out held rows by hand or by a reset, or refresh an "
        "incremental model in full, and build again. Or override this build.",
    ),
    "breaking_change": Entry(
        "The view cannot take the new columns without dropping a consumer's object.",
        "Drop the dependent objects, promote, and create them again; or keep the old columns.",
    ),
    "rolled_back": Entry(
        "This build was published and then rolled back. What was built from it is held.",
        "Build it again. An incremental model or a snapshot also has to lose those rows.",
    ),
}
