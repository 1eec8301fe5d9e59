"""Find the project and the tenant that a command is about, on a ledger that has several."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from seamgate.commit import session
from seamgate.errors import ConfigError, NoUsableRun
from seamgate.graph import Manifest
from seamgate.ledger.journal import newest_run
from seamgate.ledger.reader import Ledger, PublishedName
from seamgate.ledger.scope import Scope, digest
from seamgate.project.artifacts.manifest import parse_manifest, read_manifest
from seamgate.project.dbt_process import manifest_aside
from seamgate.project.settings import Settings, cli_vars, packages


@contextmanager
def reading(settings: Settings, *, every_tenant: bool = False) -> Iterator[Ledger]:
    """For a command that only reads. `every_tenant` holds unless there are `--vars`."""
    with session.reading(settings) as ledger:
        narrow = of_project if every_tenant and not settings.vars else of_tenant
        yield narrow(settings, ledger)


def manifest_if_any(settings: Settings) -> Manifest | None:
    with suppress(NoUsableRun, ConfigError):
        return read_manifest(settings.target_path)
    return None


def _own_manifest(settings: Settings, ledger: Ledger) -> Manifest | None:
    """Not another target's, in which the same models have other addresses."""
    if manifest := manifest_if_any(settings):
        scope = Scope.of(manifest, {})
        is_known = any(scope.has(name.verdict) for name in names_in(ledger))
        return manifest if is_known or ledger.journaled_nodes([manifest.invocation_id]) else None
    return None


def parsed(settings: Settings) -> Manifest:
    with manifest_aside(settings, ["parse"]) as document:
        return parse_manifest(document)


def current_manifest(settings: Settings, ledger: Ledger) -> Manifest:
    """One that is not from dbt's last run may be another target's, or weeks old."""
    manifest = manifest_if_any(settings)
    is_current = manifest and manifest.invocation_id == newest_run(ledger)
    return manifest if manifest and is_current else parsed(settings)


def of_project(settings: Settings, ledger: Ledger) -> Ledger:
    """With every tenant."""
    project, *installed = packages(settings)
    return ledger.within(Scope(project, frozenset({project, *installed})))


def of_tenant(settings: Settings, ledger: Ledger, *, or_last_run: bool = True) -> Ledger:
    """The one that `--vars` gives. Without them: that of dbt's last run here, or of no vars.

    Only a project that may have tenants is parsed, so any other needs nothing but the ledger.
    """
    ledger, given = of_project(settings, ledger), cli_vars(settings)
    has_tenants, known = ledger.has_tenants(), {row.vars_digest for row, _ in names_in(ledger)}
    if not has_tenants and (not given or digest(given) in known):
        return ledger if or_last_run else _if_retired(settings, ledger)
    if or_last_run and not given and (manifest := _own_manifest(settings, ledger)):
        return ledger.within(Scope.of(manifest, given))
    try:
        return ledger.within(Scope.of(parsed(settings), given))
    except ConfigError as error:
        if not has_tenants:
            return ledger
        raise ConfigError(
            f"{ledger.scope.project} publishes a model under several names, so pass the --vars "
            f"of the one that you mean. {error}"
        ) from error


def _if_retired(settings: Settings, ledger: Ledger) -> Ledger:
    """A new tenant of an environment variable retires the others, as a move would."""
    given = cli_vars(settings)
    names = [row for row, _ in names_in(ledger) if row.vars_digest == digest(given)]
    if len({row.unique_id for row in names}) < len(names):
        with suppress(ConfigError):
            own = ledger.within(Scope.of(parsed(settings), given))
            return own if own.has_tenants() else ledger
    return ledger


def names_in(ledger: Ledger) -> list[PublishedName]:
    return [name for name in ledger.published_names() if ledger.scope.has(name.verdict)]
