-- fmt: off
{# Do not edit: `python -m seamgate.ledger.format` prints this file. #}
{% macro ledger_format() %}
    {{ return(2) }}
{% endmacro %}

{% macro ledger_columns() %}
    {{ return({
        "changes": "change_id:int recorded_at:time kind:text release:int invocation_id:text author:text reason:text horizon:text project:text",
        "intents": "change_id:int recorded_at:time phase:text part:int parts:int plan:text",
        "totals": "change_id:int recorded_at:time invocation_id:text check_id:text measure:text amount:float amount_text:text",
        "release_checks": "change_id:int recorded_at:time table_name:text check_id:text invocation_id:text",
        "releases": "change_id:int recorded_at:time release:int kind:text origin:int unique_id:text model:text view_schema:text view_name:text table_name:text invocation_id:text built_at:time has_rows:bool grants:text project:text relation:text vars_digest:text stamp:text row_count:int column_types:text",
        "verdicts": "change_id:int recorded_at:time unique_id:text model:text invocation_id:text outcome:text view_schema:text group_name:text owner:text grain:text max_age_seconds:int open_checks:text warnings:text project:text relation:text vars_digest:text view_name:text",
        "holds": "change_id:int recorded_at:time unique_id:text model:text invocation_id:text build_status:text is_latest:bool reason:text message:text subject:text check_id:text result_invocation_id:text failures:int upstream_id:text upstream_invocation_id:text evidence:text is_final:bool override_id:int project:text relation:text vars_digest:text",
        "measurements": "change_id:int recorded_at:time measured_at:time invocation_id:text check_id:text check_identity:text check_type:text unique_id:text model:text status:text failures:int declaration:text totals:text evidence:text project:text relation:text vars_digest:text",
        "declarations": "change_id:int recorded_at:time kind:text unique_id:text model:text subject:text fingerprint:text declaration:text summary:text project:text relation:text vars_digest:text",
        "overrides": "change_id:int recorded_at:time unique_id:text model:text invocation_id:text author:text reason:text expires_at:time accepted:text project:text relation:text vars_digest:text view_schema:text",
        "objects": "change_id:int recorded_at:time event:text kind:text object_schema:text object_name:text unique_id:text invocation_id:text check_id:text row_count:int is_cut:bool project:text relation:text vars_digest:text view_schema:text",
        "runs": "invocation_id:text event:text command:text target_name:text dbt_version:text partial_kind:text settings:text machine_at:time recorded_at:time details:text",
        "node_results": "invocation_id:text unique_id:text status:text started_at:time completed_at:time failures:int message:text fingerprint:text details:text",
        "stamps": "invocation_id:text event:text relation:text kind:text stamp:text era:text mark:text row_count:int written_rows:int writers:int first_changed_at:time changed_at:time reads:text query:text recorded_at:time",
        "freshness": "invocation_id:text unique_id:text relation:text status:text loaded_at:time age_seconds:int limit_seconds:int recorded_at:time",
        "ledger_format": "version:int",
    }) }}
{% endmacro %}

{% macro journal_tables() %}
    {{ return(["runs", "node_results", "stamps", "freshness", "ledger_format"]) }}
{% endmacro %}

{% macro self_moving() %}
    {{ return("(?i)\\b(current_(date|time\\w*)|sysdate)\\b|\\b(now|today|getdate|select\\s+(coalesce\\s*\\(\\s*)?max)\\s*\\(") }}
{% endmacro %}

{% macro config_call() %}
    {{ return("(?s)[{][{]-?\\s*config\\(.*?\\)\\s*-?[}][}]") }}
{% endmacro %}

{% macro var_names() %}
    {{ return(["seamgate_targets", "seamgate_reporting", "seamgate_keep_releases", "seamgate_keep_quarantines", "seamgate_keep_release_older_than", "seamgate_keep_evidence", "seamgate_quarantine_rows", "seamgate_lock_timeout"]) }}
{% endmacro %}
