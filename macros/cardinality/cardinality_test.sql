-- fmt: off
{# The test's SQL: the guard's measurement where that stands for the model's rows, and else a new one. #}
{% macro cardinality_test(declared_on, arguments) %}
    {% set seam = seamgate.cardinality_seam(arguments) %}
    {% set relation = declared_on %}
    {% if arguments.get("for_model") is not none %}
        {% set relation = seamgate.relation(seam.who, "for_model", arguments.for_model) %}
    {% endif %}
    {% set node = seamgate.checked_model(model) %}
    {% set output = none if seamgate.output_is_stale(node) else relation %}
    {% if seam.left.cte and node and seamgate.keeps_rows(node) and not (seam.output_cte or arguments.get("output")) %}
        {% do seamgate.cannot_read_ctes(seam, node, "that may have only the newest of the model's rows. Name the join's CTE in `output_cte`, or write `output: unchecked`") %}
    {% endif %}
    {% if seam.ctes %}{{ return(seamgate.cte_seam_sql(seam, node, relation, output)) }}{% endif %}

    {% if node.get("unique_id") in selected_resources and seamgate.may_have_guard(node) and not (seamgate.only_compiling() or seamgate.is_microbatch(node)) %}
        {% set note = seamgate.record_note(relation) %}
        {% if note and note.run == invocation_id and note.source_rows == seamgate.source_rows(seam, model, node, {}) %}
            {{ return(seamgate.recorded_sql(seam, note.record, "(select count(*) from %s)" % output)) }}
        {% endif %}
    {% endif %}
    {% do seamgate.prepare_test(seam, {}) %}
    {% set late = none if output is none else seamgate.late_rows(seam, node.get("unique_id")) %}
    {{ return(seamgate.cardinality_sql(seam, output, late)) }}
{% endmacro %}

{# Only the guard sees a model's SQL. It leaves that in its record too, for when the rows have moved on. #}
{% macro cte_seam_sql(seam, node, relation, output) %}
    {% do seamgate.require_whole_sql(seam, node) %}
    {% set is_ephemeral = node.config.materialized == "ephemeral" %}
    {% if not (is_ephemeral or seamgate.may_have_guard(node)) %}
        {% do seamgate.cannot_read_ctes(seam, node, 'only seamgate.guard() can read that. Give the model the config pre_hook: "{{ seamgate.guard() }}", and build it') %}
    {% endif %}
    {% if seamgate.only_compiling() or invocation_args_dict.get("empty") %}{{ return(seamgate.unmeasured_sql()) }}{% endif %}
    {% if is_ephemeral %}{{ return(seamgate.remeasured_sql(seam, seamgate.ephemeral_subqueries(seam, node), output)) }}{% endif %}

    {% set note = seamgate.record_note(relation) %}
    {% if not (note and seamgate.is_of_last_build(note, node)) %}
        {% if output is none %}{{ return(seamgate.unmeasured_sql()) }}{% endif %}
        {% do seamgate.cannot_read_ctes(seam, node, "seamgate.guard() has not measured this declaration on the model as it stands. Build the model, with that as its pre-hook") %}
    {% endif %}
    {% if node.config.materialized == "view" and note.run != invocation_id %}
        {{ return(seamgate.remeasured_sql(seam, note.subqueries, output)) }}
    {% endif %}
    {# The model may have read rows that came after the guard. An incremental filter has moved on, so it cannot be asked again. #}
    {% for id, rows in ({} if seamgate.keeps_rows(node) else seamgate.source_rows(seam, model, node, {})).items() if rows > note.source_rows.get(id, rows) %}
        {% set late = "greatest(joined_rows - (select max(predicted_rows) from %s), 0)" % note.record %}
        {{ return(seamgate.remeasured_sql(seam, note.subqueries, output, none if seam.output_cte else late)) }}
    {% endfor %}
    {% set actual = note.output_rows | string if seam.output_cte else none if output is none else "(select count(*) from %s)" % output %}
    {{ return(seamgate.recorded_sql(seam, note.record, actual)) }}
{% endmacro %}

{% macro remeasured_sql(seam, subqueries, output, late=none) %}
    {% do seamgate.prepare_test(seam, subqueries) %}
    {{ return(seamgate.cardinality_sql(seam, subqueries.get("output_cte", output), late)) }}
{% endmacro %}

{# The guard changes no setting, as it shares the model's transaction. #}
{% macro prepare_test(seam, subqueries) %}
    {% do seamgate.read_sides(seam, subqueries, {}) %}
    {% do seamgate.before_pairs(seam.get("most_pairs", 0)) %}
{% endmacro %}

{# For a run that builds no rows, or not this model. #}
{% macro unmeasured_sql() %}
-- This run has no rows of the model to measure. In a build, seamgate.guard() measures this seam.
select
    {%- for total in "failures offending_keys left_rows right_rows unmatched_left_rows observed_max_matches predicted_rows".split() %}
    0 as {{ total }},
    {%- endfor %}
    cast(null as {{ seamgate.sql_type("int") }}) as actual_rows,
    0 as duplicate_left_keys,
    cast(null as {{ seamgate.sql_type("text") }}) as problem
{% endmacro %}

{# An ephemeral model runs no hook, so its SQL is rendered here. #}
{% macro ephemeral_subqueries(seam, node) %}
    {% set rendered = {} %}
    {% if not (dbt_version.startswith("1.") and seamgate.add_ctes(node, rendered)) %}
        {% do seamgate.cannot_read_ctes(seam, node, "it is an ephemeral model that seamgate cannot render. Make it a view, with seamgate.guard() as its pre-hook") %}
    {% endif %}
    {% set parents = (rendered.values() | list)[:-1] %}
    {% set found = seamgate.seam_subqueries(seam, seamgate.model_ctes(seamgate.rendered_model(node)), node.name) %}
    {% for name in found | list if parents %}
        {% do found.update({name: "(with %s select * from %s) as seamgate_rows" % (parents | join(", "), found[name])}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# A hook may reach the guard through a macro of the project's own, so any call may be it. #}
{% macro may_have_guard(node) %}
    {% set hooks = seamgate.node_hooks(node, ["pre"]) | join(" ") %}
    {{ return(node.config.materialized != "ephemeral" and modules.re.search("\\{[{%][^}]*\\(", hooks)) }}
{% endmacro %}

{# The model may have been built since without the guard. The journal knows; else go by its code. #}
{% macro is_of_last_build(note, node) %}
    {% if note.run == invocation_id %}{{ return(true) }}{% endif %}
    {% if node.unique_id in selected_resources and flags.WHICH != "test" %}{{ return(false) }}{% endif %}
    {% set runs, results = seamgate.ledger_table("runs"), seamgate.ledger_table("node_results") %}
    {% set last %}
        select invocation_id from {{ runs }} where invocation_id in (
            select invocation_id from {{ results }} where unique_id = {{ seamgate.journal_value(node.unique_id) }} and status = 'success'
                and details like {{ seamgate.journal_value('%"relation": ' ~ tojson(seamgate.address(node)) ~ "%") }}
        ) and partial_kind is null order by recorded_at desc limit 1
    {% endset %}
    {% set journaled = run_query(last).rows if seamgate.is_journaled() else [] %}
    {{ return(note.run == journaled[0][0] if journaled else note.checksum == node.checksum.checksum) }}
{% endmacro %}

{% macro require_whole_sql(seam, node) %}
    {% if node.get("resource_type") not in ["model", "snapshot"] or node.get("language", "sql") != "sql" %}
        {% do seamgate.cannot_read_ctes(seam, node, "only a model in SQL has any. Declare it on the model that does the join") %}
    {% elif seamgate.is_microbatch(node) %}
        {% do seamgate.cannot_read_ctes(seam, node, "dbt shows a pre-hook only the first batch of a microbatch model. Use a ref() or a source()") %}
    {% endif %}
{% endmacro %}

{% macro cannot_read_ctes(seam, node, why) %}
    {% do exceptions.raise_compiler_error(
        "%s: `%s` names a CTE%s, and %s." % (seam.who, seam.ctes | first, " of " ~ node.name if node else "", why)
    ) %}
{% endmacro %}
-- fmt: on
