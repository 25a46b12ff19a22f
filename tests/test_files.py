"""Files as people save them."""

from dataclasses import replace
from datetime import datetime

import duckdb
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dbt_uplift.files import parquet_scan, prepare
from dbt_uplift.files.columns import Columns, UnreadableFile

COLUMNS = Columns(named=frozenset({"id", "arm"}), id="id", labels=frozenset({"arm"}))
CLEAN = "id,arm,town,spend\n007,0,Köln,1234.5\n8,1,Besançon,\n"
ROWS = [
    {"id": "007", "arm": "0", "town": "Köln", "spend": 1234.5},
    {"id": "8", "arm": "1", "town": "Besançon", "spend": None},
]


def read(folder, content, name="file.csv", encoding="utf-8", columns=COLUMNS):
    if content is not None:
        (folder / name).write_text(content, encoding=encoding, newline="")
    return pq.read_table(prepare(folder / name, columns, folder / "out.parquet")).to_pylist()


def column(folder, *values):
    lines = [f"{number};{value}" for number, value in enumerate(values)]
    return [row["x"] for row in read(folder, "\n".join(["id;x", *lines]))]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace("1234.5", "1.234,50 €"),
        CLEAN.replace("1234.5", '"$1,234.50"').replace(",\n", ",N/A\n"),
        CLEAN.replace(",", " , "),
        f"Spring campaign,,,\nExported 2026-01-31\n\n{CLEAN},,,\n\n",
        f"{CLEAN}Total,,,1234.5\nSource: the CRM\n",
        CLEAN.replace("\n", "\r\n   \n", 1).replace(",0,", ",0.0,"),
        f"sep=,\n{CLEAN}",
        CLEAN.replace("\n", ",\n"),
    ],
)
def test_a_saved_file_reads_as_the_clean_one(tmp_path, content, encoding):
    assert read(tmp_path, content, encoding=encoding) == ROWS


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1,5", "2"], [1.5, 2]),
        (["1 234,5", "(2)", "\u22123"], [1234.5, -2, -3]),
        (["12.5%", "1e-3"], [0.125, 0.001]),
        (["00123", "45678"], ["00123", "45678"]),
        (["su\u0308d", "nord"], ["süd", "nord"]),
        (["#DIV/0!", "2"], [None, 2]),
        (["NA", "DE"], ["NA", "DE"]),
        (["TRUE", "false"], [True, False]),
        (["31/01/2026", "01/02/2026"], [datetime(2026, 1, 31), datetime(2026, 2, 1)]),
        (["1/31/26", "2/1/26"], [datetime(2026, 1, 31), datetime(2026, 2, 1)]),
        (["2026-01-31 10:30:00"], [datetime(2026, 1, 31, 10, 30)]),
    ],
)
def test_values_get_the_type_that_was_meant(tmp_path, values, expected):
    assert column(tmp_path, *values) == expected


@pytest.mark.parametrize(("late", "expected"), [("1.6", 1.6), ("1,6", 1.6), ("ß", "ß")])
def test_a_late_surprise_is_not_rounded_away(tmp_path, late, expected):
    content = "id;x\n" + "1;2\n" * 300_000 + f"0012;{late}\n"
    assert read(tmp_path, content, encoding="cp1252")[-1] == {"id": "0012", "x": expected}


def test_long_ids_keep_every_digit(tmp_path):
    for given_id in (9223372036854775807, "9999999999999999999"):
        assert read(tmp_path, f"id,x\n{given_id},1\n")[0]["id"] == given_id


