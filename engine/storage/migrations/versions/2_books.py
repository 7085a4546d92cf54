"""Decisions belong to books, and saved analyses have names of their own."""

import json
from pathlib import PurePath

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    connection = op.get_bind()
    old_analyses = connection.execute(sa.text("SELECT * FROM analyses")).mappings().all()
    old_decisions = (
        connection.execute(sa.text("SELECT * FROM decisions ORDER BY number")).mappings().all()
    )
    op.drop_table("analyses")
    op.drop_table("decisions")
    books = op.create_table(
        "books",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("column_names", sa.JSON(none_as_null=True)),
    )
    book_files = op.create_table(
        "book_files",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("book_id", sa.Integer, sa.ForeignKey("books.id"), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "sha256")),
        sa.Column("fingerprints", sa.JSON, nullable=False),
    )
    texts = "key status note made_at id_key row_key claim file label".split()
    decisions = op.create_table(
        "decisions",
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("book_id", sa.Integer, sa.ForeignKey("books.id"), nullable=False, index=True),
        *(sa.Column(name, sa.Text, nullable=name == "id_key") for name in texts),
        sa.Column("is_id_reused", sa.Boolean, nullable=False),
        sa.Column("cells", sa.JSON, nullable=False),
        sqlite_autoincrement=True,
    )
    analyses = op.create_table(
        "analyses",
        sa.Column("id", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in "name file saved_at folder".split()),
        sa.Column("n_claims", sa.Integer, nullable=False),
    )
    op.create_table("discarded_folders", sa.Column("folder", sa.Text, primary_key=True))
    op.bulk_insert(analyses, [{**row, "file": row["name"]} for row in old_analyses])

    # Version 1 kept all decisions together. Those on claims with the same columns make a book.
    columns_by_book: dict[str, set[str]] = {}
    files, rows = {}, []
    for old in old_decisions:
        cells = json.loads(old["cells"])
        names = {name.casefold() for name in cells} - {old["label"].casefold()}
        alike = (
            name for name, each in columns_by_book.items() if len(each & names) >= 0.8 * len(each)
        )
        if (book := next(alike, None)) is None:
            book = (
                f"Earlier decisions {len(columns_by_book) + 1}, from {PurePath(old['file']).stem}"
            )
            columns_by_book[book] = names
        book_id = list(columns_by_book).index(book) + 1
        files[book_id, old["row_key"].partition(":")[0]] = old["file"]
        is_reused = bool(old["is_id_reused"])
        key = old["row_key"] if is_reused else old["id_key"] or old["row_key"]
        rows.append(
            {**old, "book_id": book_id, "key": key, "is_id_reused": is_reused, "cells": cells}
        )
    numbered = enumerate(columns_by_book.items(), start=1)
    op.bulk_insert(
        books,
        [{"id": n, "name": name, "column_names": sorted(each)} for n, (name, each) in numbered],
    )
    op.bulk_insert(
        book_files,
        [
            {"book_id": n, "name": name, "sha256": sha, "fingerprints": []}
            for (n, sha), name in files.items()
        ],
    )
    op.bulk_insert(decisions, rows)
