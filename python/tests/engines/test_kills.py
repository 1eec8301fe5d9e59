"""Kill a command at each of its writes, and run it again.

PostgreSQL takes both protocols, so that CI covers the intent protocol without Trino's minutes.
"""

import pytest

from engines.books import check_books, serving, standing
from engines.faults import Kill, kill, kill_points
from harness.gate import UNIQUE_ID, ledger, published, ref

NIGHT = "select {{ env_var('NIGHT') }} as id"
ROLLBACK = ("rollback", "--reason", "wrong prices")
RESET = ("reset-candidate", "events")


PROTOCOLS = pytest.mark.parametrize(
    "by_intent",
    [
        pytest.param(False, id="transaction", marks=pytest.mark.engines("duckdb", "postgres")),
        pytest.param(
            True, id="intent", marks=pytest.mark.engines("postgres", "trino", "snowflake")
        ),
    ],
)


class Nights:
    """`orders` has the night's number, and `events` gathers them."""

    def __init__(self, project, by_intent, **variables):
        self.project, self.night = project, 0
        self.models = ["orders", "events"]
        self.by_intent = by_intent
        project.configure(vars=variables)
        project.model("orders", NIGHT, config=published("table"))
        project.model("events", ref("orders"), config=published("incremental"))

    def build(self, *args, code=0):
        self.night += 1
        self.project.dbt("build", *args, code=code, env={"NIGHT": str(self.night)})

    def whole(self, night):
        """What is served after that night's release."""
        return {m: list(range(1 if m == "events" else night, night + 1)) for m in self.models}

    def places(self, *args, code=0):
        return kill_points(self.project, *args, code=code, is_by_intent=self.by_intent)

    def check_whole(self, old, new):
        """Readers get one release or the other: by intent, table by table."""
        found = serving(self.project, self.models)
        if self.by_intent:
            assert all(found[model] in (old[model], new[model]) for model in self.models)
        else:
            assert found in (old, new)
        return found


@PROTOCOLS
def test_a_promotion_killed_at_any_write(project, by_intent):
    nights = Nights(project, by_intent, seamgate_keep_releases=1, seamgate_keep_quarantines=1000)
    code = int(project.warehouse.name != "trino")  # There, a quarantine would take too long.
    if code:
        twice = f"{ref('orders')} union all {ref('orders')}"
        project.model("held", twice, config=published("table"), columns=UNIQUE_ID)
    nights.build(code=code)
    project.seamgate("promote", code=code)
    nights.build(code=code)
    places = nights.places("promote", code=code)
    nights.build(code=code)

    outcomes = set()
    for place in places:
        old, new = nights.whole(nights.night - 1), nights.whole(nights.night)
        before = {entry for entry in standing(project) if "lock_" not in entry[1]}
        kill(project, place, "promote")
        found = nights.check_whole(old, new)
        outcomes.add(found == new)
        if found == old and by_intent:
            project.seamgate("status", code=None)  # It undoes the staging, or finishes the switch.
            found = serving(project, nights.models)
        if found == old:
            # A lease that no change went with is left for the next command that wants it.
            assert {entry for entry in standing(project) if "lock_" not in entry[1]} == before
            continue  # Nothing has changed, so the next turn is the command's run again.
        again = project.seamgate("promote", code=None)
        assert again.code in (code, 3), again.output
        assert serving(project, nights.models) == new
        assert check_books(project, was_dropping=again.code == 3) == nights.night
        nights.build(code=code)
        if again.code == 3:  # Its expiry is still to do, and would shift the next turn's writes.
            project.seamgate("promote", code=code)
            nights.build(code=code)

    assert outcomes == {False, True}
    project.seamgate("promote", code=code)
    assert check_books(project) == nights.night
    assert len(project.warehouse.relations(f"{project.schema}_seamgate_releases")) == len(new)


@PROTOCOLS
def test_a_rollback_killed_at_any_write_steps_back_once(project, by_intent):
    nights = Nights(project, by_intent)
    for _ in range(3):
        nights.build()
        project.seamgate("promote")
    newest, earlier = nights.whole(3), nights.whole(2)
    forward = ("rollback", "--to", "3", "--reason", "prices were right")
    places = nights.places(*ROLLBACK)
    project.seamgate(*forward)

    releases = 5
    for place in places:
        kill(project, place, *ROLLBACK)
        found = nights.check_whole(newest, earlier)
        if not nights.by_intent and found == newest:
            assert check_books(project) == releases
            continue  # Nothing has changed, so the next turn is the command's run again.
        if nights.by_intent:
            project.seamgate(*ROLLBACK)
        assert serving(project, nights.models) == earlier
        assert check_books(project) == releases + 1
        project.seamgate(*forward)
        releases += 2

    project.seamgate(*ROLLBACK)
    assert serving(project, nights.models) == earlier
    assert check_books(project) == releases + 1


@PROTOCOLS
def test_a_reset_killed_at_any_write_loses_nothing(project, by_intent):
    nights = Nights(project, by_intent)
    nights.build()
    project.seamgate("promote")
    candidate = f"{project.schema}.events"

    def ids_in(table):
        return sorted(n for (n,) in project.sql(f"select id from {table}"))

    def kept():
        rows = ledger(project, "objects", "change_id, object_name", "kind = 'reset'")
        return [name for _, name in sorted(tuple(row.values()) for row in rows)]

    def check_reset(held, resets):
        assert ids_in(candidate) == [1]
        names = kept()
        assert len(names) == resets
        assert ids_in(f"{project.schema}_seamgate_quarantine.{names[-1]}") == held
        assert check_books(project) == 1

    project.seamgate(*RESET)  # The first one also creates a schema.
    places = nights.places(*RESET)
    resets = 2
    nights.build()
    for place in places:
        held = [1, nights.night]
        kill(project, place, *RESET)
        found = ids_in(candidate)
        assert found in (held, [1])
        if not nights.by_intent and found == held:
            assert len(kept()) == resets
            assert check_books(project) == 1
            continue  # Nothing has changed, so the next turn is the command's run again.
        is_whole = len(ledger(project, "changes", "change_id", "kind = 'reset'")) > resets
        if not is_whole or any("lock_" in name for _, name in standing(project)):
            project.seamgate(*RESET)
        resets += 1
        check_reset(held, resets)
        nights.build()

    project.seamgate(*RESET)
    check_reset([1, nights.night], resets + 1)
    assert serving(project, nights.models) == nights.whole(1)


@pytest.mark.engines("postgres", "trino", "snowflake")
def test_a_kill_while_undoing_and_a_build_in_between_leave_nothing_behind(project):
    nights = Nights(project, by_intent=True)
    nights.build()
    project.seamgate("promote")
    nights.build()
    for phase in ("switch", "undone", "switch"):
        place = Kill(matching=rf"(?i)insert into \S+intents.*'{phase}'", is_by_intent=True)
        kill(project, place, "promote")
    assert serving(project, nights.models) == nights.whole(1)

    nights.build()
    project.seamgate("promote")
    assert serving(project, nights.models) == nights.whole(3)
    assert check_books(project) == 2
