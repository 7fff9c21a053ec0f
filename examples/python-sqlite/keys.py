"""Runs a write at most once for each idempotency key."""

import hashlib
import json
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus

from answers import Answer, Refusal
from database import transaction

LEASE_SECONDS = 30
RETENTION_SECONDS = 24 * 60 * 60

Write = Callable[[], Answer]


@dataclass(frozen=True)
class Key:
    digest: str  # of the key and its owner
    fingerprint: str  # of the request


Strategy = Callable[[sqlite3.Connection, Key, Write], Answer]


def digest(*parts: object) -> str:
    """Hash JSON values. Neither member order nor a delimiter inside a part can mislead it."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def claim_then_write(db: sqlite3.Connection, key: Key, write: Write) -> Answer:
    """Commit a leased claim, then the write with its answer. A duplicate is told to wait."""
    with transaction(db):
        attempt = _claim(db, key)
    if isinstance(attempt, Answer):
        return attempt
    try:
        with transaction(db):
            return _record(db, key, attempt, write())
    except (Refusal, sqlite3.Error):
        # A commit that reported failure may have landed, so spare a row that has its answer.
        db.execute("DELETE FROM keys WHERE attempt = ? AND answer IS NULL", (attempt,))
        raise


def one_transaction(db: sqlite3.Connection, key: Key, write: Write) -> Answer:
    """Claim, write and record in one commit. A duplicate waits for the lock, then replays."""
    with transaction(db):
        attempt = _claim(db, key)
        return attempt if isinstance(attempt, Answer) else _record(db, key, attempt, write())


def _claim(db: sqlite3.Connection, key: Key) -> int | Answer:
    """Return the number of a new attempt, or the answer that an earlier one recorded."""
    now = int(time.time())
    db.execute("DELETE FROM keys WHERE expires < ?", (now,))
    earlier = db.execute("SELECT * FROM keys WHERE digest = ?", (key.digest,)).fetchone()
    if earlier is not None:
        if earlier["fingerprint"] != key.fingerprint:
            raise Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, "the key was used for another request")
        if earlier["answer"] is not None:
            return Answer(*json.loads(earlier["answer"]))
        if now <= earlier["lease_ends"]:
            raise Refusal(HTTPStatus.CONFLICT, "a request with this key is in flight")
    attempt = db.execute(
        "REPLACE INTO keys (digest, fingerprint, lease_ends, expires) VALUES (?, ?, ?, ?)",
        (key.digest, key.fingerprint, now + LEASE_SECONDS, now + RETENTION_SECONDS),
    ).lastrowid
    assert attempt is not None
    return attempt


def _record(db: sqlite3.Connection, key: Key, attempt: int, answer: Answer) -> Answer:
    """Store the answer in the write's transaction, or undo the write if the claim is lost."""
    recorded = db.execute(
        "UPDATE keys SET answer = :answer WHERE digest = :digest AND attempt = :attempt",
        {"answer": json.dumps(answer), "digest": key.digest, "attempt": attempt},
    )
    if recorded.rowcount == 0:
        raise Refusal(HTTPStatus.CONFLICT, "a later attempt took this key over")
    return answer