def test_an_ambiguous_column_follows_its_neighbours_or_goes_unread(tmp_path):
    assert read(tmp_path, "id;a;b\n1;1.234;0,5\n") == [{"id": 1, "a": 1234, "b": 0.5}]
    only_id = Columns(named=frozenset({"id"}), id="id", reads_all=False)
    assert read(tmp_path, "id;a\n1;1.234\n", columns=only_id) == [{"id": 1, "a": "1.234"}]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n\n", "is empty"),
        ("id;x\n1;1.234\n", 'ambiguous: "1.234" in the column "x"'),
        ("id,x\n1,01/02/2026\n", "day first"),
        ("id,x,y\n1,2,3\n4,5", "has 2 fields at line 3"),
        ('id,x\n1,"open\n', "never closed"),
        ("id,x,X\n1,2,3\n", '2 columns named "x"'),
    ],
)
def test_an_unreadable_file_says_why(tmp_path, content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(tmp_path, content)


def test_a_workbook_is_read_from_the_sheet_with_the_data(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes"])
    sheet = workbook.create_sheet("Data")
    for row in [["Spring"], [], list(ROWS[0]), ["007", 0, "Köln", 1234.5], [8, 1, "Besançon"]]:
        sheet.append(row)
    workbook.save(tmp_path / "file.xlsx")
    assert read(tmp_path, None, "file.xlsx") == ROWS

    workbook.copy_worksheet(sheet)
    workbook.save(tmp_path / "file.xlsx")
    with pytest.raises(UnreadableFile, match="several sheets"):
        read(tmp_path, None, "file.xlsx")


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=8),
    st.sampled_from([",.", ".,", " ,", "'."]),
)
def test_amounts_survive_any_locale(tmp_path_factory, cents, marks):
    written = [f"{value / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in cents]
    assert column(tmp_path_factory.mktemp("amounts"), *written) == [value / 100 for value in cents]


def scan(path, selected="*"):
    return duckdb.sql(f"select {selected} from {parquet_scan(path)}").to_arrow_table().to_pylist()


def save_parquet(path, **row):
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.Table.from_pylist([row]), path)


@pytest.mark.parametrize("name", ["a[1]", "a*", "a?", "it's", "city=x", "other=x", "c0=x"])
def test_a_path_names_one_file_or_folder_and_adds_nothing(tmp_path, name):
    for stem, city in [("a1", "wrong"), (name, "right")]:
        folder = tmp_path / stem
        save_parquet(folder / f"{stem}.parquet", city=city)
        (folder / f"{stem}.csv").write_text(f"city\n{city}\n")
    for path in [folder / f"{name}.csv", folder / f"{name}.parquet", folder]:
        prepared = prepare(path, COLUMNS, tmp_path / "out" / name / f"{name}.parquet")
        assert scan(prepared) == [{"city": "right"}]
    assert scan(folder / f"{name}.parquet", "file_row_number") == [{"file_row_number": 0}]


@pytest.mark.parametrize("above", ["plain", "a[1]", "other=x", "a=b=c"])
def test_partitions_inside_a_folder_are_columns(tmp_path, above):
    save_parquet(tmp_path / above / "data/week=3/part.parquet", city="Köln")
    assert scan(tmp_path / above / "data") == [{"city": "Köln", "week": 3}]


@pytest.mark.parametrize("above", ["City=x", "week=9"])
def test_a_folder_above_partitions_may_not_replace_a_column(tmp_path, above):
    save_parquet(tmp_path / above / "data/week=3/part.parquet", city="Köln")
    with pytest.raises(UnreadableFile, match="would replace its column"):
        prepare(tmp_path / above / "data", COLUMNS, tmp_path / "out.parquet")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["12", " 13", "", "NA"], ["12", "13", None, "NA"]),
        (["12.0", "", "-10.0"], ["12", None, "-10"]),
        (["1.0", "1.5"], ["1.0", "1.5"]),
        (["1.0"] * 110_000 + ["2"], ["1.0"] * 110_000 + ["2"]),
        (["1.234", "su\u0308d"], ["1.234", "süd"]),
        (["01/02/2026"], ["01/02/2026"]),
    ],
)
def test_a_column_known_as_text_stays_text(tmp_path, values, expected):
    content = "id;X\n" + "".join(f"1;{value}\n" for value in values)
    rows = read(tmp_path, content, columns=replace(COLUMNS, texts=frozenset({"x"})))
    assert [row["X"] for row in rows] == expected
