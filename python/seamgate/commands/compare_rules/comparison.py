"""Find a model's two contracts, and have each decide today's input."""

from collections.abc import Sequence

from seamgate.commands.compare_rules.compiling import Compiled, compile_declared, compile_under
from seamgate.commands.compare_rules.differences import differences
from seamgate.commands.compare_rules.moves import count_moves
from seamgate.commands.narrowing import of_tenant
from seamgate.contract import Contract, as_list
from seamgate.engines import open_engine
from seamgate.errors import ConfigError
from seamgate.ledger.reader import Ledger
from seamgate.project.contracts import canonical
from seamgate.project.settings import Settings
from seamgate.results import CompareRulesResult, Decisions


def compare_rules(settings: Settings, model: str, against: str | None) -> CompareRulesResult:
    new = compile_declared(settings, model)
    published = _recorded(settings, new, against)
    is_same = published.fingerprint == new.contract.fingerprint
    old_sql = new.sql if is_same else compile_under(settings, new, published)

    old_keys, new_keys = (canonical(c.definition)["keys"] for c in (published, new.contract))
    same_keys = old_keys == new_keys
    keys = [str(key).strip() for key in as_list(new.contract.definition["keys"])]
    with open_engine(settings) as engine:
        moves = count_moves(engine, old_sql, new.sql, keys if same_keys else None)
    moved = sum(move.identifiers for move in moves if move.before != move.after)
    changes = (m for m in moves if (m.before, m.before_reason) != (m.after, m.after_reason))
    return CompareRulesResult(
        new.name,
        _decisions(published, [(move.before, move.identifiers) for move in moves]),
        _decisions(new.contract, [(move.after, move.identifiers) for move in moves]),
        not is_same,
        tuple(differences(published, new.contract)),
        moved if same_keys else None,
        tuple(changes) if same_keys else None,
    )


def _decisions(contract: Contract, counts: Sequence[tuple[str, int]]) -> Decisions:
    states = ("accepted", "rejected", "pending")
    return Decisions(
        contract.version, *(sum(n for s, n in counts if s == state) for state in states)
    )


def _recorded(settings: Settings, model: Compiled, version: str | None) -> Contract:
    with open_engine(settings) as engine:
        ledger = Ledger(engine)
        recorded = of_tenant(settings, ledger).all_contracts() if ledger.exists else {}
    contracts = recorded.get(model.id, [])
    if not contracts:
        raise ConfigError(
            f"The ledger has no rules of {model.name} to compare with. They are recorded when "
            "`seamgate promote` publishes it, or a model built from it."
        )
    if version is None:
        return contracts[-1]
    versions = {contract.version: contract for contract in contracts}
    if version.strip() not in versions:
        raise ConfigError(
            f"The ledger has no version {version} of {model.name}. It has: {', '.join(versions)}."
        )
    return versions[version.strip()]
