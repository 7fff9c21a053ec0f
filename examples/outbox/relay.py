"""Sends each row of the outbox to PROVIDER_URL until it is accepted. Any number of relays may run.

A row may be sent twice, even by two relays at once. It carries the same key and the same body each
time, so the provider applies it once.
"""

import logging
import os
import select
import time
from http.client import HTTPException
from urllib.request import Request, urlopen

import psycopg2

from database import Cursor, connect

CALL_SECONDS = 10
IDLE_SECONDS = 1
RECONNECT_SECONDS = 0.2

# The claim is a lease that commits at once. A lock held through the call would stay with a relay
# that hangs.
CLAIM = """
UPDATE outbox SET due_at = now() + interval '30 seconds', tries = tries + 1
WHERE id = (
    SELECT id FROM outbox WHERE due_at <= now() ORDER BY due_at LIMIT 1 FOR UPDATE SKIP LOCKED
)
RETURNING id, body
"""
BACK_OFF = """
UPDATE outbox SET due_at = now() + interval '0.25 seconds' * 2 ^ least(tries, 10) WHERE id = %s
"""
MARK_SENT = "DELETE FROM outbox WHERE id = %s"


def call_provider(key: str, body: str) -> None:
    headers = {"Content-Type": "application/json", "Idempotency-Key": key}
    request = Request(f"{os.environ['PROVIDER_URL']}/charges", body.encode(), headers)
    urlopen(request, timeout=CALL_SECONDS).close()


def send(db: Cursor, row_id: str, body: str) -> None:
    try:
        call_provider(row_id, body)
    except (OSError, HTTPException) as error:
        logging.warning("%s will be sent again: %s", row_id, error)
        db.execute(BACK_OFF, (row_id,))
    else:
        db.execute(MARK_SENT, (row_id,))


def relay(db: Cursor) -> None:
    db.execute("LISTEN outbox")
    while True:
        db.connection.notifies.clear()
        db.execute(CLAIM)
        if row := db.fetchone():
            send(db, *row)
        elif not db.connection.notifies:
            # A new row ends the wait at once. Nothing announces a row that falls due again.
            select.select([db.connection], [], [], IDLE_SECONDS)


def main() -> None:
    while True:
        try:
            with connect() as db:
                relay(db)
        except psycopg2.Error as error:
            logging.warning("reconnecting: %s", error)
            time.sleep(RECONNECT_SECONDS)


if __name__ == "__main__":
    main()
