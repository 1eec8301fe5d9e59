-- fmt: off
{# A pre-hook: measure the model's declared seams first, stop before a runaway join, and keep each measurement for its test. #}
{% macro guard() %}
    {% if not execute or invocation_args_dict.get("empty") or seamgate.only_compiling() %}{{ return("") }}{% endif %}
    {% for record in seamgate.records_of(this) | reverse %}{% do seamgate.drop_record(record) %}{% endfor %}
    {% set known = {"tables": {}, "source_rows": {}} %}
    {% for check in seamgate.guarded_checks() %}
        {% set inputs = [seamgate.argument_node(check, "left"), seamgate.argument_node(check, "right")] %}
        {% set obstacle = seamgate.guard_obstacle(inputs) %}
        {% if not obstacle %}
            {% do seamgate.guard_seam(check, known) %}
        {# A model against itself is a test of its key, and no join. #}
        {% elif inputs | map(attribute="unique_id") | list != [model.unique_id] * 2 %}
            {% do exceptions.warn("seamgate.guard skipped " ~ check.name ~ ": " ~ obstacle ~ ".") %}
        {% endif %}
    {% endfor %}
    {{ return("") }}
{% endmacro %}

{# `known` is what the model's earlier seams have found out. #}
{% macro guard_seam(check, known) %}
    {% set seam = seamgate.cardinality_seam(seamgate.guard_arguments(check), "seamgate.guard, in " ~ check.name) %}
    {% do seam.update({"hides_keys": check.config.get("store_failures") is false or seamgate.reads_restricted(check)}) %}
    {% set sides = seamgate.guard_subqueries(seam, known) %}
    {# Before the measurement, so that whatever arrives after it is noticed. #}
    {% set source_rows = seamgate.source_rows(seam, check, model, known.source_rows) %}
    {% do seamgate.read_sides(seam, sides, known.tables) %}
    {% set record = seamgate.record_table(this, seamgate.records_of(this) | length + 1) %}
    {% do seamgate.keep_record(record, seamgate.cardinality_sql(seam, none, keep=true)) %}
    {% set predicted = seamgate.judge_record(check, seam, record) %}

    {% set note = {"check": local_md5(check.unique_id), "run": invocation_id, "checksum": model.checksum.checksum, "source_rows": source_rows, "subqueries": {}} %}
    {% for name in seam.ctes %}{% do note.subqueries.update({name: sides[name]}) %}{% endfor %}
    {% if seam.output_cte %}
        {% set rows = run_query("select count(*) as n from " ~ sides.output_cte).rows[0][0] | int %}
        {% if source_rows and seam.output != "unchecked" and (rows > predicted or (rows < predicted and seam.output == "exact")) %}
            {# A source may have grown between the two queries. One query sees one moment. #}
            {% do seamgate.keep_record(record, seamgate.cardinality_sql(seam, sides.output_cte, keep=true)) %}
            {% set rows = run_query("select max(actual_rows) as n from " ~ record).rows[0][0] | int %}
        {% endif %}
        {% do note.update({"output_rows": rows}) %}
    {% endif %}
    {% do seamgate.sign_record(record, note) %}
{% endmacro %}

{# By argument, the SQL of each CTE and of each ephemeral model: as the model is about to read it. #}
{% macro guard_subqueries(seam, known) %}
    {% set ephemeral = {} %}
    {% for name in ["left", "right"] if seam[name].relation and seam[name].relation.is_cte %}
        {% do ephemeral.update({name: seam[name].relation}) %}
    {% endfor %}
    {% if not (seam.ctes or ephemeral) %}{{ return({}) }}{% endif %}
    {% if seam.ctes %}{% do seamgate.require_whole_sql(seam, model) %}{% endif %}
    {% if "ctes" not in known %}{% do known.update({"ctes": seamgate.model_ctes(model.compiled_code)}) %}{% endif %}
    {% set found = seamgate.seam_subqueries(seam, known.ctes, model.name) %}
    {% for name, relation in ephemeral.items() %}
        {% set cte = seamgate.find_column(known.ctes, relation.identifier) %}
        {% do found.update({name: seamgate.cte_subquery(known.ctes, cte) if cte else seamgate.ephemeral_source(relation)}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# By dbt's own test query, so that thresholds mean here what they mean afterwards. Returns the rows that the join makes. #}
{% macro judge_record(check, seam, record) %}
    {% set rule = check.config %}
    {% set judging = dbt.get_test_sql("select * from " ~ record, rule.fail_calc, rule.warn_if, rule.error_if, none) %}
    {% set _, warns, errors, predicted = run_query(
        "select judged.*, (select max(predicted_rows) from %s) as predicted_rows from (%s) as judged" % (record, judging)
    ).rows[0] %}
    {% set stops = errors and rule.severity | lower == "error" %}
    {% if not (stops or warns) %}{{ return(predicted | int) }}{% endif %}

    {# Python cannot hold every date, so such keys are fetched as text. #}
    {% set columns = seamgate.record_columns(record) %}
    {% for term in seam.left.terms + seam.left.operands if not seam.hides_keys %}
        {% set kinds = [term.kind] + seam.right.terms[loop.index0 : loop.index] | map(attribute="kind") | list %}
        {% set key = seam.columns[loop.index0] %}
        {% if kinds | reject("in", ["integer", "boolean", "text"]) | list %}
            {% do columns.update({key: seamgate.spelled(dict(term, sql=key)) ~ " as " ~ key}) %}
        {% endif %}
    {% endfor %}
    {% set worst = run_query("select %s from %s where place <= 5 order by place" % (columns.values() | join(", "), record)) %}
    {% set result = seamgate.guard_result(check, worst) %}
    {% if seam.hides_keys %}{% do result.update({"evidence": []}) %}{% endif %}
    {% set report = seamgate.guard_report(seam, result) %}
    {% if stops %}
        {# Where there are no transactions, the keys would stay behind. #}
        {% do seamgate.drop_record(record) %}
        {% set message = "seamgate.guard stopped " ~ model.name ~ " before its join. " ~ report ~ "\nseamgate_guard: " ~ tojson(result) %}
        {# A compiler error gets a macro trace after the last line, but dbt 2.0 has no other kind. #}
        {% do exceptions.raise_database_error(message) if dbt_version.startswith("1.") else exceptions.raise_compiler_error(message) %}
    {% endif %}
    {% do exceptions.warn("seamgate.guard let " ~ model.name ~ " be built. " ~ report) %}
    {{ return(predicted | int) }}
{% endmacro %}
-- fmt: on
