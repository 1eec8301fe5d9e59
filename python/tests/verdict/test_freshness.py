"""A source that `dbt source freshness` found stale holds what is built from it afterwards."""

from datetime import timedelta
from types import SimpleNamespace

import pytest

from verdict.records import check, incremental, source, table, view
from verdict.story import PUBLISHED, UNCHANGED, Story

STALE, DAY = "source_stale", timedelta(days=1)
COLUMNS = ("unique_id", "relation", "status", "loaded_at", "age_seconds", "limit_seconds")


class Shop(Story):
    def __init__(self, *parts):
        parts = parts or (view("stg", "raw"), table("mart", "stg", publish=True))
        super().__init__(source("raw", DAY), *parts)
        self.loaded_at = self.tick() - 3 * DAY

    def load(self):
        self.loaded_at = self.tick()

    def freshness(self, status, limit=86400, relation="db.raw.raw"):
        now, ran = self.tick(), status != "runtime error"
        age = int((now - self.loaded_at).total_seconds()) if ran else None
        row = ("raw", relation, status, self.loaded_at if ran else None, age, limit, now)
        self.ledger.engine.insert(
            SimpleNamespace(name="freshness"), (*COLUMNS, "recorded_at"), [row]
        )

    def night(self, script="stg mart"):
        self.dbt(script)
        return self.promote()["mart"]


def test_every_build_is_held_until_one_reads_it_fresh():
    shop = Shop()
    shop.freshness("error")
    assert (shop.night(), shop.night("mart")) == (STALE, STALE)
    assert "at 3d old, past its limit of 24h" in shop.why("raw")
    shop.load()
    shop.freshness("pass")
    assert shop.promote() == {"mart": STALE}
    assert shop.night("mart") == PUBLISHED
    assert shop.warnings["mart"] == []


def test_a_late_load_does_not_clear_a_build_that_found_no_rows():
    shop = Shop()
    row = ("raw", "db.raw.raw", "error", None, 10**10, 86400, shop.tick())
    shop.ledger.engine.insert(SimpleNamespace(name="freshness"), (*COLUMNS, "recorded_at"), [row])
    assert shop.night() == STALE
    shop.loaded_at = shop.tick() - DAY / 2
    shop.freshness("pass")
    assert shop.promote() == {"mart": STALE}
    assert shop.night("mart") == PUBLISHED


def test_a_table_keeps_the_staleness_of_what_it_read():
    shop = Shop(table("stg", "raw"), table("mart", "stg", publish=True))
    shop.freshness("error")
    shop.dbt("stg")
    shop.load()
    shop.freshness("pass")
    assert (shop.night("mart"), shop.night()) == (STALE, PUBLISHED)


def test_an_incremental_model_does_not_carry_it():
    shop = Shop(incremental("mart", "raw", publish=True))
    shop.freshness("error")
    assert shop.night("mart") == STALE
    shop.load()
    shop.freshness("pass")
    assert shop.night("mart") == PUBLISHED


def test_an_error_after_the_build_only_warns_and_a_release_is_settled():
    shop = Shop()
    shop.dbt("stg mart")
    shop.freshness("error")
    assert shop.promote() == {"mart": PUBLISHED}
    assert "raw was stale" in shop.warnings["mart"][0]
    shop.dbt("stg")
    assert shop.promote() == {"mart": UNCHANGED}


@pytest.mark.parametrize(("backdated", "outcome"), [(0 * DAY, PUBLISHED), (DAY / 2, STALE)])
def test_a_later_pass_counts_if_its_rows_are_known_to_have_been_there(backdated, outcome):
    shop = Shop()
    shop.freshness("error")
    shop.load()
    shop.loaded_at -= backdated
    shop.dbt("stg mart")
    shop.freshness("pass")
    assert shop.promote() == {"mart": outcome}


def test_a_wider_limit_needs_no_rebuild():
    shop = Shop()
    shop.freshness("error")
    assert shop.night() == STALE
    shop.freshness("error")
    shop.freshness("pass", limit=7 * 86400)
    assert shop.promote() == {"mart": PUBLISHED}


@pytest.mark.parametrize(
    ("status", "limit", "outcome", "words"),
    [
        ("warn", 3600, PUBLISHED, "raw was late"),
        ("runtime error", None, PUBLISHED, "could not check raw"),
        ("runtime error", 3600, STALE, "could not check raw"),
    ],
)
def test_only_a_source_with_an_error_limit_can_hold(status, limit, outcome, words):
    shop = Shop()
    shop.freshness(status, limit)
    assert shop.night() == outcome
    assert words in (shop.why("raw") or shop.warnings["mart"][0])


def test_another_tenants_source_is_not_this_one():
    shop = Shop()
    shop.freshness("error", relation="db.other.raw")
    assert shop.night() == PUBLISHED


def test_an_override_covers_one_reading_or_those_until_its_end():
    shop = Shop()
    shop.freshness("error")
    assert shop.night() == STALE
    assert shop.override("raw")
    assert shop.promote() == {"mart": PUBLISHED}
    assert shop.night() == STALE
    assert shop.override("raw", DAY)
    assert shop.night() == PUBLISHED
    shop.warehouse.now += 2 * DAY
    assert shop.night() == STALE


def test_deleting_the_declaration_takes_an_override():
    shop = Shop()
    shop.freshness("error")
    assert shop.night() == STALE
    shop.declare(source("raw"))
    assert shop.night() == "upstream_held"
    assert "the freshness of raw held it, and is now gone" in shop.why("raw")
    assert shop.override("raw")
    assert (shop.promote()["mart"], shop.night()) == (PUBLISHED, PUBLISHED)


def test_a_failed_test_beside_it_is_still_told():
    shop = Shop(table("mart", "raw", publish=True), check("unique", "raw"))
    shop.freshness("error")
    assert shop.night("unique:fail mart") == "upstream_held"
