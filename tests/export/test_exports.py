import csv
import io
from functools import partial

import openpyxl
import pandas as pd
import pytest

from engine.core.errors import InputError
from engine.core.progress import finish
from engine.export import workbook
from engine.export.results import Results
from engine.export.tables import Export
from tests.support import analyse

FORMULAS = [
    "=1+1",
    "+cmd|x",
    "-2+3",
    "@SUM(A1)",
    "\t=1",
    " =1",
    '=HYPERLINK("http://example.invalid")',
]
HARMLESS = [
    "-5",
    "-1,234.50",
    "-$40",
    "+1e-3",
    "-",
    "a=b",
    "Müller",
    "{=A1}",
    "http://example.invalid",
]


def export_of(table):
    analysis = analyse(table, label=None)
    results = Results(analysis, finish(analysis.score_claims()))
    return results.export(results.all_rows())


def sheets_of(export):
    return openpyxl.load_workbook(io.BytesIO(export.to_bytes("xlsx")))


def test_csv_defuses_formulas_and_nothing_else():
    content = Export(pd.DataFrame({"=name": FORMULAS + HARMLESS})).to_bytes("csv")
    cells = [row[0] for row in csv.reader(io.StringIO(content.decode("utf-8-sig")))]
    assert content.startswith(b"\xef\xbb\xbf")
    assert cells == ["'" + text for text in ["=name", *FORMULAS]] + HARMLESS


def test_xlsx_holds_text_as_text():
    texts = [*FORMULAS, *HARMLESS, "<r><t>markup</t></r>", "<r>&</r>", "2024-01-05T10:00:00+02:00"]
    cells = [row[0] for row in sheets_of(Export(pd.DataFrame({"=name": texts})))["Claims"]]
    assert [cell.value for cell in cells] == ["=name", *texts]
    assert all(cell.data_type == "s" and cell.hyperlink is None for cell in cells)


def test_xlsx_keeps_control_characters():
    content = Export(pd.DataFrame({"note": ["bell\x07 and escape\x1b"]})).to_bytes("xlsx")
    assert (
        pd.read_excel(io.BytesIO(content), engine="calamine")["note"][0]
        == "bell\x07 and escape\x1b"
    )


def test_codes_stay_as_written_and_numbers_stay_numbers(sample):
    table = sample.head(60).assign(policy="000388907", postcode="02116", big="1234567890123456789")
    table = table.assign(refund=-12.5, income="$91,449 ", risk_score="mine", Cluster="mine too")
    export = export_of(table)
    header, first = list(sheets_of(export)["Claims"].values)[:2]
    row = dict(zip(header, first, strict=True))
    names = ["policy", "postcode", "big", "refund", "income", "risk_score", "Cluster"]
    assert [row[name] for name in names] == table.loc[0, names].tolist()
    assert header[-5:] == ("cluster_2", "risk_score_2", "flagged", "reasons", "flagged_for")
    written = pd.read_csv(io.BytesIO(export.to_bytes("csv")), dtype=str)
    assert written.loc[0, names].tolist() == list(map(str, table.loc[0, names]))


def test_a_hostile_name_is_no_formula_in_reasons_or_summaries(sample):
    export = export_of(sample.head(200).rename(columns=lambda name: "=" + name))
    assert all(
        cell.data_type != "f" for sheet in sheets_of(export) for row in sheet for cell in row
    )
    rows = list(csv.reader(io.StringIO(export.to_bytes("csv").decode("utf-8-sig"))))
    assert any(row[-2].startswith("'=") for row in rows)
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_rows_beyond_a_sheet_go_on_in_the_next(monkeypatch):
    monkeypatch.setattr(workbook, "SHEET_ROWS", 4)
    book = sheets_of(Export(pd.DataFrame({"n": range(10)})))
    assert book.sheetnames == ["Claims", "Claims 2", "Claims 3"]
    assert [row[0] for sheet in book for row in list(sheet.values)[1:]] == list(range(10))


def test_a_cell_too_long_for_excel_is_refused_and_the_old_file_kept(tmp_path):
    (path := tmp_path / "out.xlsx").write_text("earlier work")
    with pytest.raises(InputError, match="more than Excel holds"):
        Export(pd.DataFrame({"note": ["x" * 40_000]})).save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier work"]


@pytest.mark.parametrize("file_format", ["csv", "xlsx", "parquet"])
def test_with_nothing_flagged_the_header_is_still_written(sample, file_format):
    analysis = analyse(sample)
    results = Results(analysis, finish(analysis.score_claims()))
    content = results.export(results.all_rows()[:0]).to_bytes(file_format)
    read = {
        "csv": pd.read_csv,
        "xlsx": partial(pd.read_excel, engine="openpyxl"),
        "parquet": pd.read_parquet,
    }[file_format]
    assert read(io.BytesIO(content)).shape == (0, sample.shape[1] + 5)


@pytest.mark.parametrize("every_claim", [True, False])
def test_writing_in_parts_changes_nothing(sample, monkeypatch, every_claim):
    monkeypatch.setattr("engine.export.results._CELLS_PER_PART", 10_000)
    analysis = analyse(sample)
    results = Results(analysis, finish(analysis.score_claims()))
    rows = results.all_rows() if every_claim else results.riskiest_first()
    results.write(rows, stream := io.BytesIO(), "csv")
    assert stream.getvalue() == results.export(rows).to_bytes("csv")
