import json
import shutil
import signal
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from engine import read_claims
from engine.analysis.analysis import Analysis
from engine.cases.decisions import ClaimKeys, Status
from engine.cases.queue import score_batch
from engine.core.errors import InputError
from engine.core.progress import finish
from engine.geo.areas import MapSettings
from engine.scoring.workload import ReviewSettings
from engine.storage.decision_log import all_decisions, forget_all, record
from engine.storage.model_file import model_from_json, model_json, save_model
from engine.storage.saved_analyses import (
    delete_analysis,
    open_analysis,
    save_analysis,
    saved_analyses,
)
from tests.support import cells, scored

ROOT, STORED = Path(__file__).parents[2], Path(__file__).parents[1] / "stored"


def load_model(path):
    return model_from_json(path.read_bytes(), path.name)


def decision(past, row=0, note=""):
    return ClaimKeys(past.claims, "claim_id").decide(row, Status.FRAUD, note, "fraud", ["city"])


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_workspace_that_cannot_be_read_does_not_look_empty(home):
    # A loop stops the superuser too, as permissions would not.
    home.symlink_to(home)
    with pytest.raises(InputError, match="Cannot use the workspace"):
        saved_analyses()


def test_a_saved_model_scores_alike_in_a_new_process(fit, new, tmp_path):
    save_model(fit.model, model := tmp_path / "model.json")
    new.to_csv(path := tmp_path / "new.csv", index=False)
    command = ["score", path, "--model", model, "--out", out := tmp_path / "out.parquet"]
    subprocess.run([sys.executable, "-m", "engine", *command], cwd=ROOT, check=True)
    here = scored(fit.model, new)
    assert pd.read_parquet(out).iloc[:, -5:].equals(here.round(6))
    assert scored(load_model(model), new).equals(here)
    assert b"SYN7" not in model.read_bytes()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-100], "damaged"),
        (lambda text: text.replace(b'"intercept":-', b'"intercept":', 1), "damaged"),
        (lambda _text: b"[1]", "not a Claimscope model"),
        (lambda _text: b"\x80\x04pickle", "not a Claimscope model"),
        (lambda text: text.replace(b'"version":2', b'"version":3', 1), "newer Claimscope"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(fit, tmp_path, spoil, message):
    (path := tmp_path / "model.json").write_bytes(spoil(model_json(fit.model)))
    with pytest.raises(InputError, match=message):
        load_model(path)


def test_a_reformatted_model_still_opens(fit, tmp_path):
    (path := tmp_path / "m.json").write_text(
        json.dumps(json.loads(model_json(fit.model)), indent=2)
    )
    assert model_json(load_model(path)) == model_json(fit.model)


def test_reading_stores_nothing(home):
    assert (saved_analyses(), all_decisions(), home.exists()) == ([], [], False)


def test_an_analysis_reopens_whole_and_private_and_can_be_deleted(past, fit, new, home):
    analysis = past.with_clustering(5, beta=0.7).with_flagged([2]).with_topic_feature(True)
    analysis = analysis.changed(
        new_claims=cells(new),
        review=ReviewSettings(0.2, True, ranker="trees"),
        map_settings=MapSettings(dates=("2023-01-01", "2024-01-01")),
    )
    entry = save_analysis(analysis, fit)
    entry_id = save_analysis(analysis, fit, entry).id
    assert entry_id == entry.id
    record(decision(past))
    reopened, refit, _ = open_analysis(entry_id)
    assert reopened.claims.table.equals(past.claims.table)
    assert reopened.new_claims.written.equals(analysis.new_claims.written)
    settings = ("fingerprint", "review", "map_settings", "n_topics")
    assert reopened.key(settings) == analysis.key(settings)
    assert (reopened.flags.claims == analysis.flags.claims).all()
    assert model_json(refit.model) == model_json(fit.model)
    assert refit.backtest.gains(analysis.review).equals(fit.backtest.gains(analysis.review))
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [home, *home.rglob("*")]} == {0}
    assert len(list(home.rglob("claims.parquet"))) == 1

    delete_analysis(entry_id)
    assert (saved_analyses(), len(all_decisions())) == ([], 1)
    forget_all()
    assert not any(b"SYN7" in content for content in snapshot(home).values())


def test_a_save_from_a_stale_tab_does_not_replace_a_newer_one(past):
    shared = save_analysis(past, None)
    newer, stale = (save_analysis(replace(past, seed=seed), None, shared) for seed in (1, 2))
    assert [open_analysis(entry.id)[0].seed for entry in saved_analyses()] == [2, 1]
    assert shared.id == newer.id != stale.id


