"""SQLite in its default rollback-journal mode, with one connection for each use."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

BUSY_TIMEOUT_SECONDS = 20

SCHEMA = """
CREATE TABLE IF NOT EXISTS items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    owner TEXT NOT NULL,
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    pinned INTEGER NOT NULL
);
CREATE TABLE IF NOT EXISTS keys (
    -- The fencing token. AUTOINCREMENT never reuses a number, even after its row is deleted.
    attempt INTEGER PRIMARY KEY AUTOINCREMENT,
    digest TEXT NOT NULL UNIQUE,
    fingerprint TEXT NOT NULL,
    lease_ends INTEGER NOT NULL,
    expires INTEGER NOT NULL,
    answer TEXT -- NULL until the write commits
);
CREATE INDEX IF NOT EXISTS keys_by_expiry ON keys (expires);
CREATE TABLE IF NOT EXISTS heartbeat (id INTEGER PRIMARY KEY, at REAL NOT NULL);
"""


def connect(path: str) -> closing[sqlite3.Connection]:
    """Open a connection on which each statement outside `transaction` commits by itself."""
    db = sqlite3.connect(path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None)
    db.row_factory = sqlite3.Row
    return closing(db)


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """Take the write lock before reading, so that what the block reads stays true."""
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def create_tables(path: str) -> None:
    with connect(path) as db:
        db.executescript(SCHEMA)
