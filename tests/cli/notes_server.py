"""A small notes server with one fault: a note and its key's record are two separate commits.

It is careless on purpose too. It logs every header and token, and when CHATTER is set it repeats
that text and the caller's credentials in its answers.
"""

import hashlib
import json
import os
import secrets
import sqlite3
import sys
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DATA = Path(os.environ["DATA"])
CHATTER = os.environb.get(b"CHATTER", b"")
LEASE_SECONDS = 30
RETENTION_SECONDS = 3600


def log(line: bytes) -> None:
    os.write(sys.stderr.fileno(), line + b"\n")


def query(sql: str, *values: object) -> list[tuple[str, str | None]]:
    with closing(sqlite3.connect(DATA / "keys.db", timeout=30, isolation_level=None)) as db:
        db.execute("PRAGMA synchronous = OFF")
        db.execute("PRAGMA journal_mode = OFF")
        return db.execute(sql, values).fetchall()


def claim(key: str, digest: str) -> bool:
    return bool(query(
        """INSERT INTO keys VALUES (?, ?, ?, NULL) ON CONFLICT DO UPDATE
           SET digest = excluded.digest, at = excluded.at, answer = NULL
           WHERE excluded.at - at > iif(answer IS NULL, ?, ?) RETURNING digest, answer""",
        key, digest, time.time(), LEASE_SECONDS, RETENTION_SECONDS))


def write_note(key: str, body: bytes) -> tuple[int, str]:
    digest = hashlib.sha256(body).hexdigest()
    if not claim(key, digest):
        [(first_digest, answer)] = query("SELECT digest, answer FROM keys WHERE key = ?", key)
        if first_digest != digest:
            return 422, "{}"
        return (201, answer) if answer else (409, "{}")
    with open(DATA / "notes.jsonl", "ab") as notes:
        notes.write(body + b"\n")
    answer = json.dumps({"id": secrets.token_hex(4)})
    query("UPDATE keys SET answer = ? WHERE key = ?", answer, key)
    return 201, answer


class Handler(BaseHTTPRequestHandler):
    wbufsize = 1 << 16

    def answer(self, status: int, body: bytes) -> None:
        log(f"{self.requestline} {list(self.headers.values())}".encode() + CHATTER)
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self) -> None:
        if self.path == "/notes":
            self.answer(200, (DATA / "notes.jsonl").read_bytes())
        else:
            self.answer(404, b"{}")

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path == "/login":
            token = "issued-" + secrets.token_hex(12)
            log(b"logged in with " + token.encode())
            self.answer(200, json.dumps({"jwt": token}).encode())
            return
        status, text = write_note(self.headers.get("Idempotency-Key", secrets.token_hex()), body)
        if status == 422 and CHATTER:
            credentials = f" {self.headers['Authorization']} {self.headers['X-Api-Key']}"
            self.answer(400, CHATTER + credentials.encode())
        else:
            self.answer(status, text.encode())


class Server(ThreadingHTTPServer):
    request_queue_size = 128


if __name__ == "__main__":
    (DATA / "notes.jsonl").touch()
    query("CREATE TABLE IF NOT EXISTS keys (key PRIMARY KEY, digest, at, answer)")
    Server(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
