"""Kill a command at each of its statements, and run it again.

On Trino only writes are kill points: a kill before a read leaves what a kill before the next write
leaves. To save time, a promotion there holds nothing.
"""

import pytest

from engines.books import check_books, serving, standing
from engines.faults import Kill, kill, statements
from harness.gate import UNIQUE_ID, ledger, published, ref

NIGHT = "select {{ env_var('NIGHT') }} as id"
ROLLBACK = ("rollback", "--reason", "wrong prices")
RESET = ("reset-candidate", "events")


class Nights:
    """`orders` has the night's number, and `events` gathers them."""

    def __init__(self, project, **variables):
        self.project, self.night = project, 0
        self.models = ["orders", "events"]
        self.is_trino = project.warehouse.name == "trino"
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
        """Run the command to its end, and give a kill for each statement that it made."""
        counter = Kill(None, only_writes=self.is_trino)
        finished = self.project.start("seamgate", *args, before=counter).wait()
        assert finished.code == code, finished.output
        made = len(statements(finished))
        assert made >= (6 if self.is_trino else 15)
        return [Kill(place, only_writes=self.is_trino) for place in range(1, made + 1)]

    def check_whole(self, old, new):
        """Readers get one release or the other: table by table on Trino."""
        found = serving(self.project, self.models)
        if self.is_trino:
            assert all(found[model] in (old[model], new[model]) for model in self.models)
        else:
            assert found in (old, new)
        return found


def test_a_promotion_killed_at_any_statement(project):
    nights = Nights(project, seamgate_keep_releases=1, seamgate_keep_quarantines=1000)
    code = 0
    if not nights.is_trino:
        code = 1
        twice = f"{ref('orders')} union all {ref('orders')}"
        project.model("held", twice, config=published("table"), columns=UNIQUE_ID)
    nights.build(code=code)
    project.seamgate("promote", code=code)
    nights.build(code=code)
    places = nights.places("promote", code=code)
    nights.build(code=code)

    left_behind, outcomes = {0}, set()
    for place in places:
        old, new = nights.whole(nights.night - 1), nights.whole(nights.night)
        before = standing(project)
        kill(project, place, "promote")
        is_served = nights.check_whole(old, new) == new
        outcomes.add(is_served)
        strays = len(standing(project) - before)
        if not (nights.is_trino or is_served) and strays in left_behind:
            # As an earlier kill left it. The next turn is the command's run again.
            if strays:
                project.seamgate("status", code=None)
            assert standing(project) == before
            continue
        left_behind.add(strays)
        # With transactions, a release that is served is whole, and nothing is left to do.
        project.seamgate("promote", code=3 if is_served and not nights.is_trino else code)
        assert serving(project, nights.models) == new
        assert check_books(project) == nights.night
        nights.build(code=code)

    assert outcomes == {False, True}
    project.seamgate("promote", code=code)
    assert check_books(project) == nights.night
    assert len(project.warehouse.relations(f"{project.schema}_seamgate_releases")) == len(new)


def test_a_rollback_killed_at_any_statement_steps_back_once(project):
    nights = Nights(project)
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
        if not nights.is_trino and found == newest:
            assert check_books(project) == releases
            continue  # Nothing has changed, so the next turn is the command's run again.
        if nights.is_trino:
            project.seamgate(*ROLLBACK)
        assert serving(project, nights.models) == earlier
        assert check_books(project) == releases + 1
        project.seamgate(*forward)
        releases += 2

    project.seamgate(*ROLLBACK)
    assert serving(project, nights.models) == earlier
    assert check_books(project) == releases + 1


def test_a_reset_killed_at_any_statement_loses_nothing(project):
    nights = Nights(project)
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
        if not nights.is_trino and found == held:
            assert len(kept()) == resets
            assert check_books(project) == 1
            continue  # Nothing has changed, so the next turn is the command's run again.
        if nights.is_trino:
            project.seamgate(*RESET)
        resets += 1
        check_reset(held, resets)
        nights.build()

    project.seamgate(*RESET)
    check_reset([1, nights.night], resets + 1)
    assert serving(project, nights.models) == nights.whole(1)


@pytest.mark.engines("postgres", "trino")
def test_a_kill_while_undoing_and_a_build_in_between_leave_nothing_behind(project):
    nights = Nights(project)
    nights.build()
    project.seamgate("promote")
    nights.build()
    staged = Kill(matching=r"create or replace view|insert into \S+intents.*'switch'")
    for place in (staged, Kill(matching=r"insert into \S+intents.*'undone'"), staged):
        kill(project, place, "promote")
    assert serving(project, nights.models) == nights.whole(1)

    nights.build()
    project.seamgate("promote")
    assert serving(project, nights.models) == nights.whole(3)
    assert check_books(project) == 2
