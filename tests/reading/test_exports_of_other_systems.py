"""Files as claims systems, statistics packages and portals write them."""

import bz2
import datetime
import io
import json
import lzma
import re
import zipfile
from compression import zstd
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest
import xlsxwriter
import xlwt

from engine import read_claims
from engine.claims.checks import check_reading
from engine.core.errors import InputError
from tests.support import as_csv

TABLE = pd.DataFrame(
    {
        "policy": [f"{number:06}" for number in range(7, 37)],
        "loss_date": pd.date_range("2024-01-13", periods=30, freq="5D").astype("M8[s]"),
        "amount": np.arange(30) * 101.25 + 0.5,
        "peril": ["water damage", "fire", "", "theft of a car", "glass"] * 6,
    }
)


def assert_is_the_table(content):
    claims = read_claims(content)
    assert claims.written["policy"].tolist() == TABLE["policy"].tolist()
    assert claims.table["peril"].astype("str").fillna("").tolist() == TABLE["peril"].tolist()
    pd.testing.assert_frame_equal(
        claims.table[["loss_date", "amount"]], TABLE[["loss_date", "amount"]]
    )
    return claims


def aligned(rule):
    rows = [list(TABLE), *TABLE.astype("str").to_numpy().tolist()]
    lines = [f"{a:<9}{b:<12}{c:>9}   {d}" for a, b, c, d in rows]
    ruling = ["-------- ----------- ----------- --------------"] if rule else []
    return "\n".join(
        ["Claims by policy", "", lines[0], *ruling, *lines[1:], "", "(30 rows affected)"]
    )


TEXTS = {
    **{
        f"JSON, {orient}": TABLE.to_json(orient=orient, date_format="iso")
        for orient in ("records", "split", "columns", "index", "table")
    },
    "JSON Lines, in milliseconds": TABLE.assign(
        loss_date=TABLE["loss_date"].astype("int64") * 1000
    ).to_json(orient="records", lines=True),
    "wrapped JSON": json.dumps(
        {"total": 30, "result": {"claims": TABLE.astype("str").to_dict("records")}}
    ),
    "fenced JSON": f"```json\n// Claims\n{TABLE.astype('str').to_json(orient='records')}\n```",
    "HTML": "<html><table><tr><td>Menu</table>" + TABLE.to_html(index=False),
    "a ruled report": aligned(rule=True),
    "a report with no rule": aligned(rule=False),
    "an odd separator": "sep=§\n" + TABLE.to_csv(index=False).replace(",", "§"),
}


@pytest.mark.parametrize("form", TEXTS)
def test_text_of_any_shape(form):
    assert_is_the_table(TEXTS[form].encode())


@pytest.mark.parametrize("compression", [bz2, lzma, zstd])
def test_any_compression(compression):
    assert_is_the_table(compression.compress(as_csv(TABLE)))


@pytest.mark.parametrize("method", [zipfile.ZIP_LZMA, zipfile.ZIP_ZSTANDARD, zipfile.ZIP_BZIP2])
def test_a_damaged_zip_gets_a_sentence(method):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        archive.writestr("claims.csv", as_csv(TABLE))
    content = stream.getvalue()
    with pytest.raises(InputError, match="damaged"):
        read_claims(content[:50] + b"\xff" * 60 + content[110:])


@pytest.mark.parametrize("form", ["dta", "sav", "xport"])
def test_statistics_packages_keep_their_dates_and_labels(tmp_path, form):
    table = TABLE.assign(loss_date=TABLE["loss_date"].dt.date, fraud=[1.0, 2, np.nan] * 10)
    labels = {} if form == "xport" else {"variable_value_labels": {"fraud": {1: "No", 2: "Yes"}}}
    getattr(pyreadstat, f"write_{form}")(table, path := tmp_path / "claims", **labels)
    expected = ["No", "Yes", ""] if labels else ["1", "2", ""]
    assert assert_is_the_table(path.read_bytes()).written["fraud"].tolist() == expected * 10


