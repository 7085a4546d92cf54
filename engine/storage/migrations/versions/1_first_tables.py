"""Analyses and decisions. Version 1 made these itself, without Alembic."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "analyses",
        sa.Column("id", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "saved_at", "folder")),
        sa.Column("n_claims", sa.Integer, nullable=False),
        if_not_exists=True,
    )
    texts = "status note made_at id_key row_key claim file label cells".split()
    op.create_table(
        "decisions",
        sa.Column("number", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=name == "id_key") for name in texts),
        sa.Column("is_id_reused", sa.Integer, nullable=False),
        if_not_exists=True,
    )
