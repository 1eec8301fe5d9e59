"""Grants on PostgreSQL: a model's own, and those that others have made."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from seamgate.engines.base import Grants, pairs
from seamgate.engines.postgres.catalog import Catalog
from seamgate.relation import Relation


class Privilege(NamedTuple):
    action: str
    column: str | None
    grantee: str
    """As SQL."""
    is_grantable: bool


class Privileges:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.engine = catalog.engine

    def on(self, relation: Relation) -> list[Privilege]:
        """All but the owner's."""
        found = self.engine.query(
            "select distinct p.privilege_type, acls.name, "
            "coalesce(nullif(p.grantee, 0)::regrole::text, 'public'), p.is_grantable "
            "from pg_class as c, lateral (select null::name, c.relacl union all "
            "select attname, attacl from pg_attribute where attrelid = c.oid and not attisdropped"
            ") as acls (name, acl), aclexplode(acls.acl) as p "
            f"where c.oid = {self.catalog.oid(relation)} and p.grantee <> c.relowner"
        )
        return [Privilege(*row) for row in found.rows]

    def give(self, view: Relation, given: Iterable[Privilege], columns: Collection[str]) -> None:
        self.engine.execute(
            *(
                f"grant {action}{f' ({self.engine.dialect.quote(column)})' if column else ''} "
                f"on {self.engine.dialect.name(view)} to "
                f"{grantee}{' with grant option' * is_grantable}"
                for action, column, grantee, is_grantable in given
                if column is None or column in columns
            )
        )

    def close(self, table: Relation) -> list[Privilege]:
        """Leave a table to its owner alone, and return what others had."""
        had = self.on(table)
        if had:
            grantees = ", ".join(sorted({privilege.grantee for privilege in had}))
            passed_on = " cascade" * any(privilege.is_grantable for privilege in had)
            self.engine.execute(
                f"revoke all on {self.engine.dialect.name(table)} from {grantees}{passed_on}"
            )
        return had

    def apply(self, view: Relation, grants: Grants, previous: Grants) -> None:
        """A role that has been dropped since is passed over."""
        engine, name = self.engine, self.engine.dialect.name(view)
        wanted, before = (
            {(action, _role(who)) for action, who in pairs(given)} for given in (grants, previous)
        )
        named = engine.dialect.literals(sorted({who for _, who in wanted | before}))
        found = engine.query(f"select rolname from pg_roles where rolname in ({named})")
        roles = {"public": "public"} | {who: engine.dialect.quote(who) for (who,) in found.rows}
        gone = [(action, roles[who]) for action, who in sorted(before - wanted) if who in roles]
        given = [(action, roles[who]) for action, who in sorted(wanted) if who in roles]
        engine.execute(
            *(f"revoke {action} on {name} from {who}" for action, who in gone),
            *(f"grant {action} on {name} to {who}" for action, who in given),
            *(
                f"grant usage on schema {engine.dialect.quote(view.schema)} to {who}"
                for _, who in given
            ),
        )


def _role(grantee: str) -> str:
    """dbt pastes a grantee into its SQL as written, so read it as PostgreSQL does."""
    name = re.sub(r"(?i)^group\s+", "", grantee.strip())
    return name[1:-1].replace('""', '"') if name.startswith('"') else name.lower()