def test_nested_json_keeps_every_digit_and_field():
    claims = read_claims(b'{"id": 9007199254740993, "car": {"age": 3}}\n\n{"id": 2, "tags": ["a"]}')
    assert claims.lines.tolist() == [1, 3]
    assert claims.written.to_dict("list") == {
        "id": ["9007199254740993", "2"],
        "car.age": ["3", ""],
        "tags": ["", '["a"]'],
    }


@pytest.mark.parametrize(
    ("encoding", "perils"),
    [
        ("cp1251", ["Пожар на кухне", "Кража автомобиля", "Затопление квартиры"]),
        ("cp932", ["台所の火災", "自動車の盗難", "水漏れによる損害"]),
        ("gbk", ["厨房火灾", "车辆被盗", "管道漏水造成损失"]),
        ("cp949", ["주방 화재", "차량 도난", "누수로 인한 피해"]),
        ("cp1250", ["Pożar w kuchni", "Kradzież samochodu", "Zalanie łazienki"]),
        ("cp1253", ["Πυρκαγιά στην κουζίνα", "Κλοπή αυτοκινήτου", "Πλημμύρα"]),
        ("cp1254", ["Mutfakta yangın", "Araç hırsızlığı", "Su baskını"]),
        ("cp1252", ["Dégât des eaux", "Überschwemmung", "Daño por granizo"]),
    ],
)
def test_legacy_encodings(encoding, perils):
    content = TABLE.assign(peril=perils * 10).to_csv(index=False).encode(encoding)
    claims = read_claims(content)
    assert claims.written["peril"].tolist() == perils * 10
    assert any("is a guess" in finding.detail for finding in check_reading(claims))
    assert not list(check_reading(read_claims(content, encoding=encoding)))


def test_a_named_encoding_is_obeyed_or_refused():
    content = "town,n\nŁódź,1\n".encode("cp852")
    assert read_claims(content, encoding="cp852").written["town"][0] == "Łódź"
    for encoding, message in (
        ("utf-8", "Line 2"),
        ("klingon", "not an encoding"),
        ("zlib", "not an"),
    ):
        with pytest.raises(InputError, match=message):
            read_claims(content, encoding=encoding)


def parquet(table, **options):
    pyarrow.parquet.write_table(pa.table(table), stream := io.BytesIO(), **options)
    return stream.getvalue()


def test_parquet_keeps_its_types_meaning():
    columns = {
        "policy_number": [20240000694.0, None, float("nan")],
        "line": [1, 2, 3],
        "zip": [Decimal("10025.00"), Decimal("60601.00"), None],
        "closed_date": [
            datetime.datetime(9999, 12, 31, 23, 59),
            datetime.datetime(2024, 5, 1),
            None,
        ],
    }
    claims = read_claims(parquet(columns, use_deprecated_int96_timestamps=True, store_schema=False))
    assert claims.written["policy_number"].tolist() == ["20240000694", "", ""]
    assert claims.written["zip"].tolist() == ["10025", "60601", ""]
    closed = claims["closed_date"]
    assert (closed.bounds, len(closed.unreadable)) == (("2024-05-01",) * 2, 0)


def workbook(fill):
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        fill(book.add_worksheet(), lambda code: book.add_format({"num_format": code}))
    return stream.getvalue()


def rewritten(content, change):
    source = zipfile.ZipFile(io.BytesIO(content))
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            archive.writestr(name, change(source.read(name)))
    return stream.getvalue()


def masked_and_wild(sheet, style):
    sheet.write_row(0, 0, ["zip", "loss_date", "hours"])
    sheet.write_column(1, 0, [21391234, 100013978, 5011234], style(r"00000\-0000"))
    sheet.write_column(1, 1, [45322, -1e12, 45323], style("yyyy-mm-dd"))
    sheet.write_column(1, 2, [12345678901, 12345678902, 12345678903], style("[h]:mm"))


