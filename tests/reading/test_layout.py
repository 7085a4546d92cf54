import pytest

from engine import read_claims
from engine.claims.checks import check_reading

HEADER = "claim,kind,amount,days\n"
BODY = "A1,theft,100,3\nA2,fire,250,1\nA3,theft,75,8\nA4,hail,30,2\n"


def read(text, **options):
    return read_claims(text.encode(), **options)


def set_aside(claims):
    return {reason: lines.tolist() for reason, lines in claims.set_aside.items()}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Claims report, March\n\n" + HEADER + BODY, {"blank": [2], "above the table": [1]}),
        ("Report,,,\nExported,2024-01-05,,\n" + HEADER + BODY, {"above the table": [1, 2]}),
        ("Who,Who,Figures,Figures\n" + HEADER + BODY, {"above the table": [1]}),
        (HEADER + ",,USD,days\n" + BODY, {"above the table": [2]}),
        (HEADER + ",,USD,\n" + BODY, {"above the table": [2]}),
        (
            "Claims report,Acme,Q1 2024,final\n\n" + HEADER + BODY,
            {"blank": [2], "above the table": [1]},
        ),
        ("Report:,Claims,Run by:,J Smith\n" + HEADER + BODY, {"above the table": [1]}),
        (HEADER + "(id),(text),(USD),(days)\n" + BODY, {"above the table": [2]}),
        (HEADER + BODY + "Totals for 2024,,455,4\n", {"a total or note below the table": [6]}),
        (
            HEADER + BODY.replace("A3", "Subtotal North,,350,\nSouth,,,\nA3"),
            {"a subtotal or note between the claims": [4, 5]},
        ),
        ("sep=;\n" + (HEADER + BODY).replace(",", ";"), {"above the table": [1]}),
        (HEADER + BODY.replace("A3", "\n  \n,,,\nA3") + ",,,\n", {"blank": [4, 5, 6, 9]}),
        ((HEADER + BODY).replace("\n", ",,\n"), {}),
        (HEADER + BODY.replace("\n", ",\n"), {}),
        (HEADER + BODY + "Total,,455,14\n", {"a total or note below the table": [6]}),
        (HEADER + BODY + ",Summe:,455,\n(4 rows)\n", {"a total or note below the table": [6, 7]}),
        (HEADER + BODY + ",,455,14\n", {"a total or note below the table": [6]}),
        (HEADER + BODY.replace("A3", HEADER + "A3"), {"a repeat of the header": [4]}),
        (
            HEADER + BODY.replace("A3", "February\nA3"),
            {"a subtotal or note between the claims": [4]},
        ),
        (HEADER + BODY + "A5,fire,1,200,4\n", {"more cells than there are columns": [6]}),
        (" claim , kind,amount ,days\n" + BODY, {}),
    ],
)
def test_rows_around_the_table_are_reported_by_line(text, expected):
    claims = read(text)
    assert claims.written.to_csv(index=False, lineterminator="\n") == HEADER + BODY
    assert set_aside(claims) == expected
    assert 1 + len(claims) + claims.n_set_aside == text.count("\n")


@pytest.mark.parametrize("last", ["A5,Total Loss,455,14", "A5,,455,7", "A5,total,20,1"])
def test_a_last_claim_is_not_taken_for_a_total(last):
    assert len(read(HEADER + "A0,total,0,0\n" + BODY + last)) == 6


def test_without_a_header_columns_are_numbered():
    claims = read(BODY)
    assert (list(claims.columns), len(claims)) == ([f"column_{n}" for n in (1, 2, 3, 4)], 4)
    assert next(iter(read(BODY, header_line=2).columns)) == "A2"
    assert len(read(HEADER + BODY, header_line=0)) == 5


@pytest.mark.parametrize("header", ["region,2021,2022,2023", "0,1,2,3", ",a,b,c"])
def test_headers_that_look_like_data(header):
    claims = read(header + "\nx,5,9,1\ny,3,7,2\nz,8,8,4\n")
    assert (len(claims), list(claims.columns)[1:]) == (3, header.split(",")[1:])


def test_duplicate_and_blank_headers_get_names_of_their_own():
    claims = read("amount,,Amount,amount_2,amount\n1,2,3,4,5\n6,7,8,9,0\n")
    assert claims.table.iloc[0].to_dict() == {
        "amount": 1,
        "column_2": 2,
        "Amount_3": 3,
        "amount_2": 4,
        "amount_4": 5,
    }


def test_quoted_newlines_stay_in_their_cell_and_count_as_lines():
    claims = read('claim,note,amount\nA1,"two\r\nlines, ""quoted""",5\n\nA2,6" hail,7\n')
    assert claims.written["note"].tolist() == ['two\r\nlines, "quoted"', '6" hail']
    assert (claims.lines.tolist(), set_aside(claims)) == ([2, 5], {"blank": [4]})


def test_a_nul_after_a_value_is_padding():
    assert read(HEADER + BODY + "A5,theft\0,1,1\n").table["kind"].value_counts()["theft"] == 3


def test_a_short_row_is_padded_and_reported():
    claims = read(HEADER + BODY + "A5,fire,9\nA6,hail,1,1\n")
    assert (claims["days"].missing, claims.uneven_lines.tolist()) == (1, [6])


@pytest.mark.parametrize(
    ("text", "first_row"),
    [
        ("Claim amount\n71610\n5070\n", {"Claim amount": "71610"}),
        ("loss date\n2024-01-01 10:00\n2024-01-02 11:00\n", {"loss date": "2024-01-01 10:00"}),
        ("importe\n7,11\n8,5\n", {"importe": "7,11"}),
        (
            "id,fraud\n" + "".join(f"C{n},Fraud\nD{n},Genuine\n" for n in range(9)),
            {"id": "C0", "fraud": "Fraud"},
        ),
        ("region,2023,2024\nx,1,5\ny,7,2\n", {"region": "x", "2023": "1", "2024": "5"}),
        (
            HEADER + "A0,hail,TBD,TBD\n" + BODY,
            {"claim": "A0", "kind": "hail", "amount": "TBD", "days": "TBD"},
        ),
        (
            'a,b\n"say \\"hi\\", now",C:\\docs\n"x \\"y\\", z",2\n',
            {"a": 'say "hi", now', "b": "C:\\docs"},
        ),
    ],
)
def test_narrow_and_odd_tables(text, first_row):
    assert read(text).written.iloc[0].to_dict() == first_row


def test_rows_between_two_stray_quotes_are_reported():
    claims = read(HEADER + 'A0,"17 wheel,5,1\nB0,fire,6,2\nC0,rim 17",7,3\n' + BODY)
    [finding] = check_reading(claims)
    assert (finding.title, "line 2" in finding.detail) == ("Whole rows inside a cell", True)


def test_an_escaped_quote_far_down_the_file_is_read():
    rows = "".join(f"{n},plain,No\n" for n in range(500))
    content = f'n,note,fraud\n{rows}500,"He said \\"stop\\", then left",Yes\n'
    last = read_claims(content.encode()).written.iloc[-1].tolist()
    assert last == ["500", 'He said "stop", then left', "Yes"]
