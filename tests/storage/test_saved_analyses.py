import shutil
import signal
import stat
import subprocess
import sys
from dataclasses import replace

import pytest

from engine import read_claims
from engine.analysis.analysis import Analysis
from engine.core.errors import InputError
from engine.geo.areas import MapSettings
from engine.scoring.workload import ReviewSettings
from engine.storage.books import book_of
from engine.storage.decision_log import delete_book
from engine.storage.model_file import model_json
from engine.storage.saved_analyses import (
    delete_analysis,
    open_analysis,
    rename_analysis,
    save_analysis,
    saved_analyses,
)
from tests.storage.support import ROOT, mark_fraud, overwrite, snapshot
from tests.support import all_decisions, cells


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
    mark_fraud(past)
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
    delete_book(book_of(past))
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


def test_saves_of_one_file_have_different_names_and_can_be_renamed(past):
    first, second = (save_analysis(past, None) for _ in range(2))
    assert first.name != second.name
    rename_analysis(first.id, " Motor,  2026 ")
    rename_analysis(second.id, "Motor, 2026")
    assert [entry.name for entry in saved_analyses()] == ["Motor, 2026 (2)", "Motor, 2026"]
    assert save_analysis(past, None, first).name == "Motor, 2026"


def test_an_older_copy_of_the_database_deletes_no_analysis(past, home, tmp_path):
    save_analysis(past, None)
    shutil.copy(home / "workspace.sqlite", tmp_path / "copy")
    save_analysis(replace(past, seed=1), None)
    shutil.copy(tmp_path / "copy", home / "workspace.sqlite")
    save_analysis(replace(past, seed=2), None)
    assert [open_analysis(entry.id)[0].seed for entry in saved_analyses()] == [2, 1, 0]


@pytest.mark.parametrize("name", ["claims.parquet", "analysis.json"])
def test_a_damaged_file_of_a_saved_analysis_is_named(past, fit, home, name):
    entry_id = save_analysis(past, fit).id
    overwrite(next(home.rglob(name)), 3_000)
    with pytest.raises(InputError, match="damaged"):
        open_analysis(entry_id)


KILLED_SAVE = """
import os, signal, sys
from engine.storage import analysis_files, saved_analyses as saving
analysis, fit, entry = saving.open_analysis(sys.argv[1])
module = saving if sys.argv[2] == "_remove_discarded" else analysis_files
real = getattr(module, sys.argv[2])
def then_die(*given):
    module is saving or real(*given)
    os.kill(os.getpid(), signal.SIGKILL)
setattr(module, sys.argv[2], then_die)
saving.save_analysis(analysis.changed(seed=5), fit, entry)
"""


@pytest.mark.parametrize(
    ("moment", "seed"), [("_store", 0), ("_flush", 0), ("_remove_discarded", 5)]
)
def test_a_kill_in_mid_save_loses_nothing(past, home, moment, seed):
    entry_id = save_analysis(past, None).id
    mark_fraud(past, note="before")
    killed = subprocess.run([sys.executable, "-c", KILLED_SAVE, entry_id, moment], cwd=ROOT)
    assert killed.returncode == -signal.SIGKILL
    reopened, _, entry = open_analysis(entry_id)
    assert (reopened.seed, all_decisions()[0].note) == (seed, "before")
    save_analysis(replace(past, seed=1), None, entry)
    assert len(list(home.rglob("claims.parquet"))) == 1
