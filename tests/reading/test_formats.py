"""One table in every container, encoding and dialect."""

import csv
import datetime
import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter
import xlwt

from engine import read_claims
from engine.core.errors import InputError
from engine.reading import options, reader

ROWS = [
    ["policy", "name", "day", "amount"],
    ["000388907", "José", datetime.date(2024, 1, 31), 1234.5],
    ["000388908", "Müller", datetime.date(2024, 2, 1), -20.125],
    ["000388909", "Œuvre €", datetime.date(2023, 12, 24), 3.0],
]


def as_text(delimiter=",", rows=ROWS):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(rows)
    return stream.getvalue()


def zipped(**members):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def xlsx(corner=(0, 0), **sheets):
    with xlsxwriter.Workbook(stream := io.BytesIO(), {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for line, row in enumerate(rows):
                sheet.write_row(corner[0] + line, corner[1], row)
    return stream.getvalue()


def xls():
    sheet = (book := xlwt.Workbook()).add_sheet("Claims")
    for line, row in enumerate(ROWS):
        for column, cell in enumerate(row):
            sheet.write(
                line,
                column,
                cell,
                xlwt.easyxf(num_format_str="d-mmm-yy" if column == 2 else "General"),
            )
    book.save(stream := io.BytesIO())
    return stream.getvalue()


FILES = {
    **{f"delimiter {d!r}": as_text(d).encode() for d in ",;\t| "},
    **{e: as_text().encode(e) for e in ("utf-8-sig", "utf-16", "cp1252")},
    "runs of spaces": ("  " + as_text(" ").replace(" ", "   ").replace("   €", " €")).encode(),
    "a space after each comma": as_text().replace(",", ", ").encode(),
    "old Mac line ends": as_text().replace("\r\n", "\r").encode(),
    "gzip": gzip.compress(as_text().encode()),
    "zip": zipped(**{"claims.csv": as_text(), "__MACOSX/._claims.csv": "x"}),
    "xlsx": xlsx(Claims=ROWS),
    "xlsx from cell C4": xlsx((3, 2), Claims=ROWS),
    "xlsx after a cover sheet": xlsx(Cover=[["Report"]], Claims=ROWS),
    "zipped xlsx": zipped(**{"claims.xlsx": xlsx(Claims=ROWS)}),
    "xls": xls(),
    "parquet": pd.DataFrame(ROWS[1:], columns=ROWS[0], index=[5, 3, 9]).to_parquet(),
}


@pytest.mark.parametrize("form", FILES)
def test_every_form_gives_the_same_table_under_any_name(form, tmp_path):
    (path := tmp_path / ("claims.csv" if "xls" in form else "claims.xls")).write_bytes(FILES[form])
    table = read_claims(path).table
    table["day"] = table["day"].dt.date
    assert [list(table.columns), *table.to_numpy().tolist()] == ROWS


def test_a_sheet_can_be_chosen_and_lines_are_the_sheets_rows():
    content = xlsx((3, 2), Large=ROWS, Small=ROWS[:2])
    assert read_claims(content).sheets == ["Large", "Small"]
    assert read_claims(content, sheet="Small").lines.tolist() == [5]
    with pytest.raises(InputError, match="choose from Large, Small"):
        read_claims(content, sheet="Other")


def test_parquet_keeps_long_ids_zones_and_lists():
    table = pd.DataFrame(
        {"claim_id": [2**62 + 1, 2**62 + 2], "tags": [[1], None], "x": [1.234, np.nan]}
    )
    table["at"] = pd.to_datetime(["2024-03-01 23:30", "2024-03-02 00:00"]).tz_localize("Asia/Tokyo")
    claims = read_claims(table.to_parquet())
    assert claims.table["claim_id"].tolist() == [str(2**62 + 1), str(2**62 + 2)]
    assert claims["at"].bounds == ("2024-03-01T23:30:00", "2024-03-02")
    assert (claims["x"].bounds, claims["x"].missing) == ((1.234, 1.234), 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b",,\n,,\n", "no rows"),
        (b"a,b\n", "header but no claims"),
        (np.random.default_rng(0).bytes(3000), "not a table"),
        (b"<html><p>Sign in", "no table"),
        (b'{"a": 1}\n{"a": ', "cut short on line 2"),
        (b'[{"a":' + b"[" * 10**6, "JSON"),
        (b"$FL2" + bytes(200), "damaged"),
        ("a,b\nZürich,1\nGenève,2\n".encode() + b"x\xa0,3\n", "Line 4"),
        (FILES["gzip"][:-12], "cut short"),
        (FILES["xlsx"][:900], "damaged"),
        (FILES["xls"][:900], "damaged"),
        (FILES["parquet"][:-20], "damaged"),
        (zipped(a="a,b", b="c,d"), "2 files"),
        (gzip.compress(FILES["gzip"]), "inside an archive"),
        (b'a,b\n1,x\n2,"open\n3,y\n4,z\n', "quote on line 3"),
        (b'a,b\n1,"open\n2,"x"\n3,y\n', "quote on line 2"),
        (b"a,b\n1,5,2,5\n3,5,4,5\n", "more cells than the header"),
        (b"x," * 2000 + b"x\n" + b"1," * 2000 + b"1\n", "2,001 columns"),
        (b"a,b\n1,2\n3," + b"x" * 1_000_001 + b"\n", "cell on line 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_cannot_be_read_says_why(content, message):
    with pytest.raises(InputError, match=message):
        read_claims(content)


@pytest.mark.parametrize("form", ["gzip", "zip", "xlsx"])
def test_the_unpacked_size_is_bounded(monkeypatch, form):
    monkeypatch.setattr(options, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        read_claims(FILES[form])


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as stream:
        stream.truncate(reader.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match="over 1 GB"):
        read_claims(path)


def test_zeros_that_excel_shows_by_format_and_its_errors_are_kept():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 1, ["amount", "zip"])
        sheet.write_number(1, 1, 5)
        sheet.write_formula(2, 1, "=1/0", None, "#DIV/0!")
        sheet.write_column(1, 2, [2116, 10025], book.add_format({"num_format": "00000"}))
    assert read_claims(stream.getvalue()).written.to_dict("list") == {
        "amount": ["5", "#DIV/0!"],
        "zip": ["02116", "10025"],
    }


def test_a_stray_cell_in_a_sheets_far_corner_is_refused_at_once():
    with xlsxwriter.Workbook(stream := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "amount")
        sheet.write("XFD1048576", "x")
    with pytest.raises(InputError, match="stray cell"):
        read_claims(stream.getvalue())
