"""One control file, as vendors and spreadsheets save it, loaded by `dbt seed`."""

import os
import unicodedata

import pytest

from harness.cases import Case, run_cases
from harness.warehouses import Table

HEADER = "interval_start,région,row_count,sum_amount\n"
ROWS = "2025-03-07,Zürich,2,30.50\n2025-03-08,Zürich,2,1\n"
CLEAN = HEADER + ROWS
LANDED = Table(
    'at_time timestamp, "région" varchar, amount decimal(9, 2)',
    [
        ("2025-03-06 23:00:00", "Zürich", 30),
        ("2025-03-07 22:59:59", "Zürich", "0.5"),
        ("2025-03-07 23:00:00", "Zürich", 1),
    ],
)
STRINGS = {"bigquery": "string", "spark": "string", "postgres": "text"}
STRING = STRINGS.get(os.environ["SEAMGATE_TEST_ENGINE"], "varchar")
TEXT = {"column_types": {"interval_start": STRING}}
MAPPED = {"Interval_Start": "date", "row_count": "Records", "sum_amount": "Net (EUR)"}
DOTTED = CLEAN.replace("2025-03-07", "07.03.2025").replace("2025-03-08", "08.03.2025")
READ = "substr(interval_start, 7) || '-' || substr(interval_start, 4, 2) || '-' || "
READ += "substr(interval_start, 1, 2)"
OFFSETS = CLEAN.replace("03-07", "03-06T23:00:00Z").replace("03-08", "03-08T08:00:00+09:00")
CLOCKS = CLEAN.replace("-07", "-07 00:00:00").replace("-08", "-08 00:00:00")

# Each file, its seed's config, and the check's further arguments.
SAME = {
    "clean": (CLEAN, {}, {}),
    "spaces": (CLEAN.replace(",", " , "), {}, {}),
    "words_in_the_header": (HEADER.replace("_", " ").title() + ROWS, {}, {}),
    "hard_spaces": (CLEAN.replace("Zürich", "\tZürich\xa0"), {}, {}),
    "bare_separators": (HEADER + ",,,\n" + ROWS + ",,,\n", {}, {}),
    "decomposed": (unicodedata.normalize("NFD", CLEAN), {}, {}),
    "total": (CLEAN + "Total,,4,31.50\n", {}, {}),
    "slashes": (CLEAN.replace("-", "/"), {}, {}),
    "semicolons_set": (CLEAN.replace(",", ";"), {"delimiter": ";"}, {}),
    "mapped": ("Date,région,Records,Net (EUR)\n" + ROWS, {}, {"control_columns": MAPPED}),
    "dotted_read": (DOTTED, {}, {"control_columns": {"interval_start": READ}}),
    "offsets_as_text": (OFFSETS, TEXT, {}),
    "clocks_as_text": (CLOCKS, TEXT, {}),
    "clocks_in_a_zone": (CLOCKS, {}, {"source_stored_time_zone": "Europe/Zurich"}),
}
# Each file, the check's further arguments, and what the error says.
REFUSED = {
    "semicolons": (CLEAN.replace(",", ";"), {}, 'config `delimiter: ";"`'),
    "tabs": (CLEAN.replace(",", "\t"), {}, 'config `delimiter: "\\t"`'),
    "dotted": (DOTTED, {}, "`interval_start` of the control table holds a value that is no ISO"),
    "footer": (CLEAN + "End of file,,,\n", {}, "`source_where`. The value is: End of file"),
    "words": (CLEAN.replace("30.50", "30 EUR"), {}, "no plain number, such as 1234.50"),
    "unmapped": ("Date,région,Records,Net\n" + ROWS, {}, "map it in `control_columns`"),
    "mismapped": (
        CLEAN,
        {"control_columns": {"rows": "x"}},
        "unknown `control_columns` key `rows`",
    ),
    "offsets": (OFFSETS, {}, f'`column_types: {{"interval_start": "{STRING}"}}`'),
}


@pytest.fixture(scope="module")
def outcomes(new_project, engine):
    project, cases = new_project(), {}
    files = SAME | {name: (text, {}, arguments) for name, (text, arguments, _) in REFUSED.items()}
    for name, (text, _, arguments) in files.items():
        project.write(f"seeds/{name}.csv", text)
        usual = {"control_table": f"ref('{name}')", "interval_column": "at_time", "sums": "amount"}
        usual |= {"group_by": "région", "time_zone": "Europe/Zurich", "as_of": "2025-03-09"}
        cases[name] = Case("seamgate.source_count", usual | arguments, {"l": LANDED}, "l")
    seeds = [{"name": name, "config": config} for name, (_, config, _) in files.items()]
    for seed in seeds if engine == "snowflake" else ():  # There, dbt quotes no header unless told.
        is_odd = seed["name"] in ("words_in_the_header", "mapped", "semicolons", "tabs")
        seed["config"] = seed["config"] | {"quote_columns": is_odd}
    project.write("seeds/seeds.yml", {"seeds": seeds})
    return run_cases(project, cases)


@pytest.mark.parametrize("name", SAME)
def test_gives_the_result_of_the_clean_file(outcomes, name):
    outcome = outcomes[name]
    assert outcome.status == "fail", outcome.message
    assert outcome.totals("failures", "intervals", "source_rows", "landed_rows") == (1, 2, 4, 3)
    found = outcome.evidence("problem", "group_1", "source_count", "landed_count")
    assert found == [("rows_missing", "Zürich", 2, 1)]


@pytest.mark.parametrize("name", REFUSED)
def test_names_the_cause(outcomes, name):
    assert outcomes[name].status == "error"
    assert REFUSED[name][2].lower() in outcomes[name].message.lower()
