-- fmt: off
{# No hook can compile an ephemeral model or a function, so its stamp is of all that goes into its SQL. #}
{% macro inline_stamp(node, is_tested, databases) %}
    {% set text = seamgate.with_macros(node) %}
    {% set values = seamgate.variables_in(text if is_tested else "") | map("last") %}
    {% set reads = seamgate.spelled_reads(node, databases) if is_tested else [] %}
    {{ return({"kind": "ephemeral", "stamp": local_md5(text ~ values | join("|")), "reads": reads}) }}
{% endmacro %}

{# The addresses that its code spells out, in one of the project's `databases`. #}
{% macro spelled_reads(node, databases) %}
    {% set re, pieces, reads = modules.re, [], [] %}
    {% for piece in re.split("(?s)[{][{]-?\\s*(.*?)\\s*-?[}][}]", re.sub("(?s)[{]#.*?#[}]|[{]%.*?%[}]", " ", node.raw_code)) %}
        {% do pieces.append(seamgate.looked_up(piece) if loop.index is even else piece) %}
    {% endfor %}
    {% for address in seamgate.view_reads(pieces | join, seamgate.address(node), or_some=true) %}
        {% if address[0] | trim('"') | lower in databases and "?" not in address | join %}{% do reads.append(address) %}{% endif %}
    {% endfor %}
    {{ return(reads) }}
{% endmacro %}
-- fmt: on
