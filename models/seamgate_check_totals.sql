select distinct
    measured.measured_at,
    measured.invocation_id,
    measured.check_id,
    measured.check_identity as check_name,
    measured.check_type,
    measured.model,
    total.measure,
    total.amount,
    total.amount_text
from {{ seamgate.ledger_rows("measurements") }} as measured
inner join
    {{ seamgate.ledger_rows("totals") }} as total
    on total.check_id = measured.check_id
    and total.invocation_id = measured.invocation_id
