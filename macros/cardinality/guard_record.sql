-- fmt: off
{#
    The guard's record of one seam: a table beside the model, made in the model's transaction. Its
    rows are the measurement. A last one, at `place` 0, has the `note`: the check, the run, the
    model's checksum, the rows of its sources, the SQL of its CTEs, and the rows of `output_cte`.
#}
{% macro record_table(relation, number) %}
    {% set name = "seamgate_guard_%s_%s" % (local_md5(relation.identifier | lower)[:12], number) %}
    {{ return(api.Relation.create(database=relation.database, schema=relation.schema, identifier=seamgate.as_stored(name), type="table")) }}
{% endmacro %}

{# A model's records are numbered from 1, so dbt's cache can list them: those of seams that are gone, too. #}
{% macro records_of(relation) %}
    {% set found = [] %}
    {% for number in range(1, 10000) %}
        {% set record = seamgate.record_table(relation, number) %}
        {% if not seamgate.is_there(record) %}{% break %}{% endif %}
        {% do found.append(record) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{% macro drop_record(record) %}
    {% do seamgate.ledger_execute("drop table if exists " ~ record) %}
    {% do adapter.cache_dropped(record) %}
{% endmacro %}

{% macro keep_record(record, sql) %}
    {% if seamgate.is_there(record) %}{% do seamgate.drop_record(record) %}{% endif %}
    {% do seamgate.ledger_execute("create table " ~ record ~ " " ~ seamgate.ledger_table_options("guard") ~ " as " ~ sql) %}
    {% do adapter.cache_added(record.incorporate(dbt_created=true)) %}
    {% do seamgate.close_to_defaults(record) %}
{% endmacro %}

{% macro sign_record(record, note) %}
    {% do seamgate.ledger_execute("insert into %s (place, note) values (0, %s)" % (record, seamgate.journal_value(tojson(note)))) %}
{% endmacro %}

{# The current test's note, with its `record`. None unless the guard has left a whole one. #}
{% macro record_note(relation) %}
    {% set records, selects = seamgate.records_of(seamgate.unfiltered(relation)), [] %}
    {% for record in records %}
        {% do selects.append("select %s as n, note from %s where place = 0 and note like '%%%s%%'" % (loop.index0, record, local_md5(model.unique_id))) %}
    {% endfor %}
    {% set rows = run_query(selects | join(" union all ")).rows if selects else [] %}
    {{ return(dict(fromjson(rows[0][1]), record=records[rows[0][0] | int]) if rows else none) }}
{% endmacro %}

{# The columns that a test stores, each as itself: a select list in which to replace some. #}
{% macro record_columns(record) %}
    {% set columns = {} %}
    {% for listed in run_query("select * from " ~ record ~ " where false").column_names[:-2] %}
        {# dbt 2.0 lists the parts of a nested key. #}
        {% set name = listed.split(".")[0] | lower %}
        {% do columns.update({name: name}) %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}

{# The rows of each source that a query on the seam's sides reads. `counted` spares a second count. #}
{% macro source_rows(seam, check, node, counted) %}
    {% set ids = check.depends_on.nodes | reject("eq", node.unique_id) | list %}
    {% if check.test_metadata.kwargs.get("for_model") and not check.get("attached_node") %}
        {# It is declared under a source, which need not exist. #}
        {% set host = seamgate.relation_call(modules.re.sub("get_where_subquery\\((.*)\\)", "\\1", check.test_metadata.kwargs.model)) %}
        {% set ids = ids | reject("eq", (["source", check.package_name] + host.names) | join(".")) | list %}
    {% endif %}
    {% set found = {} %}
    {% for id, source in seamgate.upstream(ids + (seamgate.parents_of(node) if seam.ctes else []), seamgate.graph_nodes(), only_live=true).items() if source.resource_type == "source" %}
        {% if id not in counted %}
            {% do counted.update({id: run_query("select count(*) as n from " ~ source.relation_name).rows[0][0] | int}) %}
        {% endif %}
        {% do found.update({id: counted[id]}) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# The record as a test's rows, compared with `actual`: SQL for the rows of the output. #}
{% macro recorded_sql(seam, record, actual) %}
    {% set columns, bigint = seamgate.record_columns(record), seamgate.sql_type("int") %}
    {% set gap = seamgate.output_gap(seam, "output_rows") if actual else none %}
    {% do columns.update({"actual_rows": "output_rows as actual_rows"}) %}
    {% if gap %}{% do columns.update({"failures": "cast(failures + %s as %s) as failures" % (gap, bigint)}) %}{% endif %}
    {% if gap and seam.evidence %}
        {% do columns.update({"problem": "coalesce(problem, case when %s > 0 then 'output_mismatch' end) as problem" % gap}) %}
    {% endif %}
    {% set names = columns | list %}
    {% for name in names[names.index("problem"):] if not seam.evidence %}
        {% do columns.update({name: "case when false then %s end as %s" % (name, name)}) %}
    {% endfor %}
-- seamgate.guard() measured this seam as the model was built.
select
    {{ columns.values() | join(",\n    ") }}
from {{ record }}
cross join (select cast({{ actual or "null" }} as {{ bigint }}) as output_rows) as model_rows
where place between 1 and {{ seam.evidence or 1 }}
{{ seamgate.worst_first(seam.evidence) }}
{% endmacro %}
-- fmt: on
