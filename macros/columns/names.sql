{# Most adapters' `quote` leaves a quote inside the name as it is. #}
{% macro quoted(name) %}
    {% set mark = adapter.quote("a")[0] %}
    {{ return(mark ~ name | replace(mark, mark ~ mark) ~ mark) }}
{% endmacro %}

{% macro unquoted(text) %}
    {% for mark in ['"', "`"] if seamgate.fullmatch('"([^"]|"")+"' | replace('"', mark), text) %}
        {{ return(text[1:-1] | replace(mark ~ mark, mark)) }}
    {% endfor %}
    {{ return(text) }}
{% endmacro %}

{#
    A name without what people do not mean by it: case, outer spaces, and accents that are stored
    apart from their letters. Jinja has no unicodedata, but dbt 1's IDNA codec composes them.
#}
{% macro folded(name) %}
    {% set pieces = [] %}
    {% for piece in modules.re.split(
        "([a-z\u00c0-\u04ff\u3041-\u30fa][\u0300-\u036f\u3099\u309a]{1,4})",
        name | trim | lower,
    ) %}
        {% do pieces.append(
            piece.encode("idna").decode("idna")
            if loop.index is even and dbt_version.startswith("1.")
            else piece
        ) %}
    {% endfor %}
    {{ return(pieces | join) }}
{% endmacro %}

{# Whether the text can only be meant as a column: it is quoted, or is words and none is SQL's. #}
{% macro is_name(text) %}
    {% if seamgate.unquoted(text) != text %} {{ return(true) }} {% endif %}
    {% set words = (text | lower).split() %}
    {{
        return(
            seamgate.fullmatch("[^\\W\\d][\\w\\s\u0300-\u036f]*", text)
            and not words[0].startswith("current_")
            and not words | select("in", seamgate.sql_words()) | list
        )
    }}
{% endmacro %}

{% macro sql_words() %}
    {% set words %}
        and or not is in between like ilike case when then else end null true false
        isnull notnull distinct interval collate div mod xor
    {% endset %}
    {{ return(words.split()) }}
{% endmacro %}
