"""What Snowflake refuses and its emulator takes: names in the wrong case, and forms of others."""

import re

import sqlglot
from sqlglot import exp
from sqlglot.optimizer.qualify import qualify

RULED_OUT = {
    r"\bat time zone\b": "there is no AT TIME ZONE",
    r"\b(generate_series|unnest|string_to_array|normalize|date_bin)\s*\(": "unknown function",
    r"\)\s*filter\s*\(\s*where\b": "an aggregate has no FILTER",
    r"\bas (not )?materialized\b": "a CTE cannot be MATERIALIZED",
    r"\bwindow\s+\w+\s+as\s*\(": "there is no WINDOW clause",
    r"\b(row_number|rank)\(\) over \((?:(?!order by)[^()])*\)": "it requires an ORDER BY",
    r"\bdistinct on\b": "there is no DISTINCT ON",
    r"[*/]\s*interval\b|\binterval '[^']*' \w+\s*\*": "an interval cannot be multiplied",
    r"\b(except|intersect) all\b": "there is no EXCEPT ALL or INTERSECT ALL",
    r"\bas (row|rows|sample|start|current|increment|values|qualify|regexp|trigger)\b": "a reserved word",  # noqa: E501
}


def refusal(sql, stored, columns_of, is_transient):
    """Why the service would not compile it, if it would not."""
    bare = re.sub(r"(?s)--[^\n]*|'(?:[^'\\]|\\.)*'|\"[^\"]*\"", "''", sql)
    for pattern, why in RULED_OUT.items():
        if found := re.search(f"(?i){pattern}", bare):
            return f"{why}: {found[0]}"
    clone = re.match(r"(?is)create (?:or replace )?table .*? clone (\S+)", sql)
    if clone and is_transient(clone[1]):
        return "Transient object cannot be cloned to a permanent object."
    if not re.search(r"(?i)\bselect\b|^insert", bare) or "information_schema" in bare.lower():
        return None
    try:
        is_multiple = re.match(r"(?i)insert first\b", sql)
        trees = single_inserts(sql) if is_multiple else [sqlglot.parse_one(sql, "snowflake")]
        return next(filter(None, (_wrong_name(tree, stored, columns_of) for tree in trees)), None)
    except sqlglot.errors.SqlglotError as error:
        return str(error)


def single_inserts(sql):
    """What an `insert first` does to each table. An `into` takes only columns and NULL."""
    tree = sqlglot.parse_one(sql, "snowflake")
    for branch in tree.expressions:
        (values,) = branch.this.expression.expressions
        if not all(isinstance(value, exp.Column | exp.Null) for value in values.expressions):
            raise sqlglot.errors.ParseError(f"not a column of the subquery: {values}")
        rows = tree.args["source"].select(*values.expressions, append=False)
        yield exp.Insert(this=branch.this.this, expression=rows.where(branch.expression))


def _wrong_name(tree, stored, columns_of):
    def name_of(table):
        return stored(".".join(part.sql("snowflake") for part in table.parts))

    if isinstance(tree, exp.Insert) and isinstance(tree.this, exp.Schema):
        has = columns_of(name_of(tree.this.this)) or ()
        named = (c.name if c.quoted else c.name.upper() for c in tree.this.expressions)
        if has and (missing := [name for name in named if name not in has]):
            return f"invalid identifier {missing[0]}"
    query = tree if isinstance(tree, exp.Query) else tree.args.get("expression")
    if not isinstance(query, exp.Query):
        return None
    schema = {}
    for table in (table for table in query.find_all(exp.Table) if table.db):
        name = name_of(table)
        if not (columns := columns_of(name)):
            return f"Object '{name}' does not exist or not authorized."
        database, within, own = (f'"{part}"' for part in name.split(".", 2))
        typed = {'"' + column.replace('"', '""') + '"': "unknown" for column in columns}
        schema.setdefault(database, {}).setdefault(within, {})[own] = typed
    qualify(query.copy(), dialect="snowflake", schema=schema, catalog="WAREHOUSE", identify=False)
    return None
