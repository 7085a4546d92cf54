import sqlite3
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from engine.core.errors import InputError
from engine.storage import database
from engine.storage.books import book_names
from engine.storage.saved_analyses import (
    save_analysis,
    saved_analyses,
)
from tests.storage.support import mark_fraud, overwrite, snapshot
from tests.support import all_decisions


def test_a_workspace_that_cannot_be_read_does_not_look_empty(home):
    # A loop stops the superuser too, as permissions would not.
    home.symlink_to(home)
    with pytest.raises(InputError, match="Cannot use the workspace"):
        saved_analyses()


def test_reading_stores_nothing(home):
    assert (saved_analyses(), all_decisions(), home.exists()) == ([], [], False)


def make_newer(path):
    database = sqlite3.connect(path)
    database.execute("PRAGMA user_version = 3")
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
    for use in (saved_analyses, lambda: mark_fraud(past), lambda: save_analysis(past, None)):
        with pytest.raises(InputError, match=message):
            use()
    assert snapshot(home) == before


def test_no_damaged_page_reads_as_fewer_decisions(past, home):
    for row in range(30):
        mark_fraud(past, row)
    sound = (path := home / "workspace.sqlite").read_bytes()
    outcomes = set()
    for start in range(0, len(sound), 4096):
        path.write_bytes(sound[:start] + bytes(4096) + sound[start + 4096 :])
        try:
            outcomes.add(len(all_decisions()))
        except InputError as error:
            outcomes.add("damaged" in str(error))
    # A page that holds nothing does no harm.
    assert outcomes - {30} == {True}


def test_an_emptied_database_of_decisions_alone_is_not_taken_for_a_new_one(past, home):
    mark_fraud(past)
    (home / "workspace.sqlite").write_bytes(b"")
    with pytest.raises(InputError, match="damaged"):
        all_decisions()


def test_a_database_that_was_never_written_to_is_a_new_one(past, home):
    home.mkdir()
    (home / "workspace.sqlite").touch()
    mark_fraud(past)
    assert len(all_decisions()) == 1


def test_a_commit_is_synced_with_its_folder():
    with database.transaction() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 3


def test_decisions_from_many_tabs_are_all_kept(past):
    notes = [f"'); DROP TABLE decisions; -- {n}" for n in range(40)]
    with ThreadPoolExecutor(8) as tabs:
        list(tabs.map(mark_fraud, [past] * 40, [0, 1] * 20, notes))
    assert sorted(made.note for made in all_decisions()) == sorted(notes)
    assert len(book_names()) == 1
