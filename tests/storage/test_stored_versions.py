import shutil
import signal
import subprocess
import sys

import pandas as pd
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from engine.cases.queue import score_file
from engine.core.progress import finish
from engine.storage import database, tables
from engine.storage.books import book_of
from engine.storage.decision_log import decisions_in
from engine.storage.saved_analyses import (
    open_analysis,
    save_analysis,
    saved_analyses,
)
from tests.storage.support import ROOT, STORED, load_model
from tests.support import scored


def assert_opens_whole(version):
    expected = pd.read_csv(STORED / version / "scores.csv", keep_default_na=False)
    [entry] = saved_analyses()
    analysis, fit, _ = open_analysis(entry.id)
    assert (len(analysis.claims), analysis.review.capacity, analysis.n_topics) == (400, 0.2, 3)
    batch = finish(score_file(analysis, fit, decisions_in(book_of(analysis))))
    assert batch.scored.scores.values == pytest.approx(expected["risk_score"], abs=1e-6)
    [(row, made)] = batch.histories.items()
    assert (row, [each.note for each in made]) == (2, ["Called the shop", "Staged"])
    again = scored(load_model(STORED / version / "model.json"), analysis.new_claims.written)
    pd.testing.assert_frame_equal(again[list(expected)], expected, atol=1e-6)


@pytest.mark.parametrize("version", sorted(folder.name for folder in STORED.iterdir()))
def test_what_each_version_stored_opens_whole_and_can_be_saved_again(home, version):
    shutil.copytree(STORED / version / "workspace", home)
    assert_opens_whole(version)
    save_analysis(*open_analysis(saved_analyses()[0].id))
    assert_opens_whole(version)


KILLED_MIGRATION = """
import os, signal, sys
import sqlalchemy as sa
from engine.storage.saved_analyses import saved_analyses
@sa.event.listens_for(sa.Engine, "after_cursor_execute")
def die(connection, cursor, statement, *rest):
    if sys.argv[1] in statement:
        os.kill(os.getpid(), signal.SIGKILL)
saved_analyses()
"""


@pytest.mark.parametrize(
    "statement", ["DROP TABLE decisions", "INSERT INTO decisions", "user_version = "]
)
def test_a_kill_in_mid_migration_loses_nothing(home, statement):
    shutil.copytree(STORED / "1" / "workspace", home)
    killed = subprocess.run([sys.executable, "-c", KILLED_MIGRATION, statement], cwd=ROOT)
    assert killed.returncode == -signal.SIGKILL
    assert_opens_whole("1")


@pytest.mark.parametrize("version", [None, "1"])
def test_the_migrations_lead_to_the_tables_that_the_code_uses(home, version):
    if version:
        shutil.copytree(STORED / version / "workspace", home)
    with database.transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []
