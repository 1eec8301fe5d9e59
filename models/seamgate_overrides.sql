select distinct
    change_id as override_id,
    recorded_at as overridden_at,
    unique_id,
    model,
    invocation_id,
    author,
    reason,
    expires_at,
    coalesce(expires_at > {{ seamgate.utc_now() }}, false) as is_standing,
    accepted
from {{ seamgate.ledger_rows("overrides") }} as made
