"""A correct server on SQLite, which stores a key and its note in one transaction."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from compose import launch
from notes import LEASE, Notes, fresh_id, in_folder
from web import Answer, Request


class Tables(Notes):
    journal_mode = os.environ.get("JOURNAL_MODE", "WAL")
    synchronous = os.environ.get("SYNCHRONOUS", "OFF")
    schema = "CREATE TABLE IF NOT EXISTS keys(key PRIMARY KEY, text, id);" \
             "CREATE TABLE IF NOT EXISTS notes(id, text);"

    def __init__(self) -> None:
        self.turn = threading.Lock()
        self.shared = self.connect()
        self.shared.execute(f"PRAGMA journal_mode={self.journal_mode}")
        self.shared.executescript(self.schema)

    def connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(
            in_folder("notes.db"), timeout=30, isolation_level=None, check_same_thread=False
        )
        database.execute(f"PRAGMA synchronous={self.synchronous}")
        return database

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        with self.turn:
            yield self.shared

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self.connection() as database, database:
            database.execute("BEGIN IMMEDIATE")
            yield database

    def column(self, statement: str, *values: object) -> list[str]:
        with self.connection() as database:
            return [row[0] for row in database.execute(statement, values)]

    def handle(self, request: Request) -> Answer:
        try:
            return super().handle(request)
        except sqlite3.Error as error:
            return Answer(500, {"error": str(error)})

    def show(self, request: Request) -> Answer:
        return Answer(200, self.column("SELECT text FROM notes"))

    def write(self, request: Request) -> Answer:
        key, text = self.key_of(request), self.text_of(request)
        with self.transaction() as database:
            known = database.execute("SELECT text, id FROM keys WHERE key = ?", [key]).fetchone()
            if not known:
                known = text, fresh_id()
                database.execute("INSERT INTO keys VALUES(?, ?, ?)", [key, *known])
                self.accept(database, known[1], text)
        return Answer(201, {"id": known[1]}) if known[0] == text else self.reused()

    def accept(self, database: sqlite3.Connection, id: str, text: str) -> None:
        database.execute("INSERT INTO notes VALUES(?, ?)", [id, text])


class ConnectsForEachRequest(Tables):
    def __init__(self) -> None:
        super().__init__()
        self.shared.close()

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        with closing(self.connect()) as database:
            yield database


class Claims(Tables):
    """Claims a key in a transaction of its own."""

    schema = Tables.schema + "CREATE TABLE IF NOT EXISTS claims(key PRIMARY KEY, at);"

    def write(self, request: Request) -> Answer:
        key = self.key_of(request)
        with self.transaction() as database:
            is_done = database.execute("SELECT 1 FROM keys WHERE key = ?", [key]).fetchone()
            held = database.execute("SELECT at FROM claims WHERE key = ?", [key]).fetchone()
            if not is_done:
                if held and time.time() - held[0] < LEASE:
                    return self.in_flight()
                database.execute("REPLACE INTO claims VALUES(?, ?)", [key, time.time()])
        if held and not is_done:
            self.took_over()
        return super().write(request)

    def took_over(self) -> None:
        pass


class CheckpointsAtTakeover(Claims):
    """Each takeover happens to be the request that fills the log."""

    def took_over(self) -> None:
        self.column("PRAGMA wal_checkpoint")


if __name__ == "__main__":
    launch(Tables, globals())
