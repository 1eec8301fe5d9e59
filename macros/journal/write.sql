{#
    Append a run's node rows, and then its row in `runs`. Readers find node rows through that
    one, so an engine without transactions never shows them half of an event.
#}
{% macro journal(event, rows, details) %}
    {% do seamgate.append_rows("node_results", rows) %}
    {% set settings = {} %}
    {% for name in seamgate.var_names() %}
        {% do settings.update({name: var(name, none)}) %}
    {% endfor %}
    {% set run = {
        "event": event,
        "command": flags.WHICH if selected_resources else "retry",
        "target_name": target.name,
        "dbt_version": dbt_version,
        "partial_kind": seamgate.partial_kind(),
        "settings": tojson(settings),
        "details": tojson(details) if details else none,
        "machine_at": modules.datetime.datetime.now(modules.pytz.utc),
    } %}
    {% do seamgate.append_rows("runs", [run]) %}
    {% do adapter.commit() %}
{% endmacro %}

{# dbt 2.0 has no `sample` among its arguments, but shows the command as it was typed. #}
{% macro partial_kind() %}
    {% set args = invocation_args_dict %}
    {% if args.get("empty") %} {{ return("empty") }}{% endif %}
    {% set is_typed = modules.re.search(
        " --sample[ =]", args.get("invocation_command") or ""
    ) %}
    {% set is_set = (
        is_typed
        or env_var("DBT_SAMPLE", "")
        or env_var("DBT_ENGINE_SAMPLE", "")
    ) %}
    {{
        return(
            "sample"
            if (args.get("sample") if dbt_version.startswith("1.") else is_set)
            else none
        )
    }}
{% endmacro %}

{#
    Append rows to a ledger table. Each is a dict by column. A column that it leaves out is null,
    but `invocation_id` is this run's and `recorded_at` the warehouse's time.
#}
{% macro append_rows(name, rows) %}
    {% set columns = seamgate.typed_columns(name) | list %}
    {% set unless_given = {
        "invocation_id": seamgate.journal_value(invocation_id),
        "recorded_at": seamgate.journal_clock() if rows and "recorded_at" in columns,
    } %}
    {% set quoted = [] %}
    {% for column in columns %}
        {% do quoted.append(seamgate.own_name(column)) %}
    {% endfor %}
    {% set tuples = [] %}
    {% for row in rows %}
        {% set values = [] %}
        {% for column in columns %}
            {% do values.append(
                unless_given.get(column, "null")
                if row.get(column) is none
                else seamgate.journal_value(row[column])
            ) %}
        {% endfor %}
        {% do tuples.append("(" ~ values | join(", ") ~ ")") %}
    {% endfor %}
    {% do seamgate.insert_values(
        "insert into %s (%s)"
        % (seamgate.ledger_table(name), quoted | join(", ")),
        tuples,
    ) %}
{% endmacro %}

{# Trino and BigQuery refuse a statement of a million characters, and count some twice. #}
{% macro insert_values(into, tuples) %}
    {% set batch = namespace(rows=[], length=0) %}
    {% for row in tuples %}
        {% do batch.rows.append(row) %}
        {% set batch.length = batch.length + seamgate.byte_length(row) %}
        {% if loop.last or batch.length > 400000 %}
            {% do seamgate.ledger_execute(
                into ~ " values " ~ batch.rows | join(", ")
            ) %}
            {% set batch.rows = [] %}
            {% set batch.length = 0 %}
        {% endif %}
    {% endfor %}
{% endmacro %}

{% macro journal_value(value) %}
    {% if value is number %} {{ return(value | int) }}
    {% elif value is string %}
        {# No engine stores a NUL or half of a surrogate pair. #}
        {% set text = modules.re.sub(
            "[^\\x01-\\x1d\\x20-\\ud7ff\\ue000-\\U0010ffff]", "\ufffd", value
        ) %}
        {% set sql = namespace(text=seamgate.text_literal(text)) %}
        {# dbt-trino splits a statement at `;`, and to some parsers `\` escapes a quote. #}
        {% for sign, code, stand_in, its_code in ((";", 59, "\u001e", 30), ("\\", 92, "\u001f", 31)) if sign in text and not seamgate.has_backslash_escapes() %}
            {% set sql.text = "replace(%s, chr(%s), chr(%s))" % (
                sql.text.replace(sign, stand_in),
                its_code,
                code,
            ) %}
        {% endfor %}
        {{ return(sql.text) }}
    {% endif %}
    {{ return(seamgate.time_literal(value.strftime("%Y-%m-%d %H:%M:%S.%f"))) }}
{% endmacro %}

{% macro ledger_execute(sql) %}
    {% do adapter.execute(sql, auto_begin=true) %}
{% endmacro %}
