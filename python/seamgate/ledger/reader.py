"""Read the ledger's rows."""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar

from seamgate.contract import Contract
from seamgate.engines.base import Engine
from seamgate.errors import ConfigError, NoUsableRun
from seamgate.ledger.rows import (
    FORMAT,
    ChangeRow,
    DeclarationRow,
    HoldRow,
    ObjectRow,
    ReleaseRow,
    Row,
    VerdictRow,
)
from seamgate.relation import Relation

R = TypeVar("R", bound=Row)


class Ledger:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.database = engine.connection.database
        self.schema = f"{engine.connection.schema}_seamgate"
        self.releases_schema = f"{self.schema}_releases"
        self.quarantine_schema = f"{self.schema}_quarantine"

    def at(self, schema: str, name: str) -> Relation:
        """All that seamgate makes is in the target's database."""
        return Relation(self.database, schema, name)

    def table(self, name: str) -> str:
        return self.engine.dialect.name(self.at(self.schema, name))

    def view_of(self, release: ReleaseRow) -> Relation:
        return self.at(release.view_schema, release.view_name)

    def table_of(self, release: ReleaseRow) -> Relation:
        return self.at(self.releases_schema, release.table_name)

    @cached_property
    def exists(self) -> bool:
        """A ledger of a newer format is refused here."""
        if not self.engine.kinds([self.at(self.schema, "ledger_format")]):
            return False
        version = self.engine.driver.scalar(
            f"select max(version) from {self.table('ledger_format')}"
        )
        if version is not None and version > FORMAT:
            raise ConfigError(
                f"The ledger in {self.schema} has format {version}, and this seamgate reads up to "
                f"format {FORMAT}. Upgrade seamgate."
            )
        return version is not None

    def require(self) -> None:
        if not self.exists:
            raise NoUsableRun(
                f"Target {self.engine.connection.target} has no ledger in {self.schema}. Pass "
                "the --target that publishes. If none does yet, give a model the meta "
                "`seamgate_publish: true`, and run `dbt build`."
            )

    def select(self, kind: type[R], where: str = "true") -> list[R]:
        """Oldest first."""
        query = f"select {self._columns(kind)} from {self.table(kind.TABLE)} where {where}"
        return self._rows(kind, query)

    def latest(self, kind: type[R], keys: str, where: str = "true") -> list[R]:
        """For each value of `keys`, the rows of the last change that wrote any."""
        table = self.table(kind.TABLE)
        return self._rows(
            kind,
            f"select {self._columns(kind)} from {table} "
            f"join (select {keys}, max(change_id) as change_id from {table} where {where} "
            f"group by {keys}) as newest using ({keys}, change_id) where {where}",
        )

    def where(self, column: str, values: Iterable[object]) -> str:
        return f"{column} in ({self.engine.dialect.literals(sorted(set(values), key=str))})"

    def last_change(self, where: str = "true") -> ChangeRow | None:
        newest = f"select max(change_id) from {self.table('changes')} where {where}"
        return next(iter(self.select(ChangeRow, f"change_id = ({newest})")), None)

    def served(self) -> dict[str, ReleaseRow]:
        """By unique id. A model whose view another has taken over is not among them."""
        rows = self.latest(ReleaseRow, "unique_id", "kind <> 'adopt'")
        by_view = {self.engine.dialect.key(self.view_of(row)): row for row in rows}
        return {row.unique_id: row for row in by_view.values()}

    def verdicts(self) -> dict[str, VerdictRow]:
        """Each node's last."""
        return {row.unique_id: row for row in self.latest(VerdictRow, "unique_id")}

    def holds(self, change_ids: Iterable[int]) -> list[HoldRow]:
        return self.select(HoldRow, self.where("change_id", change_ids))

    def objects(self) -> list[ObjectRow]:
        """What seamgate made and has not dropped. A name is never used twice."""
        table = self.table("objects")
        return self._rows(
            ObjectRow,
            f"select {self._columns(ObjectRow)} from {table} as made where event = 'created' "
            f"and not exists (select 1 from {table} as gone where gone.event = 'dropped' "
            "and gone.object_schema = made.object_schema and gone.object_name = made.object_name)",
        )

    def contracts(self, unique_id: str) -> list[Contract]:
        """The contracts under which something was published, in order."""
        return self.all_contracts().get(unique_id, []) if self.exists else []

    def published_contract(self, unique_id: str) -> Contract | None:
        return next(reversed(self.contracts(unique_id)), None)

    def all_contracts(self) -> dict[str, list[Contract]]:
        found: dict[str, list[Contract]] = {}
        for row in self.select(DeclarationRow, "kind = 'contract'"):
            contract = Contract(row.subject, row.fingerprint or "", row.declaration)
            found.setdefault(row.unique_id, []).append(contract)
        return found

    def _columns(self, kind: type[Row]) -> str:
        return ", ".join(map(self.engine.dialect.quote, kind.columns()))

    def _rows(self, kind: type[R], query: str) -> list[R]:
        rows = [kind.from_stored(row) for row in self.engine.driver.query(query).dicts()]
        return sorted(rows, key=lambda row: row.change_id)
