"""Takes orders on PORT. It never calls the provider: it leaves the call in the outbox."""

import json
import logging
import os
import re
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg2
from psycopg2.errors import LockNotAvailable

from database import Cursor, connect

Answer = tuple[int, object]

# A duplicate waits here for the first request's transaction, and inserts nothing if that commits.
ADD_ORDER = """
SET LOCAL lock_timeout = '500ms';
INSERT INTO orders (customer, key, note) VALUES (%s, %s, %s)
ON CONFLICT (customer, key) DO NOTHING RETURNING id
"""
FIND_ORDER = "SELECT id, note FROM orders WHERE customer = %s AND key = %s"
ADD_CALL = "INSERT INTO outbox (body) VALUES (%s); NOTIFY outbox"


def place_order(db: Cursor, customer: str, key: str, note: str) -> Answer:
    with db.connection:  # the order, its key and its call commit together
        db.execute(ADD_ORDER, (customer, key, note))
        if added := db.fetchone():
            # The body is made once and stored, since a provider refuses two bodies under one key.
            now = datetime.now(timezone.utc).isoformat()
            db.execute(ADD_CALL, (json.dumps({"order": added[0], "note": note, "at": now}),))
            return 201, {"id": added[0]}
        db.execute(FIND_ORDER, (customer, key))
        [(order_id, first_note)] = db.fetchall()
    if first_note != note:
        return 422, {"error": "this key was used for another order"}
    return 201, {"id": order_id}


def read_note(body: bytes) -> str | None:
    try:
        note = json.loads(body)["note"]
    except (ValueError, TypeError, KeyError):
        return None
    return note if isinstance(note, str) and note.isprintable() else None


class Handler(BaseHTTPRequestHandler):
    wbufsize = 1 << 16  # unbuffered, the headers and the body would leave apart

    def route(self) -> Answer:
        line = f"{self.command} {self.path}"
        if line == "GET /health":
            with connect() as db:
                db.execute("SELECT count(*) FROM outbox")
                return 200, {"unsent": db.fetchall()[0][0]}
        # The token stands for the customer. A real API would look it up.
        if not (token := re.fullmatch(r"Bearer (\w+)", self.headers.get("Authorization", ""))):
            return 401, {"error": "a bearer token is required"}
        if line == "POST /orders":
            return self.post_order(token[1])
        if line == "GET /orders":
            with connect() as db:
                db.execute("SELECT id, note FROM orders WHERE customer = %s", (token[1],))
                return 200, [{"id": order_id, "note": note} for order_id, note in db]
        return 404, {"error": "no such route"}

    def post_order(self, customer: str) -> Answer:
        length = self.headers.get("Content-Length", "")
        if not (note := length.isdecimal() and read_note(self.rfile.read(int(length)))):
            return 400, {"error": "note must be a line of text"}
        if not re.fullmatch(r"[!-~]{1,255}", key := self.headers.get("Idempotency-Key", "")):
            return 400, {"error": "bad Idempotency-Key"}
        try:
            with connect() as db:
                return place_order(db, customer, key, note)
        except LockNotAvailable:
            return 409, {"error": "a request with this key is in flight"}

    def answer(self) -> None:
        try:
            status, value = self.route()
        except psycopg2.Error as error:
            logging.warning("%s", error)
            status, value = 503, {"error": "try again under the same key"}
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = answer


class Server(ThreadingHTTPServer):
    request_queue_size = 128


if __name__ == "__main__":
    Server(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
