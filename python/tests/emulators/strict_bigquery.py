"""What BigQuery refuses and its emulator takes. ZetaSQL is BigQuery's own analyzer."""

import re

from zetasql.api import Analyzer, CatalogBuilder, TableBuilder
from zetasql.types import (
    AnalyzerOptions,
    LanguageFeature,
    LanguageOptions,
    ProductMode,
    ResolvedNodeKind,
    TypeKind,
    ZetaSQLBuiltinFunctionOptions,
)

LANGUAGE = LanguageOptions.maximum_features()
LANGUAGE.enabled_language_features.append(LanguageFeature.FEATURE_COLLATION_SUPPORT)
LANGUAGE.product_mode = ProductMode.PRODUCT_EXTERNAL
LANGUAGE.supported_statement_kinds = [
    kind for kind in ResolvedNodeKind if kind.name.endswith("_STMT")
]
_KINDS = {"INTEGER": "INT64", "FLOAT": "DOUBLE", "FLOAT64": "DOUBLE", "BOOLEAN": "BOOL"}
_TABLE = r"(?i)('(?:[^'\\]|\\.)*')|\b(from|join|into|update)\s+((?:`[^`]+`|\w+)(?:\.(?:`[^`]+`|\w+)){1,2})"  # noqa: E501


def refusal(sql, table_at):
    """Why the service would not compile it, if it would not. Scripts and DDL are left alone,
    but for the query in a `create`."""
    made = re.match(r"(?is)create .*?\sas\s*(\(?\s*(?:--[^\n]*\s*)*(?:select|with)\b.*)", sql)
    sql = made[1] if made else sql
    if not made and not re.match(r"(?i)select|with|insert|update", sql):
        return None
    catalog, names, is_known = CatalogBuilder("warehouse"), {}, "_partitiontime" not in sql

    def flat(found):
        nonlocal is_known
        table = None if found[1] else table_at(found[3])
        if table is None:
            is_known &= bool(found[1]) or "`" not in found[3]
            return found[0]
        if found[3] not in names:
            # Its own name, where that hides a column.
            is_hiding = any(field.name == table.table_id for field in table.schema_.fields)
            is_own = is_hiding and table.table_id not in names.values()
            names[found[3]] = table.table_id if is_own else f"table_{len(names)}"
            builder = TableBuilder(names[found[3]])
            for field in table.schema_.fields:
                kind = getattr(TypeKind, f"TYPE_{_KINDS.get(field.type, field.type)}", None)
                is_known &= kind is not None and field.mode != "REPEATED"
                builder.add_column(field.name, kind or TypeKind.TYPE_STRING)
            catalog.add_table(builder.build())
        return f"{found[2]} {names[found[3]]}"

    sql = re.sub(_TABLE, flat, sql).replace(" as integer)", " as int64)")  # The service's alias.
    if not is_known:  # The emulator reports what is absent, and has its own idea of nested types.
        return None
    catalog.with_builtin_functions(ZetaSQLBuiltinFunctionOptions(language_options=LANGUAGE))
    try:
        Analyzer(AnalyzerOptions(language_options=LANGUAGE), catalog.build()).analyze_statement(sql)
    except Exception as error:  # Its errors share no narrower base.
        return f"ZetaSQL: {error}"
    return None


assert refusal("select 1", None) is None
assert "WHERE" in refusal("select 1 where false", None)
