"""Runs the migrations inside the caller's transaction, so that a kill leaves the old version."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