@pytest.mark.parametrize(
    "change",
    [
        lambda part: part,
        lambda part: re.sub(rb"<fill>.*?</fill>", b"<fill/>", part),
        lambda part: part.replace(
            b"schemas.openxmlformats.org/spreadsheetml/2006/main",
            b"purl.oclc.org/ooxml/spreadsheetml/main",
        ).replace(
            b"schemas.openxmlformats.org/officeDocument/2006/relationships",
            b"purl.oclc.org/ooxml/officeDocument/relationships",
        ),
    ],
    ids=["plain", "empty fill", "strict"],
)
def test_odd_workbooks_keep_their_zeros_and_survive_wild_dates(change, capfd):
    claims = read_claims(rewritten(workbook(masked_and_wild), change))
    assert claims.written.to_dict("list") == {
        "zip": ["02139-1234", "10001-3978", "00501-1234"],
        "loss_date": ["2024-01-31", "-1000000000000", "2024-02-01"],
        "hours": ["12345678901", "12345678902", "12345678903"],
    }
    assert not capfd.readouterr().err


def old_workbook(cells):
    sheet = (book := xlwt.Workbook()).add_sheet("Claims")
    for row, (value, code) in enumerate([("zip", "General"), *cells]):
        sheet.write(
            row, 0, value, xlwt.easyxf(num_format_str=code) if code else xlwt.Style.default_style
        )
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_old_workbooks_keep_their_zeros_and_name_a_wild_cell():
    padded = old_workbook([(2116, "00000"), (10025, "00000")])
    assert read_claims(padded).written["zip"].tolist() == ["02116", "10025"]
    with pytest.raises(InputError, match="Row 2 has a date or a time"):
        read_claims(old_workbook([(12345678901, "[h]:mm")]))


def test_merged_cells_and_two_header_rows_read_alike_in_every_format():
    def fill(sheet, style):
        sheet.merge_range(0, 0, 1, 0, "Region", style("General"))
        for first, name in ((1, "Paid"), (3, "Reserve")):
            sheet.merge_range(0, first, 0, first + 1, name, style("General"))
            sheet.write_row(1, first, ["Loss", "Expense"])
        sheet.merge_range(2, 0, 7, 0, "North", style("General"))
        for row in range(2, 8):
            sheet.write_row(row, 1, [row, 2.5, 3, 4])

    page = (
        "<table><tr><th rowspan=2>Region<th colspan=2>Paid<th colspan=2>Reserve"
        "<tr><th>Loss<th>Expense<th>Loss<th>Expense<tr><td rowspan=6>North"
    ) + "<tr>".join(f"<td>{row}<td>2.5<td>3<td>4" for row in range(2, 8))
    text = "Region,Paid,,Reserve,\n,Loss,Expense,Loss,Expense\n" + "".join(
        f"North,{row},2.5,3,4\n" for row in range(2, 8)
    )
    for content in (workbook(fill), page.encode(), text.encode()):
        claims = read_claims(content)
        assert list(claims.columns) == [
            "Region",
            "Paid Loss",
            "Paid Expense",
            "Reserve Loss",
            "Reserve Expense",
        ]
        assert (claims.written["Region"].tolist(), claims.set_aside) == (["North"] * 6, {})


def stray_cell():
    sheet = (book := openpyxl.Workbook()).active
    sheet["A1"], sheet["A2"] = "amount", 5
    sheet.cell(200_000, 451, "x")
    book.save(stream := io.BytesIO())
    return stream.getvalue()


LONG = "x" * 32_000
EXPANDING = {
    "Parquet": lambda: parquet(
        {"note": pa.DictionaryArray.from_arrays(np.zeros(20_000, np.int32), [LONG * 15])},
        store_schema=False,
    ),
    "XLSX": lambda: workbook(lambda sheet, _: sheet.write_column(0, 0, [LONG] * 20_000)),
    "XLS": lambda: old_workbook([(LONG, None)] * 20_000),
    "HTML": lambda: f"<table><tr><td rowspan=99999>{LONG}".encode() + b"<tr><td>1" * 20_000,
    "a stray cell": stray_cell,
}


@pytest.mark.parametrize("form", EXPANDING)
def test_a_small_file_that_would_fill_the_memory_is_refused(form, monkeypatch):
    content = EXPANDING[form]()
    # Calamine is where a workbook would expand, so it must not be reached.
    monkeypatch.setattr("engine.reading.workbook.CalamineWorkbook", None)
    with pytest.raises(InputError, match=r"unpacks to over|stray cell"):
        read_claims(content)
