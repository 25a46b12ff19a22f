"""Files as people save them."""

import os
import subprocess
import sys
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


@pytest.mark.parametrize(
    "footer",
    [
        "",
        "Source: the CRM",
        "\nSource: the CRM,,\n,,\n",
        "Exported 2026-01-31\r\nGenerated by SAP,,\r\n(3 rows)\r\n",
        '"Note: amounts are net,\nin euros",,\n',
        "Total,,9\n\nSource: the CRM\n",
    ],
)
@pytest.mark.parametrize("last", ["AB 1", "Client 17", "Rio de Janeiro"])
def test_only_the_footer_is_skipped(tmp_path, last, footer):
    rows = read(tmp_path, f"id,arm,x\n1,0,4\n2,1,5\n{last},,\n{footer}")
    assert [row["id"] for row in rows] == ["1", "2", last]


@pytest.mark.parametrize(
    "content",
    [
        "id,x\nAB 1,\nSource: the CRM,\nTotal,\nsum,2\nC3,4",
        "id\nAB 1\nC2\nAB 3",
        "id\nAB 1\r\nC2\nAB 3",
        "id\nurn: 1\nurn: 2",
        "id,x\nurn: 1,5\nurn: 2,",
        "id,arm,x\nA1,0,1\nA2,1,2\nTOTAL,1,3",
        "id,x\nKim,1\nLee,2\nSum,7",
    ],
)
def test_no_row_of_data_is_dropped(tmp_path, content):
    ids = [line.split(",")[0] for line in content.splitlines()[1:]]
    assert [row["id"] for row in read(tmp_path, content)] == ids


def test_a_short_line_with_a_space_is_refused_not_dropped(tmp_path):
    with pytest.raises(UnreadableFile, match="at line 3"):
        read(tmp_path, "id,x\n1,2\nAB 1\n3,4\n")


def test_a_footer_is_found_under_a_large_table(tmp_path):
    content = "id,x\n" + '1,"a\nb"\n' * 150_000 + "Total,\nSource: the CRM\n"
    assert read(tmp_path, content) == [{"id": 1, "x": "a\nb"}] * 150_000


@pytest.mark.parametrize("zone", ["UTC", "America/New_York"])
def test_an_offset_gives_the_instant_in_any_time_zone(tmp_path, zone):
    times = ["T10:00:00+02:00", "T08:00Z", " 02:30:00-0530", " 10:00:00 +0200", " 08:00:00"]
    (tmp_path / "file.csv").write_text("x\n" + "".join(f"2026-01-31{time}\n" for time in times))
    script = (
        "from pathlib import Path; from dbt_uplift.files import Columns, prepare;"
        "prepare(Path('file.csv'), Columns(), Path('out.parquet'))"
    )
    environment = os.environ | {"TZ": zone}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=environment, check=True)
    assert scan(tmp_path / "out.parquet") == [{"x": datetime(2026, 1, 31, 8)}] * len(times)


def test_an_afternoon_is_not_read_as_a_morning(tmp_path):
    assert column(tmp_path, "2026-01-31 02:00:00 PM") == [datetime(2026, 1, 31, 14)]


@pytest.mark.parametrize("plain_rows", [0, 5000])
@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1250", "Łódź Kraków Gdańsk Wrocław Lublin"),
        ("cp1250", "Plzeň Brno Třebíč Děčín Přerov"),
        ("cp1251", "Москва Казань Самара Пермь"),
        ("shift_jis", "東京 大阪 横浜 札幌 さいたま"),
        ("gbk", "北京 上海 广州 深圳 成都"),
        ("cp1252", "Köln München Gießen Berlin"),
        ("cp1252", "Besançon Orléans Nîmes Sète Paris"),
        ("cp1254", "İzmir Eskişehir Muğla Diyarbakır"),  # noqa: RUF001
        ("cp949", "서울 부산 인천 대구"),
        ("utf-16-le", "上海 Gießen Łódź"),
    ],
)
def test_towns_keep_their_letters(tmp_path, encoding, towns, plain_rows):
    towns = ["none"] * plain_rows + towns.split()
    lines = [f"{id},{id % 2},{town},{id * 37.25}\n" for id, town in enumerate(towns)]
    rows = read(tmp_path, "id,arm,town,spend\n" + "".join(lines), encoding=encoding)
    assert [row["town"] for row in rows] == towns


@pytest.mark.parametrize(
    ("encoding", "label"), [("gbk", "北京"), ("shift_jis", "東京"), ("cp1252", "£5 off")]
)
def test_one_label_on_every_row_keeps_its_letters(tmp_path, encoding, label):
    content = "id,arm\n" + "".join(f"{id},{label}\n" for id in range(200))
    assert {row["arm"] for row in read(tmp_path, content, encoding=encoding)} == {label}


def test_pounds_are_amounts_in_a_windows_file(tmp_path):
    content = "id,spend\n" + "".join(f"{id},£{id}.50\n" for id in range(50))
    rows = read(tmp_path, content, encoding="cp1252")
    assert [row["spend"] for row in rows] == [id + 0.5 for id in range(50)]
