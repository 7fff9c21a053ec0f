"""Turns queued jobs into receipts. Any number of workers may run."""

import logging
import select
import time
from contextlib import closing

import psycopg2

from shop.database import Database

RECONNECT_SECONDS = 0.2

# One statement, so a job is gone exactly when its receipt exists.
ISSUE_RECEIPTS = """
WITH taken AS (DELETE FROM receipt_jobs RETURNING order_id)
INSERT INTO receipts (order_id) SELECT order_id FROM taken
"""


def work(db: Database) -> None:
    db.run("LISTEN receipt_jobs")
    while True:
        db.connection.notifies.clear()
        db.run(ISSUE_RECEIPTS)
        if not db.connection.notifies:  # or a job was queued while that statement ran
            select.select([db.connection], [], [])
            db.connection.poll()


def main() -> None:
    while True:
        try:
            with closing(Database()) as db:
                work(db)
        except psycopg2.Error as error:
            logging.warning("reconnecting: %s", error)
            time.sleep(RECONNECT_SECONDS)


if __name__ == "__main__":
    main()
