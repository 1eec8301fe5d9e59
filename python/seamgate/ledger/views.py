"""The views over the ledger that stand beside the output in each published schema."""

from collections.abc import Callable

from seamgate.ledger.reader import Ledger


def status_query(ledger: Ledger, schema: str) -> str:
    age = ledger.engine.dialect.seconds_since("served.built_at")
    return f"""
select
    verdict.model,
    served.view_name,
    served."release",
    served.recorded_at as published_at,
    served.built_at,
    {age} as age_seconds,
    verdict.max_age_seconds,
    coalesce({age} > verdict.max_age_seconds, false) as is_stale,
    verdict.outcome = 'held' as is_held,
    verdict.owner,
    verdict.grain,
    verdict.unique_id
from ({_newest(_table(ledger, "verdicts"), "unique_id")}) as verdict
left join ({_served(ledger)}) as served on served.unique_id = verdict.unique_id
where verdict.view_schema = {ledger.engine.dialect.literal(schema)}
    and (verdict.outcome <> 'retired' or served.unique_id is not null)"""


def measurements_query(ledger: Ledger, schema: str) -> str:
    return f"""
select
    served.model,
    served."release",
    measured.model as measured_model,
    measured.check_identity as check_name,
    measured.check_type,
    measured.status,
    measured.measured_at,
    total.measure,
    total.amount,
    total.amount_text,
    measured.check_id
from ({_served(ledger)}) as served
join {_table(ledger, "release_checks")} as behind on behind.table_name = served.table_name
join {_table(ledger, "measurements")} as measured
    on measured.check_id = behind.check_id and measured.invocation_id = behind.invocation_id
join {_table(ledger, "totals")} as total
    on total.check_id = behind.check_id and total.invocation_id = behind.invocation_id
where served.view_schema = {ledger.engine.dialect.literal(schema)}"""


VIEWS: dict[str, Callable[[Ledger, str], str]] = {
    "seamgate_status": status_query,
    "seamgate_measurements": measurements_query,
}


def _table(ledger: Ledger, name: str) -> str:
    return ledger.engine.dialect.name_in_view(ledger.at(ledger.schema, name))


def _served(ledger: Ledger) -> str:
    """As `Ledger.served` has it."""
    of_models = _newest(_table(ledger, "releases"), "unique_id", "kind <> 'adopt'")
    return _newest(f"({of_models}) as of_models", "view_schema, view_name", place="view_place")


def _newest(rows: str, keys: str, where: str = "true", place: str = "place") -> str:
    number = f"row_number() over (partition by {keys} order by change_id desc) as {place}"
    ranked = f"select *, {number} from {rows} where {where}"
    return f"select * from ({ranked}) as ranked where {place} = 1"
