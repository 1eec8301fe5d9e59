-- fmt: off
{#
    `key_counts` for a seam with a `condition`. A row stands for the left rows that agree on the key
    and on all that the condition reads. Right rows have rows of their own, with no `left_count`:
    `lonely` are those with no partner. `partners` is the most left rows that share one right row.

    A lookup is first joined and only counted: a left join that makes as many rows as it was given
    has repeated none. Its rows are grouped only if something offends. An engine that copies a CTE to
    each use would join twice, and Spark 4.3 merges the copies into a wrong count.
#}
{% macro condition_key_counts(seam) %}
    {%- set reads_right = seam.relationship.startswith("one_to") or seam.unmatched_right == "fail" or seam["join"] in ["right", "full"] %}
    {%- set is_lookup = seam.relationship == "many_to_one" and not reads_right and seamgate.is_pairing(seam) and seamgate.shares_ctes() %}
    {%- set on = seamgate.on_clause(seam) %}
    {%- set left, right = seamgate.condition_columns(seam.left), seamgate.condition_columns(seam.right) %}
    {%- set nulls = "null, " * seam.columns | length %}
    {%- if is_lookup %}
    joined as (
        select count(*) as joined_rows, count(r.seamgate_right) as pairs
        from ({{ seamgate.condition_rows(seam.left) }}) as l
        left join ({{ seamgate.condition_rows(seam.right, "1 as seamgate_right") }}) as r
            on {{ on }}
    ),

    overview as (
        select joined_rows, pairs, joined_rows > left_rows{{ " or joined_rows > pairs" if seam.unmatched == "fail" }} as offends
        from joined
        cross join (select count(*) as left_rows from ({{ seamgate.condition_rows(seam.left) }}) as l) as counted
    ),
    {% endif %}
    left_groups as (
        select {{ left | join(", ") }}, count(*) as seamgate_rows
        from ({{ seamgate.condition_rows(seam.left) }}) as l
        {%- if is_lookup %}
        where (select offends from overview)
        {%- endif %}
        group by {{ left | join(", ") }}
    ),

    right_groups as (
        select {{ right | join(", ") }}, count(*) as seamgate_rows
        from ({{ seamgate.condition_rows(seam.right) }}) as r
        group by {{ right | join(", ") }}
    ),
    {%- if reads_right %}

    right_matches as (
        select r.{{ right | join(", r.") }}, r.seamgate_rows, coalesce(sum(l.seamgate_rows), 0) as seamgate_partners
        from right_groups as r
        left join left_groups as l
            on {{ on }}
        group by r.{{ right | join(", r.") }}, r.seamgate_rows
    ),
    {%- endif %}

    key_counts as (
        select
            {%- for column in seam.columns %}
            l.{{ left[loop.index0 + left | length - loop.length] }} as {{ column }},
            {%- endfor %}
            l.seamgate_rows as left_count,
            0 as right_count,
            coalesce(sum(r.seamgate_rows), 0) as matches,
            0 as lonely,
            {{ "coalesce(max(r.seamgate_partners), 0)" if reads_right else "0" }} as partners
        from left_groups as l
        left join {{ "right_matches" if reads_right else "right_groups" }} as r
            on {{ on }}
        group by l.{{ left | join(", l.") }}, l.seamgate_rows
        union all
        {%- if reads_right %}
        {%- set keys = right[: seam.right.parts | length] %}
        select {{ (keys + [""]) | join(", ") }}{{ nulls[6 * keys | length :] }}0, sum(seamgate_rows), 0, sum(case when seamgate_partners = 0 then seamgate_rows else 0 end), 0
        from right_matches
        {{ "group by " ~ keys | join(", ") if keys else "having count(*) > 0" }}
        {%- else %}
        select {{ nulls }}0, coalesce(sum(seamgate_rows), 0), 0, 0, 0 from right_groups
        {%- endif %}
        {%- if is_lookup %}
        union all
        select {{ nulls }}case when found = 1 then pairs else joined_rows - pairs end, 0, least(found, pairs), 0, 0
        from overview
        cross join (select 0 as found union all select 1) as outcomes
        where not offends and (found = 0 or pairs > 0)
        {%- endif %}
    )
{% endmacro %}

{# The names under which `condition_rows` has a side's key, or a constant for none; and then its operands. #}
{% macro condition_columns(side) %}
    {% set names = [] %}
    {% for _ in side.parts or [1] %}{% do names.append("seamgate_key_" ~ loop.index) %}{% endfor %}
    {{ return(names + side.operands | map(attribute="sql") | list) }}
{% endmacro %}

{% macro condition_rows(side, extra=none) %}
    {% set columns = [] %}
    {% for part in side.parts or [1] %}{% do columns.append(part ~ " as seamgate_key_" ~ loop.index) %}{% endfor %}
    {% set columns = columns + side.operands | map(attribute="sql") | list + seamgate.as_list(extra) %}
    {{ return("select %s from %s%s" % (columns | join(", "), seamgate.from_item(side.relation, side.table), " where " ~ side.where if side.where else "")) }}
{% endmacro %}

{% macro on_clause(seam) %}
    {% set equal = " is not distinct from " if seam.null_keys == "match" else " = " %}
    {% set parts = [] %}
    {% for _ in seam.left.parts %}{% do parts.append("l.seamgate_key_" ~ loop.index ~ equal ~ "r.seamgate_key_" ~ loop.index) %}{% endfor %}
    {{ return((parts + ["(" ~ seam.condition ~ ")"]) | join(" and ")) }}
{% endmacro %}

{# A side of which the condition reads nothing is one group for each key, so no rows are paired. #}
{% macro is_pairing(seam) %}
    {{ return(true if seam.left.operands and seam.right.operands else false) }}
{% endmacro %}

{# The condition is tried on each pair of rows with equal keys. Count those first: by a cheap bound, the seam's `most_pairs`, then exactly. #}
{% macro refuse_runaway_pairs(seam) %}
    {% if not seamgate.is_pairing(seam) or seamgate.only_compiling() %}{{ return(none) }}{% endif %}
    {% set keys = seamgate.key_columns(seam.left.parts or [1]) | join(", ") %}
    {% set alone = {} %}
    {% for name in ["left", "right"] %}
        {% set side = seam[name] %}
        {# An ephemeral model that cannot be rendered is out of reach until the test runs. #}
        {% if not side.table.source %}{{ return(none) }}{% endif %}
        {% do alone.update({name: dict(side, relation=side.table.source if side.relation.is_cte else side.relation, parts=side.parts or [1])}) %}
    {% endfor %}
    {% set bound %}
        select left_rows, coalesce(most, 0) as most
        from (select count(*) as left_rows from ({{ seamgate.select_keys(alone.left) }}) as l) as counted
        cross join (
            select max(n) as most
            from (select count(*) as n from ({{ seamgate.select_keys(alone.right) }}) as r where {{ seam.can_match }} group by {{ keys }}) as grouped
        ) as largest
    {% endset %}
    {% set rows, most = run_query(bound).rows[0] | map("int") %}
    {% do seam.update({"most_pairs": rows * most}) %}
    {% set limit = seam.max_pairs or [1000000000, 100 * rows] | max %}
    {% if rows * most <= limit %}{{ return(none) }}{% endif %}
    {% set exact = "with %s select coalesce(sum(left_count * matches), 0) as pairs from key_counts"
        % seamgate.grouped_key_counts(dict(seam, left=alone.left, right=alone.right, columns=keys.split(", "))) %}
    {% set pairs = run_query(exact).rows[0][0] | int if seam.left.parts else rows * most %}
    {% if pairs > limit %}
        {% set counts = modules.re.sub("(?<=\\d)(?=(\\d{3})+\\b)", ",", "%s pairs of rows, and the limit is %s" % (pairs, limit)) %}
        {% do exceptions.raise_compiler_error(
            "%s: `condition` would be tried on %s. Put the join's equalities in `keys`, filter a side, or raise `max_pairs`." % (seam.who, counts)
        ) %}
    {% endif %}
{% endmacro %}
-- fmt: on
