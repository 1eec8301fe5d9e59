"""Find a model's two contracts, and have each decide today's input."""

from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

from seamgate.commands.compare_rules.compiling import Compiled, compile_declared, compile_under
from seamgate.commands.compare_rules.differences import differences
from seamgate.commands.compare_rules.moves import Move, count_moves
from seamgate.contract import Contract, as_list, canonical
from seamgate.engines import open_engine
from seamgate.errors import ConfigError
from seamgate.ledger.reader import Ledger
from seamgate.project.settings import Settings


@dataclass(frozen=True)
class Comparison:
    model: str
    published: Contract
    declared: Contract
    moves: Sequence[Move]
    """Every identifier, those that stay too."""
    same_keys: bool

    @property
    def rules_changed(self) -> bool:
        return self.published.fingerprint != self.declared.fingerprint

    @property
    def differences(self) -> list[str]:
        return differences(self.published, self.declared)

    @property
    def changes(self) -> list[Move] | None:
        """None under different keys, where no identifier can be followed."""
        return [move for move in self.moves if move.is_change] if self.same_keys else None

    @property
    def moved(self) -> int | None:
        moving = (move.identifiers for move in self.moves if move.changes_state)
        return sum(moving) if self.same_keys else None


def compare_rules(settings: Settings, model: str, against: str | None) -> Comparison:
    new = compile_declared(settings, model)
    # dbt-duckdb keeps its file locked until the process ends, and dbt has yet to compile again.
    with ProcessPoolExecutor(1) as another_process:
        published = another_process.submit(_recorded, settings, new, against).result()
    is_same = published.fingerprint == new.contract.fingerprint
    old_sql = new.sql if is_same else compile_under(settings, new, published)

    old_keys, new_keys = (canonical(c.definition)["keys"] for c in (published, new.contract))
    same_keys = old_keys == new_keys
    keys = [str(key).strip() for key in as_list(new.contract.definition["keys"])]
    with open_engine(settings) as engine:
        moves = count_moves(engine, old_sql, new.sql, keys if same_keys else None)
    return Comparison(new.name, published, new.contract, moves, same_keys)


def _recorded(settings: Settings, model: Compiled, version: str | None) -> Contract:
    with open_engine(settings) as engine:
        ledger = Ledger(engine)
        published = ledger.published_contract(model.id)
        versions = {contract.version: contract for contract in ledger.contracts(model.id)}
    if published is None:
        raise ConfigError(
            f"The ledger has no rules of {model.name} to compare with. They are recorded when "
            "`seamgate promote` publishes it, or a model built from it."
        )
    if version is None:
        return published
    if version.strip() not in versions:
        raise ConfigError(
            f"The ledger has no version {version} of {model.name}. It has: {', '.join(versions)}."
        )
    return versions[version.strip()]
