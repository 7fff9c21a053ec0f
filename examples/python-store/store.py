"""Idempotency keys with leased claims, in one SQLite table. Times are the caller's, in ms."""

import secrets
import sqlite3
from typing import Literal, NamedTuple

LEASE = 30_000
RETENTION = 7 * 24 * 3_600_000

SCHEMA = """CREATE TABLE IF NOT EXISTS keys (
    workspace TEXT, user TEXT, name TEXT, request_hash TEXT, state TEXT, token TEXT,
    changed INTEGER, note TEXT, status INTEGER, headers TEXT, body BLOB,
    PRIMARY KEY (workspace, user, name))"""
THE_KEY = "workspace = ? AND user = ? AND name = ?"
MY_CLAIM = THE_KEY + " AND token = ?"


class Key(NamedTuple):
    workspace: str
    user: str
    name: str


class Answer(NamedTuple):
    status: int
    headers: str
    body: bytes


class Record(NamedTuple):
    state: Literal["free", "claimed", "in-flight", "done", "unknown", "reused"]
    token: str | None = None
    note: str | None = None
    answer: Answer | None = None


class Store:
    """Methods that take a token return False, and change nothing, unless it holds the key."""

    def __init__(self, path: str) -> None:
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.row_factory = sqlite3.Row
        self.db.execute(SCHEMA)

    def look_up(self, key: Key, request_hash: str, now: int) -> Record:
        row = self.db.execute(f"SELECT * FROM keys WHERE {THE_KEY}", key).fetchone()
        if row is None or now >= row["changed"] + RETENTION:
            return Record("free")
        if row["request_hash"] != request_hash:
            return Record("reused")
        if row["state"] == "done":
            return Record("done", answer=Answer(row["status"], row["headers"], row["body"]))
        if row["state"] == "unknown":
            return Record("unknown", row["token"], row["note"])
        return Record("free" if now >= row["changed"] + LEASE else "in-flight")

    def claim(self, key: Key, request_hash: str, now: int) -> Record:
        with self.db:
            self.begin()  # takes the write lock, so no rival comes between the look and the claim
            record = self.look_up(key, request_hash, now)
            if record.state != "free":
                return record
            token = secrets.token_hex(16)
            self.db.execute(
                "REPLACE INTO keys (workspace, user, name, request_hash, state, token, changed)"
                " VALUES (?, ?, ?, ?, 'pending', ?, ?)",
                (*key, request_hash, token, now),
            )
            return Record("claimed", token)

    def complete(self, key: Key, token: str, answer: Answer, now: int) -> bool:
        return self._changes(
            "UPDATE keys SET state = 'done', changed = ?, status = ?, headers = ?, body = ?"
            f" WHERE {MY_CLAIM} AND state != 'done'",
            now, *answer, *key, token,
        )

    def release(self, key: Key, token: str) -> bool:
        return self._changes(
            f"DELETE FROM keys WHERE {MY_CLAIM} AND state = 'pending'", *key, token
        )

    def record_unknown(self, key: Key, token: str, note: str, now: int) -> bool:
        return self._changes(
            "UPDATE keys SET state = 'unknown', changed = ?, note = ?"
            f" WHERE {MY_CLAIM} AND state IN ('pending', 'unknown')",
            now, note, *key, token,
        )

    def sweep(self, now: int) -> None:
        self._changes("DELETE FROM keys WHERE changed <= ?", now - RETENTION)

    def purge(self, workspace: str) -> None:
        self._changes("DELETE FROM keys WHERE workspace = ?", workspace)

    def begin(self) -> None:
        self.db.execute("BEGIN IMMEDIATE")

    def commit(self) -> None:
        self.db.commit()

    def rollback(self) -> None:
        self.db.rollback()

    def _changes(self, sql: str, *values: object) -> bool:
        return self.db.execute(sql, values).rowcount > 0
