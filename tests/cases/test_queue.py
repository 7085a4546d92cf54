from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import read_claims
from engine.cases.decisions import Status, decide, find_histories
from engine.cases.fitting import fit_model
from engine.cases.history import history_of
from engine.cases.precedents import precedent_table
from engine.cases.queue import Queue, score_file
from engine.claims.facts import ClaimFacts
from engine.claims.roles import Roles
from engine.core.progress import finish
from engine.export.report import report_html
from engine.export.scored_claims import export_queue
from engine.scoring.workload import ReviewSettings
from tests.support import analyse, as_csv, cells


def batch_of(past, fit, table=None, decisions=()):
    analysis = past if table is None else past.changed(new_claims=cells(table))
    return finish(score_file(analysis, fit, decisions))


def test_only_uninvestigated_claims_of_the_training_file_wait(past, fit):
    blank = np.flatnonzero(past.claims.written["fraud"] == "")
    assert batch_of(past, fit).waiting.tolist() == blank.tolist()


def test_the_queue_is_cut_at_capacity_and_ordered(past, fit, new):
    batch = batch_of(past, fit, new)
    risks = pd.Series(batch.scored.scores.values)
    assert Queue(batch, ReviewSettings(0.1)).rows.tolist() == risks.nlargest(40).index.tolist()
    by_loss = Queue(batch, ReviewSettings(0.1, by_loss=True))
    assert by_loss.rows.tolist() == (risks * new["total_claim_amount"]).nlargest(40).index.tolist()
    rates = by_loss.rates_by_group().set_index("group")
    queued = new.iloc[by_loss.rows]
    assert rates.loc["driver_sex: Female", "queued"] == (queued["driver_sex"] == "Female").sum()
    assert rates.loc["driver_age: Under 25", "claims"] == (new["driver_age"] < 25).sum()


def test_a_copy_of_a_past_claim_finds_it_with_its_outcome(past, fit):
    original = past.claims.written.query("fraud == 'Yes'").head(1)
    table = precedent_table(past, batch_of(past, fit, original.drop(columns="fraud")), 0)
    assert table.iloc[1, :2].tolist() == [original["claim_id"].item(), "Yes"]


def facts_of(table, claim_id):
    return ClaimFacts(read_claims(as_csv(table)), Roles(label="fraud", claim_id=claim_id))


def decision_on(table, row, claim_id="claim_id"):
    return decide(facts_of(table, claim_id), row, Status.FRAUD, "", list(table))


def rows_found(table, decision, claim_id="claim_id"):
    return list(find_histories(facts_of(table, claim_id), [decision]))


def test_a_decision_follows_a_unique_id_into_other_files(new):
    moved = new.iloc[::-1].rename(columns={"claim_id": "Claim ID"})
    assert rows_found(moved, decision_on(new, 3), "Claim ID") == [396]
    assert (
        rows_found(new.rename(columns={"claim_id": "policy"}), decision_on(new, 3), "policy") == []
    )


def test_without_a_unique_id_a_decision_stays_with_its_file_and_row(new):
    for ids in ("same", ""):
        table = new.assign(claim_id=ids)
        assert rows_found(table, decision_on(table, 3)) == [3]
        assert rows_found(table.assign(witnesses=0), decision_on(table, 3)) == []


@pytest.mark.parametrize("name", ["claim_id", "policy_number"])
def test_an_id_that_is_used_again_does_not_carry_a_decision_to_another_claim(new, name):
    ids = np.random.default_rng(0).permutation(400) + (1 if name == "claim_id" else 700_000)
    this_week, next_week = (
        t.drop(columns="claim_id").assign(**{name: ids}) for t in (new, new[::-1])
    )
    decision = decision_on(this_week, 3, name)
    # Row 396 has the same values: the claim under a new row number, or a copy on another policy.
    assert rows_found(next_week, decision, name) == ([396] if name == "claim_id" else [])
    assert rows_found(this_week[::-1].assign(witnesses=9), decision, name) == [396]


def test_a_decision_outlasts_lost_zeros_and_a_repeated_row(new):
    decision = decision_on(new.assign(claim_id=[f"00{14_000 + n}" for n in range(400)]), 3)
    again = new.assign(claim_id=range(14_000, 14_400))
    assert sorted(rows_found(pd.concat([again, again[3:4]]), decision)) == [3, 400]


@pytest.mark.parametrize("without", [[], ["claim_id"]])
def test_past_claims_among_the_new_ones_do_not_wait(past, fit, new, without):
    batch = batch_of(past, fit, pd.concat([past.claims.written, new]).drop(columns=without))
    assert batch.waiting.tolist() == [*np.flatnonzero(past.facts.is_fraud < 0), *range(3000, 3400)]


