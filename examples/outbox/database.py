"""Connections to the PostgreSQL at DATABASE_URL."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

import psycopg2
import psycopg2.extensions

Cursor = psycopg2.extensions.cursor


@contextmanager
def connect() -> Iterator[Cursor]:
    """Open a connection. A statement outside `with db.connection` commits by itself."""
    with closing(psycopg2.connect(os.environ["DATABASE_URL"])) as connection:
        connection.autocommit = True
        yield connection.cursor()
