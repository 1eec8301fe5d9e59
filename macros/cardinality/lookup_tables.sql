{#
    A lookup is the common seam: many_to_one, between two stored tables. Its many side needs no
    grouping, at the price of scanning each table again. A view would be computed again, and the
    other joins need the right keys that nothing matched, so those are grouped instead.

    Gives the left and the right table of a lookup, and none for any other seam.
#}
{% macro lookup_tables(seam) %}
    {% if (seam.relationship, seam.null_keys) != (
        "many_to_one",
        "never_match",
    ) or seam["join"] not in ["left", "inner"] %}
        {{ return(none) }}
    {% endif %}
    {% set tables = {} %}
    {% for side in ["left", "right"] %}
        {% set table = seamgate.stored_table(seam[side].relation) %}
        {% if table is none %} {{ return(none) }} {% endif %}
        {% do tables.update({side: table}) %}
    {% endfor %}
    {{ return(tables) }}
{% endmacro %}

{# Not `adapter.get_relation`, which raises when an unquoted name is in another letter case. #}
{% macro stored_table(given) %}
    {% if given.is_cte %} {{ return(none) }} {% endif %}
    {% set query %}
        select table_catalog, table_schema, table_name, table_type
        from information_schema.tables
        where lower(table_catalog) = lower({{ seamgate.text_literal(given.database) }})
            and lower(table_schema) = lower({{ seamgate.text_literal(given.schema) }})
            and lower(table_name) = lower({{ seamgate.text_literal(given.identifier) }})
    {% endset %}
    {% set found = run_query(query).rows %}
    {% if found | length != 1 or found[0][3] != "BASE TABLE" %}
        {{ return(none) }}
    {% endif %}
    {{ return(api.Relation.create(found[0][0], found[0][1], found[0][2])) }}
{% endmacro %}

{# Whether a lookup's key is one plain column, of an integer type on both sides. #}
{% macro has_integer_key(seam, tables) %}
    {% if seam.columns | length > 1 %} {{ return(false) }} {% endif %}
    {% for side, table in tables.items() %}
        {% set name = seam[side].parts[0] | lower | replace('"', "") %}
        {% set fits = [] %}
        {% for column in adapter.get_columns_in_relation(table) if column.name | lower == name %}
            {% do fits.append(
                column.dtype | lower in ["smallint", "integer", "bigint"]
            ) %}
        {% endfor %}
        {% if fits != [true] %} {{ return(false) }} {% endif %}
    {% endfor %}
    {{ return(true) }}
{% endmacro %}

{# The least and the greatest right key, if they are integers that fill most of that range. #}
{% macro serial_range(seam, tables) %}
    {% if not seamgate.has_integer_key(seam, tables) %} {{ return(none) }} {% endif %}
    {% set key = seam.right.parts[0] %}
    {% set query %}
        select cast(min({{ key }}) as varchar), cast(max({{ key }}) as varchar), count({{ key }})
        from {{ tables.right }}
    {% endset %}
    {% set low, high, rows = run_query(query).rows[0] | map("int") %}
    {% set is_serial = high - low < 1.5 * rows and [high, -low] | max < 2**62 %}
    {{ return({"low": low, "high": high} if is_serial else none) }}
{% endmacro %}
