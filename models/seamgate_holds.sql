with
    -- Projects and tenants can share a unique id. Format 1 did not tell them apart.
    verdicts as (
        select
            unique_id,
            change_id,
            outcome,
            owner,
            project,
            relation,
            row_number() over (
                partition by unique_id order by change_id desc, relation, outcome
            ) as place_of_all,
            row_number() over (
                partition by unique_id, project, relation
                order by change_id desc, outcome
            ) as place
        from {{ seamgate.ledger_rows("verdicts") }} as verdict
    ),

    -- Every promotion records again each hold that it finds.
    {% set same_hold = "(partition by unique_id, invocation_id, reason, subject, check_id, upstream_invocation_id)" %}
    sightings as (
        select distinct
            hold.*,
            min(recorded_at) over {{ same_hold }} as first_seen_at,
            max(change_id) over {{ same_hold }} as last_change_id
        from {{ seamgate.ledger_rows("holds") }} as hold
    )

select
    sightings.first_seen_at,
    sightings.recorded_at as last_seen_at,
    sightings.unique_id,
    sightings.model,
    verdicts.owner,
    sightings.invocation_id,
    sightings.reason,
    sightings.message,
    sightings.check_id,
    sightings.result_invocation_id as check_invocation_id,
    sightings.failures,
    sightings.upstream_id,
    sightings.evidence,
    sightings.override_id,
    coalesce(
        verdicts.outcome = 'held'
        and verdicts.change_id = sightings.change_id
        and sightings.is_latest
        and sightings.override_id is null,
        false
    ) as is_open
from sightings
left join
    verdicts
    on verdicts.unique_id = sightings.unique_id
    and (
        (sightings.relation is null and verdicts.place_of_all = 1)
        or (
            verdicts.project = sightings.project
            and verdicts.relation = sightings.relation
            and verdicts.place = 1
        )
    )
where sightings.change_id = sightings.last_change_id
