"""The ledger's format, and the migration of an older ledger to it.

The hooks create and migrate a ledger by the same rule, from macros/journal/tables.sql, which is
this module's output: `python -m seamgate.ledger.format > macros/journal/tables.sql`.
"""

import json
import time

from seamgate.errors import ConfigError, StatementError
from seamgate.ledger.columns import COLUMNS, JOURNAL
from seamgate.ledger.limits import VARS
from seamgate.ledger.sql import LedgerSql, Read, Values
from seamgate.project.artifacts.filters import CONFIG_CALL, SELF_MOVING

FORMAT = 2


def open_format(sql: LedgerSql) -> bool:
    """Whether there is a ledger. An older one is migrated, and a newer one refused."""
    terms = (("max(version)", "int"), (sql.engine.dialect.utc_now, "time"))
    versions: Read[Values] = Read(terms, f"from {sql.table('ledger_format')}", list)
    try:
        [(version, now)] = sql.get(versions)
    except StatementError:
        if not sql.engine.kinds([sql.relation("ledger_format")]):
            return False
        [(version, now)] = sql.get(versions)
    sql.engine.clock_read = now, time.time()
    if version is not None and version > FORMAT:
        raise ConfigError(
            f"The ledger in {sql.schema} has format {version}, and this seamgate reads up to "
            f"format {FORMAT}. Upgrade seamgate."
        )
    if version is not None and version < FORMAT:
        _migrate(sql)
        sql.forget()
    return version is not None


def statements(sql: LedgerSql, has: dict[str, list[str]]) -> list[str]:
    """What makes a ledger whole that has these columns. The version comes last."""
    found = []
    for name, columns in COLUMNS.items():
        table, quote = sql.table(name), sql.engine.dialect.quote
        missing = [
            f"{quote(column)} {sql.engine.dialect.types[kind]}"
            for column, kind in columns.items()
            if column not in has.get(name, ())
        ]
        if name in has:
            found += [f"alter table {table} add column if not exists {typed}" for typed in missing]
        else:
            found.append(f"create table if not exists {table} ({', '.join(missing)})")
    return [*found, f"insert into {sql.table('ledger_format')} (version) values ({FORMAT})"]


def _migrate(sql: LedgerSql) -> None:
    left = statements(sql, _columns(sql))
    while True:
        try:
            with sql.engine.transaction():
                for statement in left:
                    sql.query(statement)
            return
        except StatementError as error:
            # Without transactions, another migration may have made that same change first.
            before, left = left, statements(sql, _columns(sql))
            if left == before:
                raise StatementError(
                    f"The ledger in {sql.schema} could not be brought to format {FORMAT}, and "
                    f"nothing was lost. Run dbt or seamgate once as its owner. {error}"
                ) from error


def _columns(sql: LedgerSql) -> dict[str, list[str]]:
    engine = sql.engine
    return {
        table.name: engine.driver.query(f"select * from {sql.table(table.name)} limit 0").columns
        for table in engine.kinds(map(sql.relation, COLUMNS))
    }


def as_jinja() -> str:
    tables = "".join(
        f'        "{name}": "{" ".join(f"{c}:{kind}" for c, kind in columns.items())}",\n'
        for name, columns in COLUMNS.items()
    )
    values = {
        "ledger_format": str(FORMAT),
        "ledger_columns": f"{{\n{tables}    }}",
        "journal_tables": json.dumps(list(JOURNAL)),
        "self_moving": json.dumps(SELF_MOVING),
        "config_call": json.dumps(CONFIG_CALL),
        "var_names": json.dumps(list(VARS)),
    }
    macros = "\n".join(
        f"{{% macro {name}() %}}\n    {{{{ return({value}) }}}}\n{{% endmacro %}}\n"
        for name, value in values.items()
    )
    note = "{# Do not edit: `python -m seamgate.ledger.format` prints this file. #}"
    return f"-- fmt: off\n{note}\n{macros}"


if __name__ == "__main__":
    print(as_jinja(), end="")
