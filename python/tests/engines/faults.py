"""Kill or pause a real seamgate command at one of its statements."""

import os
import re
import signal
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

PATIENCE_SECONDS = 240


def by_intent():
    """A `before` hook: the command makes its change by intent, whatever its engine can do."""
    from seamgate.engines import ENGINES

    for engine in ENGINES.values():
        engine.capabilities = replace(engine.capabilities, has_transactions=False)


def is_write(sql):
    return not re.match(r"\s*(select|with|show|describe|savepoint|set (?!local))\b", sql)


@dataclass
class _Hook:
    """Called in the command's process before it starts. `at` then sees each statement first."""

    is_by_intent: bool = field(default=False, kw_only=True)

    def __call__(self):
        from seamgate.engines.driver import Driver

        execute = Driver.query

        def watched(connection, sql):
            self.at(sql)
            return execute(connection, sql)

        Driver.query = watched
        if self.is_by_intent:
            by_intent()

    def at(self, sql):
        raise NotImplementedError


@dataclass
class Kill(_Hook):
    """SIGKILL in place of statement number `place`, of those that match. Each is logged first."""

    place: int | None = 1
    matching: str = ""
    only_writes: bool = False
    seen: int = 0

    def at(self, sql):
        if re.search(self.matching, sql) and (is_write(sql) or not self.only_writes):
            self.seen += 1
            _log(sql)
            if self.seen == self.place:
                os.kill(os.getpid(), signal.SIGKILL)


@dataclass
class Delay(_Hook):
    """Log each statement, and hold it up as a distant warehouse would."""

    seconds: float

    def at(self, sql):
        _log(sql)
        time.sleep(self.seconds)


def _log(sql):
    os.write(2, f"statement: {' '.join(sql.split())[:300]}\n".encode())


def statements(finished):
    return re.findall("^statement: (.*)", finished.stderr, re.MULTILINE)


def kill_points(project, *args, code=0, is_by_intent=False):
    """Run a command to its end, and give a `Kill` for each write that it made.

    A kill before a read leaves what a kill before the next write leaves. A lease's own writes are
    not counted: clearing away the last kill's lease would shift all the others.
    """
    counter = Kill(None, r"(?is)^(?!.*lock_\d)", only_writes=True, is_by_intent=is_by_intent)
    finished = project.start("seamgate", *args, before=counter).wait()
    assert finished.code == code, finished.output
    made = len(statements(finished))
    assert made >= 3
    return [replace(counter, place=place) for place in range(1, made + 1)]


def kill(project, hook, *args):
    killed = project.start("seamgate", *args, before=hook).wait()
    assert killed.code == -signal.SIGKILL, killed.output
    return killed


@dataclass
class Pause(_Hook):
    matching: str
    folder: Path
    also: object = None

    def __call__(self):
        super().__call__()
        if self.also:
            self.also()

    def at(self, sql):
        if re.search(self.matching, sql) and not (self.folder / "paused").exists():
            (self.folder / "paused").touch()
            until((self.folder / "go").exists)


class Paused:
    """A command that stands before the first statement that matches, until `resume`."""

    def __init__(self, project, matching, *args, before=None):
        self._folder = project.folder / f"pause_{time.monotonic_ns()}"
        self._folder.mkdir()
        hook = Pause(matching, self._folder, before)
        self.running = project.start("seamgate", *args, before=hook)
        until(lambda: (self._folder / "paused").exists() or not self.running.process.is_alive())
        assert self.running.process.is_alive(), self.running.wait().output

    def resume(self):
        (self._folder / "go").touch()
        finished = self.running.wait()
        assert "Traceback" not in finished.output, finished.output
        return finished


def until(is_done):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_done():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
