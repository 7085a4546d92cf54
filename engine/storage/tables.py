"""The workspace's tables, as the latest migration leaves them."""

from sqlalchemy import JSON, Boolean, Column, ForeignKey, Integer, MetaData, Table, Text

REVISION = "2"

metadata = MetaData()

books = Table(
    "books",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    # Only of a book made from version 1's decisions, whose files are known by nothing else.
    Column("column_names", JSON(none_as_null=True)),
)
book_files = Table(
    "book_files",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("book_id", ForeignKey("books.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("sha256", Text, nullable=False),
    Column("fingerprints", JSON, nullable=False),  # the lowest of its claims'
)
# Rows are only ever added: a claim's latest one stands, and the rest are its history.
decisions = Table(
    "decisions",
    metadata,
    Column("number", Integer, primary_key=True),
    Column("book_id", ForeignKey("books.id"), nullable=False, index=True),
    *(Column(name, Text, nullable=False) for name in ("key", "status", "note", "made_at")),
    Column("id_key", Text),
    *(Column(name, Text, nullable=False) for name in ("row_key", "claim", "file", "label")),
    Column("is_id_reused", Boolean, nullable=False),
    Column("cells", JSON, nullable=False),
    sqlite_autoincrement=True,
)
analyses = Table(
    "analyses",
    metadata,
    Column("id", Text, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("name", "file", "saved_at")),
    Column("n_claims", Integer, nullable=False),
    Column("folder", Text, nullable=False),
)
# The only folders that are ever removed: those being written, replaced or deleted.
discarded_folders = Table("discarded_folders", metadata, Column("folder", Text, primary_key=True))
