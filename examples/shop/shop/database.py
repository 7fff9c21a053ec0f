"""Connections to the PostgreSQL at DATABASE_URL."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg2
from psycopg2.extras import RealDictCursor

Row = dict[str, Any]


class Database:
    """One connection. A statement outside `transaction` commits by itself."""

    def __init__(self) -> None:
        self.connection = psycopg2.connect(os.environ["DATABASE_URL"])
        self.connection.autocommit = True

    def run(self, statement: str, **values: object) -> list[Row]:
        with self.connection.cursor(cursor_factory=RealDictCursor) as cursor:
            cursor.execute(statement, values or None)
            return list(cursor.fetchall()) if cursor.description else []

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self.connection:
            yield

    def close(self) -> None:
        self.connection.close()
