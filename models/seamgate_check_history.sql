select distinct
    measured.measured_at,
    measured.invocation_id,
    measured.check_id,
    measured.check_identity as check_name,
    measured.check_type,
    measured.unique_id,
    measured.model,
    measured.status,
    measured.failures,
    measured.declaration
from {{ seamgate.ledger_rows("measurements") }} as measured
