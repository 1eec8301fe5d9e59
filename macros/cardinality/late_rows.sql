-- fmt: off
{#
    SQL for how many rows of the join may have come from source rows that arrived after the model's
    build began. They are no loss. None if no source is behind the seam, or none was stamped.
#}
{% macro late_rows(seam, model_id) %}
    {% set sides = {"left": "greatest(observed_max_matches, 1)", "right": "left_rows"} %}
    {% set keeps_size = seam.join == "left" and seam.relationship.endswith("to_one") %}
    {% set terms = [] %}
    {% for side, weight in sides.items() if seam.output == "exact" and not (side == "right" and keeps_size) %}
        {% for added in seamgate.rows_added_behind(seam[side].relation, model_id) %}
            {% do terms.append("(" ~ added ~ ") * " ~ weight) %}
        {% endfor %}
    {% endfor %}
    {{ return(terms | join(" + ") or none) }}
{% endmacro %}

{# For each source that a query on the relation reads: SQL for the rows that it has only gained. #}
{% macro rows_added_behind(relation, model_id) %}
    {% set ids = [] %}
    {% for id in model.depends_on.nodes %}
        {% set node = graph.sources.get(id) or graph.nodes.get(id) %}
        {% set name = node and (("__dbt__cte__" if relation.is_cte else "") ~ seamgate.address(node)[2]) %}
        {% if name == relation.identifier and (id in graph.sources or seamgate.is_live(node)) %}{% do ids.append(id) %}{% endif %}
    {% endfor %}
    {% if not (ids and model_id and seamgate.is_journaled()) %}{{ return([]) }}{% endif %}
    {% set sources = {} %}
    {% for node in seamgate.upstream(ids, seamgate.graph_nodes(), only_live=true).values() if node.resource_type == "source" %}
        {% do sources.update({seamgate.relation_key(node): node.relation_name}) %}
    {% endfor %}
    {% set selects = [] %}
    {% for key, then in seamgate.stamps_at_build(model_id, sources).items() %}
        {% do selects.append(
            "select case when has_grown then row_count - %s else 0 end from (%s) as grown"
            % (then.rows, seamgate.table_stamp(sources[key], then) | trim)
        ) %}
    {% endfor %}
    {{ return(selects) }}
{% endmacro %}
-- fmt: on
