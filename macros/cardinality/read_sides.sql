{#
    Look a seam's sides up in the warehouse, and give it all that its SQL needs. `subqueries` has
    the SQL of each argument that names a CTE. `tables` keeps what was read for the next seam.

    A side gains its `table`, `where`, the key's `terms` and `parts`, and its `operands`: the
    columns that `condition` reads. The seam gains the `columns` in which evidence shows a key.
#}
{% macro read_sides(seam, subqueries, tables) %}
    {% for name in ["left", "right"] %}
        {% set side = seam[name] %}
        {% if name in subqueries %}
            {% set label = side.cte or side.relation.identifier %}
            {% set cte = api.Relation.create(identifier=label, type="cte") %}
            {% set table = seamgate.read_table(cte, tables, subqueries[name]) %}
            {% do side.update({"relation": table.source}) %}
        {% else %} {% set table = seamgate.read_table(side.relation, tables) %}
        {% endif %}
        {% do side.update(
            {
                "table": table,
                "terms": seamgate.terms(
                    seam.who, side.argument, table, side.texts
                ),
                "where": seamgate.condition(
                    seam.who, name ~ "_where", table, side.filter
                ),
                "operands": seamgate.condition_operands(seam, name[0], table),
            }
        ) %}
    {% endfor %}
    {% do seamgate.compare_keys(seam.who, [seam.left, seam.right]) %}
    {% set keys = seamgate.key_columns(seam.left.parts) %}
    {% set shown = seam.left.parts + seam.left.operands %}
    {% set never_null = seam.null_keys == "match" or not keys %}
    {% do seam.update(
        {
            "columns": seamgate.key_columns(shown or [1]),
            "can_match": "true" if never_null else seamgate.none_is_null(keys),
        }
    ) %}
    {% do seamgate.refuse_runaway_pairs(seam) %}
{% endmacro %}

{# The columns of one side that `condition` reads: by its alias, or with no alias. #}
{% macro condition_operands(seam, alias, table) %}
    {% set words = [] %}
    {% for piece in seamgate.sql_pieces(seam.condition or "") if piece.kind != "comment" %}
        {% do words.extend(
            modules.re.findall("[\\w$\u0300-\u036f]+|\\S", piece.text)
            if piece.kind == "code"
            else [piece.text]
        ) %}
    {% endfor %}
    {% set found = {} %}
    {% for word in words %}
        {% set at = loop.index0 %}
        {% set owner = (
            seamgate.unquoted(words[at - 2]) | lower
            if at > 1 and words[at - 1] == "."
            else none
        ) %}
        {% set column = seamgate.find_column(table, word) %}
        {% set is_bare = not owner and (words + [""])[at + 1] not in [".", "("] %}
        {% if column and (owner == alias or is_bare) %}
            {% do found.update({column.name: column}) %}
        {% elif owner == alias %}
            {% do seamgate.no_such_column(seam.who, "condition", table, word) %}
            {% do found.update({word | lower: seamgate.typed_term(word, word, none)}) %}
        {% endif %}
    {% endfor %}
    {{ return(found.values() | list) }}
{% endmacro %}
