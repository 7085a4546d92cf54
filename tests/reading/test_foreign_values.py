"""Amounts, dates, codes and roles as other countries and other systems write them."""

import numpy as np
import pandas as pd
import pytest

from engine import read_claims
from engine.analysis.analysis import Analysis
from engine.claims.identity import Identities
from engine.claims.roles import propose_roles
from engine.core.errors import InputError
from engine.reading.conform import ColumnFormat, conform
from tests.support import cells


def read(**columns):
    table = pd.DataFrame(columns).assign(line=lambda table: np.arange(len(table)) % 7)
    return read_claims(table.to_csv(index=False, sep=";").encode(), header_line=1)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["709,-", "1.250,--", "12,50"], [709, 1250, 12.5]),
        (["Fr. 709.-", "Fr. 1'250.–", "Fr. 12.50"], [709, 1250, 12.5]),
        (["1,250.00 CR", "12.50 DR", "3.00Cr"], [-1250, 12.5, -3]),
        *(
            ([f"1 250,50 {unit}", f"-12,00 {unit}"], [1250.5, -12])
            for unit in ("Ft", "лв.", "руб", "TRY")
        ),
        *(([f"{unit} 1,250.50", f"{unit} 12.00"], [1250.5, 12]) for unit in ("RM", "KSh", "AED")),
        (["#DIV/0!", "#¡VALOR!", "#NV", "#BEZUG!", "####", "Err:502", "5"], [np.nan] * 6 + [5]),
    ],
)
def test_amounts(written, expected):
    column = (claims := read(betrag=written))["betrag"]
    np.testing.assert_allclose(column.values, expected)
    assert not len(column.unreadable)
    again = conform(
        cells(claims.written.to_csv(index=False, sep=";").encode(), header_line=1),
        [ColumnFormat.of(claims, "betrag")],
    )
    np.testing.assert_allclose(again["betrag"].values, expected)


@pytest.mark.parametrize(
    ("name", "spell"),
    [("amount", "{}k"), ("amount", "{}.50 Mio"), ("reference", "K4{}"), ("diagnosis", "V{}.61")],
)
def test_a_multiple_or_a_code_is_no_currency(name, spell):
    assert read(**{name: [spell.format(n) for n in range(10, 60)]})[name].kind != "number"


def test_an_absurd_amount_is_reported_and_summed_nowhere():
    column = read(amount=["1e308", "1e308", *map(str, np.arange(50) * 1.5)])["amount"]
    assert (column.unreadable.tolist(), column.bounds) == ([0, 1], (0, 73.5))


DAYS = pd.date_range("2023-11-17", periods=40, freq="9D")
ITALIAN = "gen feb mar apr mag giu lug ago set ott nov dic".split()
POLISH = (
    "stycznia lutego marca kwietnia maja czerwca lipca sierpnia września października listopada "
    "grudnia"
).split()
SPELLINGS = {
    "Hungarian": DAYS.strftime("%Y. %m. %d."),
    "Korean": [f"{day.year}. {day.month}. {day.day}." for day in DAYS],
    "Japanese": [f"{day.year}年{day.month}月{day.day}日" for day in DAYS],
    "Bulgarian": DAYS.strftime("%d.%m.%Y г."),
    "Italian": [f"{day.day} {ITALIAN[day.month - 1]} {day.year}" for day in DAYS],
    "Polish": [f"{day.day} {POLISH[day.month - 1]} {day.year} r." for day in DAYS],
    "with a century digit": DAYS.strftime("1%y%m%d"),
    "by day of the year": DAYS.strftime("%Y%j"),
    "day first, packed": [int(text) for text in DAYS.strftime("%d%m%Y")],
    "SAS days": (DAYS - pd.Timestamp("1960")).days,
    "SAS seconds": (DAYS - pd.Timestamp("1960")).days * 86_400,
    "Unix seconds": (DAYS - pd.Timestamp("1970")).days * 86_400,
    "Excel days": (DAYS - pd.Timestamp("1899-12-30")).days,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_dates(spelling):
    claims = read(loss_date=SPELLINGS[spelling])
    assert claims.table["loss_date"].tolist() == DAYS.tolist()
    lone = cells(f"loss_date;line\n{SPELLINGS[spelling][0]};1\n".encode(), header_line=1)
    assert conform(lone, [ColumnFormat.of(claims, "loss_date")])["loss_date"].values[0] == DAYS[0]


def test_a_birth_in_a_new_file_is_counted_as_the_earlier_files_were():
    claims = read(birth_date=[-3000, 500, 12_000, 16_000])
    assert claims["birth_date"].bounds == ("1951-10-15", "2003-10-22")
    lone = conform(cells(b"birth_date,n\n16000,1\n"), [ColumnFormat.of(claims, "birth_date")])
    assert lone["birth_date"].bounds[0] == "2003-10-22"
    assert read(birth_date=[14_700, 20_000, 23_000])["birth_date"].bounds[0] == "1940-03-30"


def test_ids_that_a_spreadsheet_rounded_match_nothing():
    analysis = Analysis.start(
        read(claim_no=["4,10231E+11"] * 9 + [f"{n}" for n in range(500, 530)])
    )
    assert any("9 damaged ids" in finding.title for finding in analysis.facts.findings)
    assert "claim_no" not in analysis.features
    assert not len(analysis.facts.groups.repeated_ids)
    assert Identities.of(analysis.claims, "claim_no", None).ids.index.tolist() == list(range(9, 39))


def test_na_is_missing_among_codes_but_a_country_among_words():
    claims = read(
        diagnosis=["V58", "NA", "E11"] * 9, country=["ZA", "NA", "BW"] * 9, blank=["NA", "", ""] * 9
    )
    assert (claims["diagnosis"].missing, claims["country"].missing) == (9, 0)
    assert Analysis.start(claims).facts.exclusions["blank"].reason == "It is empty."


def test_roles_go_by_values_too():
    counts = np.random.default_rng(0).geometric(0.25, 200) - 1
    zips = "10001 10025 02116 60601 77002 33139 90028 98109 80211 30318 19104 48203 55408".split()
    claims = read(
        total_losses=counts,
        claim_number=counts,
        x1=[f"${n},250.00" for n in range(1, 201)],
        x2=np.resize(zips, 200),
        x3=np.resize(["NY", "TX", "OH", "CA", "WA"], 200),
        x4=np.resize(np.arange(17_001, 99_000, 3_000), 200),
    )
    roles = propose_roles(claims)
    assert (roles.claim_id, roles.amount, roles.zip, roles.state) == (None, "x1", "x2", "x3")
    assert claims["claim_number"].kind == "number"


def test_of_two_different_columns_with_the_models_name_neither_is_picked():
    needed = [ColumnFormat.of(read(amount=[1.5, 2.5]), "amount")]
    with pytest.raises(InputError, match='2 different columns named "amount"'):
        conform(cells(b"amount,Amount\n1,2\n3,4\n"), needed)
    assert conform(cells(b"amount,amount\n1,1\n3,3\n"), needed)["amount"].bounds == (1, 3)
