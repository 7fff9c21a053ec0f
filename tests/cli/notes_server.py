"""A small notes server with one fault: a note and its key's record are two separate commits.

It is careless on purpose too. It logs every header and token, and when CHATTER is set it repeats
that text and the caller's credentials in its answers.
"""

import fcntl
import hashlib
import json
import os
import secrets
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

DATA = Path(os.environ["DATA"])
CHATTER = os.environb.get(b"CHATTER", b"")
LEASE_SECONDS = 30
RETENTION_SECONDS = 3600


def log(line: bytes) -> None:
    os.write(sys.stderr.fileno(), line + b"\n")


def save(record: Path, digest: str, answer: str | None) -> None:
    draft = record.with_suffix(f".{os.getpid()}")
    draft.write_text(json.dumps([digest, time.time(), answer]))
    draft.replace(record)


def claim(record: Path, digest: str) -> tuple[int, str] | None:
    """The answer to give in place of running the request, if the key is taken."""
    with open(DATA / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if record.exists():
            first_digest, at, answer = json.loads(record.read_text())
            if time.time() - at < (RETENTION_SECONDS if answer else LEASE_SECONDS):
                if first_digest != digest:
                    return 422, "{}"
                return (201, answer) if answer else (409, "{}")
        save(record, digest, None)
    return None


def write_note(key: str, body: bytes) -> tuple[int, str]:
    record = DATA / hashlib.sha256(key.encode()).hexdigest()
    digest = hashlib.sha256(body).hexdigest()
    if taken := claim(record, digest):
        return taken
    with open(DATA / "notes.jsonl", "ab") as notes:
        notes.write(body + b"\n")
    answer = json.dumps({"id": secrets.token_hex(4)})
    save(record, digest, answer)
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
    Server(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