def test_decisions_become_labels_and_the_backtest_leaves_them_out(past, fit, new):
    own, other = batch_of(past, fit), batch_of(past, fit, new.assign(repair_shop="Shop 99"))
    first, second, third = own.waiting[-3:]
    decisions = [
        own.decide(first, Status.CLEARED, ""),
        own.decide(first, Status.FRAUD, "on second thoughts"),
        own.decide(second, Status.CLEARED, ""),
        own.decide(third, Status.IN_PROGRESS, ""),
        *(other.decide(row, Status.FRAUD, "") for row in range(30)),
    ]
    history = history_of(past, decisions)
    assert history.is_fraud[[first, second, third]].tolist() == [1, 0, -1]
    assert history.is_fraud[3000:].tolist() == [1] * 30
    assert history.claims.table["parts_amount"][3000:].tolist() == new["parts_amount"][:30].tolist()

    refit = finish(fit_model(past, decisions))
    assert refit.model.origin.n_claims == fit.model.origin.n_claims + 32
    assert "labelled 32 of the claims learned from, 31 of them as fraud" in refit.decisions_sentence
    assert refit.backtest.method == fit.backtest.method
    again = batch_of(past, refit, new.assign(repair_shop="Shop 99"), decisions)
    assert again.waiting.tolist() == list(range(30, 400))
    assert again.scored.scores.values[30:].mean() > 2 * other.scored.scores.values[30:].mean()


def test_decisions_outlast_a_new_export_but_need_its_columns_and_overrule_no_label(
    past, fit, new, sample
):
    decision = batch_of(past, fit, new).decide(0, Status.FRAUD, "")
    assert history_of(analyse(sample.head(900)), [decision]).is_fraud[900:].tolist() == [1]
    other = history_of(analyse(sample.rename(columns={"towed": "drivable"})), [decision])
    assert (other.learned, "were not used: 1" in other.sentence) == ([], True)
    later = analyse(pd.concat([sample, new.assign(fraud="No")]))
    history = history_of(later, [decision])
    assert (history.is_fraud[3000], history.is_decided.sum()) == (0, 1)
    assert "keep the file's own outcome: 1" in history.sentence


def test_text_stays_text_in_the_report_and_the_queue(past, fit, new):
    hostile = '<script src="http://claims.invalid"></script>'
    batch = batch_of(past, fit, new.assign(claim_id=hostile + new["claim_id"]))
    queue = Queue(batch, past.review)
    decisions = [batch.decide(queue.rows[0], Status.FRAUD, f"=1+1{hostile}")]
    batch = batch.with_decisions(decisions)
    html = report_html(past, fit, batch).decode()
    assert ("<script" in html, "=1+1&lt;script" in html) == (False, True)
    assert all(part in html for part in (past.claims.sha256, "per 100 investigations", "Detroit"))
    assert b"'=1+1" in export_queue(Queue(batch, past.review)).to_bytes("csv")


def test_a_report_with_no_claim_waiting_and_no_map_lists_past_claims(past, fit):
    nowhere = dict.fromkeys(("latitude", "longitude", "zip", "city", "state"))
    analysis = replace(past, roles=replace(past.roles, **nowhere), memo={})
    batch = replace(batch_of(past, fit), waiting=np.empty(0, np.int64))
    html = report_html(analysis, fit, batch).decode()
    assert ("riskiest past claims" in html, html.count("SYN7-")) == (True, 25)


def test_new_claims_under_old_ids_still_wait(past, fit, new):
    renumbered = new.assign(claim_id=past.claims.written["claim_id"][:400])
    assert len(batch_of(past, fit, renumbered).waiting) == 400


def test_past_claims_do_not_wait_when_their_reserves_have_changed(past, fit):
    updated = past.claims.written.head(300).assign(total_claim_amount=1, parts_amount=1)
    waiting = batch_of(past, fit, updated.drop(columns="fraud")).waiting
    assert waiting.tolist() == np.flatnonzero(updated["fraud"] == "").tolist()


def test_a_revised_decision_stands(past, fit, new):
    mistake = batch_of(past, fit, new).decide(0, Status.FRAUD, "")
    mended = mistake.revised(Status.CLEARED, "The wrong row")
    assert history_of(past, [mistake, mended]).is_fraud[3000:].tolist() == [0]


@pytest.mark.parametrize("ids", ["lasting", "row numbers", "none"])
def test_a_claim_decided_in_a_week_and_again_in_a_cumulative_export_is_learned_once(
    past, fit, new, ids
):
    files = [new[200:], new]
    if ids == "row numbers":
        files = [table.assign(claim_id=range(1, len(table) + 1)) for table in files]
    if ids == "none":
        files = [table.drop(columns="claim_id") for table in files]
    first = batch_of(past, fit, files[0]).decide(7, Status.FRAUD, "")
    cumulative = batch_of(past, fit, files[1], [first])
    assert cumulative.histories == {207: [first]}
    second = cumulative.decide(207, Status.CLEARED, "")
    assert history_of(past, [first, second]).is_fraud[3000:].tolist() == [0]
