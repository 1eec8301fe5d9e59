"""A lock without transactions: a view in the ledger's schema, whose name says whose it is.

A command creates its view and then looks for others, so of two at once at least one sees the other
and steps back. The holder renews its lease by renaming its view, and a command that finds a dead
holder's view takes it by renaming it too. Only one of those two renames can succeed.
"""

import hashlib
import os
import random
import re
import secrets
import threading
import time
from abc import abstractmethod
from contextlib import suppress
from contextvars import copy_context
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from seamgate.engines.base import Engine
from seamgate.engines.lock import Lock, Patience, another_command
from seamgate.errors import StatementError, WarehouseError
from seamgate.relation import Relation

LEASE_SECONDS = 45.0
_EPOCH, _MILLISECOND = datetime(1970, 1, 1), timedelta(milliseconds=1)
_NAME = re.compile(r"lock_(\d+)_(\d+)_([0-9a-f]+)_(\d+)_([0-9a-f]+)")


class Claim(NamedTuple):
    """Times are milliseconds on the warehouse's clock."""

    renewed: int
    made: int
    host: str
    pid: int
    token: str

    @property
    def name(self) -> str:
        return "_".join(map(str, ("lock", *self)))


class Lease(Lock):
    def __init__(self, engine: Engine, database: str, schema: str) -> None:
        self._engine, self._database, self._schema = engine, database, schema
        self._offset = 0.0
        self._claim = Claim(0, 0, _host(), os.getpid(), secrets.token_hex(6))
        self._renewing, self._released = threading.Lock(), threading.Event()

    @abstractmethod
    def stop_statements(self, tag: str) -> bool:
        """End the running statements that end with `tag`, and say whether none is left."""

    def acquire(self, patience: Patience) -> datetime | None:
        theirs, ours = self._engine.clock_read or (self._engine.now(), time.time())
        self._offset = (theirs - _EPOCH).total_seconds() - ours
        began, abandoned = time.monotonic(), None
        while True:
            self._claim = self._claim._replace(renewed=self._now(), made=self._now())
            self._create(self._claim)
            others = self._others()
            if all(map(self._is_dead, others)) and all(map(self._evict, others)):
                break
            self._drop(self._claim)
            while True:
                if time.monotonic() - began >= patience().total_seconds():
                    raise another_command(self._schema)
                time.sleep(random.uniform(0.2, 1.5))
                if all(map(self._is_dead, self._others())):
                    break
        threading.Thread(target=copy_context().run, args=[self._keep], daemon=True).start()
        self._engine.driver.fence = self._fence
        if others:
            abandoned = _EPOCH + min(other.made for other in others) * _MILLISECOND
        return abandoned

    def _fence(self) -> str:
        self._confirm()
        return _tag(self._claim)

    def _confirm(self, newer_than: float = 1 / 2) -> None:
        """Raise unless the lease is ours, and no more than this share of it has gone by."""
        with self._renewing:
            while self._age(self._claim) > LEASE_SECONDS * newer_than:
                renewed = self._claim._replace(renewed=self._now())
                try:
                    self._rename(self._claim, renewed)
                except StatementError as error:
                    raise WarehouseError(
                        "This command could not renew its lock, so it stopped. Run it again: the "
                        f"next command finishes or undoes what it began. ({error})"
                    ) from error
                self._claim, newer_than = renewed, 1 / 2

    def release(self, *, is_interrupted: bool) -> None:
        self._released.set()
        if is_interrupted:
            return  # It runs out, and the next holder stops what is still running.
        self._engine.driver.fence = str
        with self._renewing, suppress(StatementError):  # Else it runs out.
            self._drop(self._claim)

    def _keep(self) -> None:
        while not self._released.wait(LEASE_SECONDS / 4):
            with suppress(WarehouseError):  # The next write finds out.
                self._confirm(newer_than=1 / 8)

    def _others(self) -> list[Claim]:
        names = self._engine.names_in(self._database, self._schema)
        found = (match.groups() for name in names if (match := _NAME.fullmatch(name)))
        claims = (Claim(int(a), int(b), host, int(pid), token) for a, b, host, pid, token in found)
        return [claim for claim in claims if claim.token != self._claim.token]

    def _is_dead(self, claim: Claim) -> bool:
        return self._age(claim) > LEASE_SECONDS or self._ends_early(claim)

    def _ends_early(self, claim: Claim) -> bool:
        return claim.host == self._claim.host and not _is_running(claim.pid)

    def _evict(self, claim: Claim) -> bool:
        """Its last statement may still be running, and must not land after we have looked."""
        ended = claim._replace(renewed=0)
        try:
            if claim != ended:
                self._rename(claim, ended)
        except StatementError:
            return False
        if not self.stop_statements(_tag(claim).strip()):
            return False
        self._drop(ended)
        return True

    def _create(self, claim: Claim) -> None:
        self._engine.driver.query(f"create view {self._view(claim)} as select 1 as held")

    def _drop(self, claim: Claim, *, must_be_there: bool = False) -> None:
        self._engine.driver.query(
            f"drop view {'if exists ' * (not must_be_there)}{self._view(claim)}"
        )

    def _rename(self, old: Claim, new: Claim) -> None:
        """Of two renames of one view, only one can drop it."""
        self._create(new)
        try:
            self._drop(old, must_be_there=True)
        except StatementError:
            self._drop(new)
            raise

    def _address(self, claim: Claim) -> Relation:
        return Relation(self._database, self._schema, claim.name)

    def _view(self, claim: Claim) -> str:
        return self._engine.dialect.name(self._address(claim))

    def _now(self) -> int:
        return int((time.time() + self._offset) * 1000)

    def _age(self, claim: Claim) -> float:
        return (self._now() - claim.renewed) / 1000


def _tag(claim: Claim) -> str:
    """What each of a holder's writes ends with. Snowflake forgets a comment at the start."""
    return f"\n/* seamgate {claim.token} */"


def _host() -> str:
    """Equal for two processes only if they see the same process ids. Linux alone can tell."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text()
        namespace = Path("/proc/self/ns/pid").readlink()
    except OSError:
        return secrets.token_hex(6)
    return hashlib.sha256(f"{boot}{namespace}".encode()).hexdigest()[:12]


def _is_running(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return not isinstance(error, ProcessLookupError)
    return True
