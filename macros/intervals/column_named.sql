{# A relation's columns by lower-case name. Empty where they cannot be known, as when ephemeral. #}
{% macro columns_by_name(relation) %}
    {% set columns = {} %}
    {% if not relation.is_cte %}
        {% for column in adapter.get_columns_in_relation(relation) %}
            {% do columns.update({column.name | lower: column.name}) %}
        {% endfor %}
    {% endif %}
    {{ return(columns) }}
{% endmacro %}

{# The column as SQL, in whatever letter case the file's header spelled it. #}
{% macro column_named(who, argument, columns, name) %}
    {% set bare = name | replace('"', "") %}
    {% if columns and bare | lower not in columns %}
        {% do exceptions.raise_compiler_error(
            who
            ~ ": `"
            ~ argument
            ~ "` has no column `"
            ~ bare
            ~ "`. It has: "
            ~ (columns.values() | join(", "))
            ~ "."
        ) %}
    {% endif %}
    {{ return(adapter.quote(columns.get(bare | lower, bare))) }}
{% endmacro %}
