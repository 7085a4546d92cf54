import pandas as pd

from engine.cases.history import history_of
from engine.claims.sample import sample_claims
from engine.storage.books import book_names, book_of
from engine.storage.decision_log import decisions_in, delete_book, newest_first
from tests.storage.support import mark_fraud
from tests.support import all_decisions, analyse


def test_unrelated_files_that_share_ids_and_a_label_share_no_decision(sample):
    shared = {"claim_id": range(1, 501), "fraud": [""] * 10 + ["Yes", "No"] * 245}
    motor, home = (
        analyse(sample[rows][names].assign(**shared))
        for rows, names in (
            (slice(500), ["driver_age", "deductible", "city"]),
            (slice(500, 1000), ["parts_amount", "witnesses", "towed"]),
        )
    )
    mark_fraud(motor, 3)
    assert history_of(motor, decisions_in(book_of(motor))).is_fraud[3] == 1
    assert decisions_in(book_of(home)) == []
    assert "shares no claims" in book_of(home).sentence
    # Even in one book, a row's number alone does not name a claim.
    assert history_of(home, all_decisions()).learned == []


def test_a_later_export_joins_the_book_whose_claims_it_shares(past, sample):
    mark_fraud(past)
    later = analyse(pd.concat([sample[1000:], sample_claims(1000, seed=8)])[::-1])
    assert book_of(later).name == book_of(past).name
    assert "shares claims" in book_of(later).sentence


def test_other_claims_in_the_same_columns_join_a_book_only_by_choice(past):
    mark_fraud(past)
    other = analyse(sample_claims(1000, seed=9))
    assert (book_of(other).n_decisions, book_of(other).name == book_of(past).name) == (0, False)
    assert book_of(other.changed(book=book_of(past).name)).n_decisions == 1
    assert book_of(past.changed(book="Apart")).n_decisions == 0


def test_a_book_is_read_in_parts_and_deleted_alone(past):
    for row in range(5):
        mark_fraud(past, row, str(row))
    mark_fraud(past.changed(book="Apart"), note="kept")
    book = book_of(past.changed(book=next(name for name in book_names() if name != "Apart")))
    assert [made.note for made in decisions_in(book, after=3)] == ["3", "4"]
    assert [made.note for made in newest_first(book, slice(1, 3))] == ["3", "2"]
    delete_book(book)
    assert [made.note for made in all_decisions()] == ["kept"]
