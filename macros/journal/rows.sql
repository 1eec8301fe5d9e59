{# dbt's results as rows of the ledger's node_results. #}
{% macro result_rows(results, nodes, names) %}
    {% set rows = [] %}
    {% for result in results %}
        {% set id = result.node.unique_id %}
        {% set kind = id.split(".")[0] %}
        {% if kind in ("model", "seed", "snapshot", "test", "unit_test") %}
            {% set node = nodes.get(id) %}
            {% set status = result.status | string | lower %}
            {% set timing = result.timing | selectattr("completed_at") | list %}
            {% set details = (
                seamgate.build_details(node, result, names)
                if kind in ("model", "seed", "snapshot")
                else {}
            ) %}
            {% set reads = {} %}
            {% for parent in (seamgate.parents_of(node) if node else []) if parent in nodes %}
                {% do reads.update({parent: seamgate.relation_key(nodes[parent])}) %}
            {% endfor %}
            {% if reads %} {% do details.update({"reads": reads}) %} {% endif %}
            {% if kind in ("test", "unit_test") and status in ("fail", "error") %}
                {% do details.update({"test": seamgate.test_details(node, result)}) %}
            {% endif %}
            {% if kind == "test" and node and status == "fail" %}
                {% set totals = seamgate.failed_totals(node, result) %}
                {% do details.update({"totals": totals}) if totals %}
            {% endif %}
            {# dbt never drops that table, so `purge` has to know of it. #}
            {% if kind == "test" and node and status != "skipped" and (
                node.config.get("store_failures")
                or invocation_args_dict.get("store_failures")
            ) %}
                {% do details.update({"stored": seamgate.address(node)}) %}
            {% endif %}
            {# Two runs of a test that have the same digest have asked the same question. #}
            {% set sql = kind == "test" and result.node.compiled_code %}
            {% set or_asked = "|([=<>]|\\bin)\\s*\\(\\s*select\\b" %}
            {% if sql and not modules.re.search(
                seamgate.self_moving() ~ or_asked, sql
            ) %}
                {% do details.update({"question": local_md5(sql)[:16]}) %}
            {% endif %}
            {% set tested = kind == "unit_test" and nodes.get(
                result.node.tested_node_unique_id
            ) %}
            {% if tested %}
                {% do details.update({"tested": seamgate.fingerprint(tested)}) %}
                {# In dbt 1 its fixtures are CTEs, and what it expects is in its config. #}
                {% set ran = result.node %}
                {% set asked = (
                    [ran.extra_ctes, ran.config, ran.overrides]
                    ~ (ran.given or "")
                    ~ (ran.expect or "")
                ) %}
                {% do details.update({"question": local_md5(asked)[:16]}) %}
            {% endif %}
            {% set others = kind == "test" and node and seamgate.other_inputs(node) %}
            {% if others %}
                {% do details.update({"other_inputs": others}) %}
            {% endif %}
            {% if node and invocation_args_dict.get("defer") %}
                {% do details.update(
                    {
                        "deferred": seamgate.deferred_reads(
                            node, result.node.compiled_code or ""
                        )
                    }
                ) %}
            {% endif %}
            {% do rows.append(
                {
                    "unique_id": id,
                    "status": status,
                    "started_at": (
                        timing | map(attribute="started_at") | min
                        if timing
                        else none
                    ),
                    "completed_at": (
                        timing | map(attribute="completed_at") | max
                        if timing
                        else none
                    ),
                    "failures": (
                        result.failures if result.failures is number else none
                    ),
                    "message": (
                        seamgate.storable((result.message | string)[:20000])
                        if result.message and status not in ("success", "pass")
                        else none
                    ),
                    "fingerprint": (
                        seamgate.fingerprint(node) if node else none
                    ),
                    "details": tojson(details) if details else none,
                }
            ) %}
        {% endif %}
    {% endfor %}
    {{ return(rows + seamgate.unreported_batches(rows, nodes, names)) }}
{% endmacro %}

{#
    Microbatch models with no result. dbt 1 has none at all if it skips them after a hook's failure.
    dbt 2.0 has none for one that failed, so any of its batches may be missing.
#}
{% macro unreported_batches(rows, nodes, names) %}
    {% set is_dbt_1 = dbt_version.startswith("1.") %}
    {% if flags.WHICH == "test" or (is_dbt_1 and rows) %} {{ return([]) }} {% endif %}
    {% set reported, found = rows | map(attribute="unique_id") | list, [] %}
    {% for id in selected_resources if id in nodes and seamgate.is_microbatch(nodes[id]) and id not in reported %}
        {% set status = "skipped" if is_dbt_1 else "error" %}
        {% set details = seamgate.build_details(nodes[id], {"status": status}, names) %}
        {% set begin = (nodes[id].config.begin | string)[:10] ~ " 00:00:00" %}
        {% set all = [begin, run_started_at.strftime("%Y-%m-%d %H:%M:%S")] %}
        {% do details.setdefault("failed_batches", [all]) %}
        {% do found.append(
            {"unique_id": id, "status": status, "details": tojson(details)}
        ) %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}

{# What a microbatch model lacks if this run does not build it. With no flag, the start is empty. #}
{% macro unbuilt_window(node) %}
    {% if not seamgate.is_microbatch(node) %} {{ return({}) }} {% endif %}
    {% set start = invocation_args_dict.get("event_time_start") or "" %}
    {% set end = invocation_args_dict.get("event_time_end") or run_started_at %}
    {% set window = [start, end] | map("string") | map("replace", "T", " ") | list %}
    {{ return({"failed_batches": [[window[0][:19], window[1][:19]]]}) }}
{% endmacro %}

{# A failure holds even if its test is gone by then: what it was declared on, its type, and its column. #}
{% macro test_details(node, result) %}
    {% if not node %}
        {{ return([result.node.tested_node_unique_id or "", "unit", ""]) }}
    {% endif %}
    {% set generic = node.get("test_metadata") or {"name": "singular"} %}
    {% set column = (generic.get("kwargs") or {}).get("column_name") or "" %}
    {{ return([node.get("attached_node") or "", generic.name, column | string]) }}
{% endmacro %}

{# What a build is judged by, even if it never reports. #}
{% macro attempt_details(node) %}
    {% set details = {"relation": seamgate.address(node)} %}
    {% set refresh = node.config.get("full_refresh") %}
    {% if (flags.FULL_REFRESH if refresh is none else refresh) %}
        {% do details.update({"full_refresh": true}) %}
    {% endif %}
    {% set publish = seamgate.publish_schema(node) %}
    {% if publish %} {% do details.update({"publish": publish | lower}) %} {% endif %}
    {{ return(details) }}
{% endmacro %}

{# What a build is judged by, even after the project has changed. #}
{% macro build_details(node, result, names) %}
    {% set details = dict(
        seamgate.attempt_details(node),
        materialized=seamgate.built_as(node),
        parents=seamgate.parents_of(node),
    ) %}
    {% set reaches = seamgate.node_reaches(node, names) %}
    {% if reaches %} {% do details.update({"reaches": reaches}) %} {% endif %}
    {% set batches = result.batch_results %}
    {% if batches %}
        {% do details.update(
            {
                "batches": seamgate.as_times(batches.successful),
                "failed_batches": seamgate.as_times(batches.failed),
            }
        ) %}
    {% endif %}
    {% if result.status | string | lower == "skipped" %}
        {% do details.update(seamgate.unbuilt_window(node)) %}
    {% endif %}
    {# What dbt's own statements wrote. A hook may add transactions, and a snapshot counts only part. #}
    {% set strategy = node.config.get("incremental_strategy") or "append" %}
    {% set is_dbts = strategy in ("append", "delete+insert", "merge", "microbatch") %}
    {% if is_dbts and details.materialized in (
        "table",
        "incremental",
        "snapshot",
        "seed",
    ) %}
        {% set before = seamgate.node_hooks(node, ["pre"]) | join(" ") %}
        {% set writes_before = modules.re.search(
            "(?i)\\b(update|insert|merge)\\b", before
        ) %}
        {% if not (writes_before or seamgate.node_hooks(node, ["post"])) %}
            {% do details.update(
                {"transactions": batches.successful | length if batches else 1}
            ) %}
        {% endif %}
        {% set rows = (result.adapter_response or {}).get("rows_affected") %}
        {% if rows is number and rows >= 0 and not batches and details.materialized != "snapshot" %}
            {% do details.update({"rows": rows | int}) %}
        {% endif %}
    {% endif %}
    {% set contract = seamgate.node_meta(node).get("seamgate_contract") %}
    {% if contract %}
        {% do details.update({"seamgate_contract": fromjson(tojson(contract))}) %}
    {% endif %}
    {{ return(details) }}
{% endmacro %}

{% macro as_times(batches) %}
    {% set times = [] %}
    {% for start, end in batches %}
        {% do times.append(
            [
                start.strftime("%Y-%m-%d %H:%M:%S"),
                end.strftime("%Y-%m-%d %H:%M:%S"),
            ]
        ) %}
    {% endfor %}
    {{ return(times) }}
{% endmacro %}

{# The parents that --defer made this node read from another environment. #}
{% macro deferred_reads(node, sql) %}
    {% set found = [] %}
    {% for id in node.depends_on.get("nodes") or [] if id in graph.nodes %}
        {% set parent = graph.nodes[id] %}
        {% set elsewhere = (parent.get("defer_relation") or {}).get("relation_name") %}
        {% if parent.config.materialized == "ephemeral" %}
            {% do found.extend(seamgate.deferred_reads(parent, sql)) %}
        {% elif elsewhere and elsewhere != parent.relation_name %}
            {# A project's own `ref` may leave the database out. #}
            {% set short = elsewhere.split(".")[-2:] | join(".") %}
            {% set name = (
                elsewhere
                if parent.relation_name.endswith("." ~ short)
                else short
            ) %}
            {% if modules.re.search(
                "(?<![\\w$])%s(?![\\w$])" % modules.re.escape(name), sql
            ) %}
                {% do found.append(id) %}
            {% endif %}
        {% endif %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
