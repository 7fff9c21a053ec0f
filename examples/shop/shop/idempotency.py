"""Runs a write at most once for each key, on PostgreSQL's clock."""

import hashlib
import json
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

import psycopg2
from werkzeug.exceptions import Conflict, UnprocessableEntity

from shop.database import Database, Row

LEASE = timedelta(seconds=90)
RETENTION = timedelta(hours=24)

# One statement takes a key that is new, lapsed or expired, so two requests cannot both win.
CLAIM = """
INSERT INTO idempotency_keys AS old (scope, key, fingerprint, token, held_until)
VALUES (%(scope)s, %(key)s, %(fingerprint)s, %(token)s, now() + %(lease)s)
ON CONFLICT (scope, key) DO UPDATE
SET fingerprint = excluded.fingerprint, token = excluded.token,
    held_until = excluded.held_until, answer = NULL
WHERE old.held_until <= now()
RETURNING token
"""
LOOK_UP = """
SELECT fingerprint, answer FROM idempotency_keys WHERE scope = %(scope)s AND key = %(key)s
"""
RECORD = """
UPDATE idempotency_keys SET answer = %(answer)s, held_until = clock_timestamp() + %(retention)s
WHERE scope = %(scope)s AND key = %(key)s AND token = %(token)s
RETURNING token
"""
# A commit whose reply was lost may have landed, so a row with an answer stays.
RELEASE = """
DELETE FROM idempotency_keys
WHERE scope = %(scope)s AND key = %(key)s AND answer IS NULL AND token = %(token)s
"""


def run_once(db: Database, scope: str, key: str, request: object, write: Callable[[], Row]) -> Row:
    """Return what `write` returned, now or the first time that this key came with this request."""
    fingerprint = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()
    claim = {"scope": scope, "key": key, "token": str(uuid.uuid4())}
    if not db.run(CLAIM, **claim, fingerprint=fingerprint, lease=LEASE):
        return _earlier_answer(db.run(LOOK_UP, **claim), fingerprint)
    try:
        with db.transaction():
            answer = write()
            if not db.run(RECORD, **claim, answer=json.dumps(answer), retention=RETENTION):
                raise Conflict("a later attempt took this key over")
        return answer
    except Exception:
        with suppress(psycopg2.Error):  # with the connection gone, the lease frees the key
            db.run(RELEASE, **claim)
        raise


def _earlier_answer(rows: list[Row], fingerprint: str) -> Row:
    """There is no row if its holder has released it since our claim lost."""
    if rows and rows[0]["fingerprint"] != fingerprint:
        raise UnprocessableEntity("this key was used for another request")
    if not rows or rows[0]["answer"] is None:
        raise Conflict("a request with this key is in flight")
    return dict(rows[0]["answer"])