def test_how_a_file_was_read_is_saved_with_it():
    content = b"Title\n\nid;when;amount;age\nA;03/04/2024;1.234;0\nB;05/06/2024;2.500;40\n\n"
    claims = read_claims(content, decimal="comma", date_order="day-first", missing={"age": 0})
    reopened = open_analysis(save_analysis(Analysis.start(claims), None).id)[0].claims
    assert reopened.table.equals(claims.table)
    assert (reopened.lines.tolist(), reopened.n_set_aside) == ([4, 5], claims.n_set_aside)


def overwrite(path, start):
    with path.open("r+b") as stream:
        stream.seek(start)
        stream.write(b"\xff" * 200)


def make_newer(path):
    database = sqlite3.connect(path)
    database.execute("PRAGMA user_version = 2")
    database.close()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: overwrite(path, 0), "damaged"),
        (lambda path: overwrite(path, 4096), "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (Path.unlink, "damaged"),
        (make_newer, "newer"),
    ],
)
def test_a_damaged_or_newer_workspace_is_left_untouched(past, home, spoil, message):
    save_analysis(past, None)
    spoil(home / "workspace.sqlite")
    before = snapshot(home)
    for use in (saved_analyses, lambda: record(decision(past)), lambda: save_analysis(past, None)):
        with pytest.raises(InputError, match=message):
            use()
    assert snapshot(home) == before


@pytest.mark.parametrize("name", ["claims.parquet", "analysis.json"])
def test_a_damaged_file_of_a_saved_analysis_is_named(past, fit, home, name):
    entry_id = save_analysis(past, fit).id
    overwrite(next(home.rglob(name)), 3_000)
    with pytest.raises(InputError, match="damaged"):
        open_analysis(entry_id)


def test_decisions_from_many_tabs_are_all_kept(past):
    notes = [f"'); DROP TABLE decisions; -- {n}" for n in range(40)]
    with ThreadPoolExecutor(8) as tabs:
        list(tabs.map(record, [decision(past, n % 2, note) for n, note in enumerate(notes)]))
    assert sorted(made.note for made in all_decisions()) == sorted(notes)


KILLED_SAVE = """
import os, signal, sys
from engine.output import saved_analyses as saving
analysis, fit, entry = saving.open_analysis(sys.argv[1])
real = getattr(saving, sys.argv[2])
def then_die(*given):
    sys.argv[2] == "_remove_unlisted" or real(*given)
    os.kill(os.getpid(), signal.SIGKILL)
setattr(saving, sys.argv[2], then_die)
saving.save_analysis(analysis.changed(seed=5), fit, entry)
"""


@pytest.mark.parametrize(
    ("moment", "seed"), [("_store", 0), ("_flush", 0), ("_remove_unlisted", 5)]
)
def test_a_kill_in_mid_save_loses_nothing(past, home, moment, seed):
    entry_id = save_analysis(past, None).id
    record(decision(past, note="before"))
    killed = subprocess.run([sys.executable, "-c", KILLED_SAVE, entry_id, moment], cwd=ROOT)
    assert killed.returncode == -signal.SIGKILL
    reopened, _, entry = open_analysis(entry_id)
    assert (reopened.seed, all_decisions()[0].note) == (seed, "before")
    save_analysis(replace(past, seed=1), None, entry)
    assert len(list(home.rglob("claims.parquet"))) == 1


def test_what_version_1_stored_opens_whole(home):
    shutil.copytree(STORED / "1" / "workspace", home)
    expected = pd.read_csv(STORED / "1" / "scores.csv")
    [entry] = saved_analyses()
    analysis, fit, _ = open_analysis(entry.id)
    assert (len(analysis.claims), analysis.review.capacity, analysis.n_topics) == (400, 0.2, 3)
    batch = finish(score_batch(analysis, fit, []))
    assert batch.scored.scores.values == pytest.approx(expected["risk_score"], abs=1e-6)
    [(row, made)] = batch.keys.histories(all_decisions()).items()
    assert (row, [each.note for each in made]) == (2, ["Called the shop", "Staged"])
    again = scored(load_model(STORED / "1" / "model.json"), analysis.new_claims.written)
    pd.testing.assert_frame_equal(again[list(expected)], expected, atol=1e-6)
