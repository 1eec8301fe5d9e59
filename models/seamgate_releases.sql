with
    releases as (
        select
            released.*,
            lead(recorded_at) over (
                partition by lower(view_schema), lower(view_name)
                order by change_id, {{ seamgate.own_name("release") }}
            ) as replaced_at
        from
            (
                select distinct * from {{ seamgate.ledger_rows("releases") }} as kept
            ) as released
    ),

    expired as (
        select distinct object_name
        from {{ seamgate.ledger_rows("objects") }} as made
        where event = 'dropped' and kind = 'release'
    )

select distinct
    releases.{{ seamgate.own_name("release") }} as release_number,
    releases.kind,
    releases.origin as origin_release_number,
    releases.unique_id,
    releases.model,
    releases.view_schema,
    releases.view_name,
    releases.invocation_id,
    releases.row_count,
    releases.built_at,
    releases.recorded_at as published_at,
    releases.replaced_at,
    releases.replaced_at is null as is_served,
    expired.object_name is null as is_kept,
    changes.author,
    changes.reason
from releases
left join expired on expired.object_name = releases.table_name
left join
    {{ seamgate.ledger_rows("changes") }} as changes
    on changes.change_id = releases.change_id
