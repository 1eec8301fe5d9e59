{#
    Append a run's node rows, and then its row in `runs`. Readers find node rows through that
    one, so an engine without transactions never shows them half of an event.
#}
{% macro journal(event, rows) %}
    {% set batch = namespace(rows=[], length=0) %}
    {% for row in rows %}
        {% set text = seamgate.journal_values(row) %}
        {% do batch.rows.append(text) %}
        {% set batch.length = batch.length + text | length %}
        {# Trino refuses a statement of a million characters. #}
        {% if loop.last or batch.length > 500000 %}
            {% do seamgate.ledger_execute(
                "insert into "
                ~ seamgate.ledger_table("node_results")
                ~ " values ("
                ~ batch.rows
                | join("), (") ~ ")"
            ) %}
            {% set batch.rows = [] %}
            {% set batch.length = 0 %}
        {% endif %}
    {% endfor %}

    {% set settings = {} %}
    {% for name in (
        "keep_releases",
        "keep_quarantines",
        "keep_release_older_than",
        "quarantine_rows",
        "lock_timeout",
    ) %}
        {% do settings.update({"seamgate_" ~ name: var("seamgate_" ~ name, none)}) %}
    {% endfor %}
    {% set args = invocation_args_dict %}
    {% set run = [
        invocation_id,
        event,
        flags.WHICH if selected_resources else "retry",
        target.name,
        dbt_version,
        (
            "empty"
            if args.get("empty")
            else "sample" if args.get("sample") else none
        ),
        tojson(settings),
        modules.datetime.datetime.now(modules.pytz.utc),
    ] %}
    {% do seamgate.ledger_execute(
        "insert into "
        ~ seamgate.ledger_table("runs")
        ~ " values ("
        ~ seamgate.journal_values(run)
        ~ ", "
        ~ seamgate.utc_now()
        ~ ")"
    ) %}
    {% do adapter.commit() %}
{% endmacro %}

{% macro journal_values(row) %}
    {% set values = [] %}
    {% for value in row %}
        {% if value is none %} {% do values.append("null") %}
        {% elif value is string %}
            {# dbt-trino splits statements at a `;` that it takes to be outside quotes. #}
            {% set text = value.replace("'", "''").replace("\x00", "") %}
            {% do values.append("'" ~ text.replace(";", "' || chr(59) || '") ~ "'") %}
        {% elif value is number %} {% do values.append(value | int) %}
        {% else %}
            {% do values.append(
                "timestamp '" ~ value.strftime("%Y-%m-%d %H:%M:%S.%f") ~ "'"
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(values | join(", ")) }}
{% endmacro %}

{% macro ledger_execute(sql) %}
    {% do adapter.execute(sql, auto_begin=true) %}
{% endmacro %}
