"""A correct server with leased claims. Each small method is there for a trait to replace."""

import os
import time
from socketserver import ThreadingMixIn
from typing import Any

from journal import Journal
from web import Answer, Handler, Listener, Request

LEASE = float(os.environ.get("LEASE", "60"))
RETENTION = 24 * 3600
CLAIMED = 202

Record = dict[str, Any]


def fresh_id() -> str:
    return os.urandom(8).hex()


def in_folder(name: str) -> str:
    return os.path.join(os.environ["DIR"], name)


class Notes:
    concurrency: type = ThreadingMixIn

    def __init__(self) -> None:
        self.journal = Journal(in_folder("journal"))
        open(self.journal.path, "ab").close()

    def run(self) -> None:
        self.listen(os.environ["PORT"]).serve_forever(poll_interval=3600)

    def listen(self, port: str) -> Listener:
        kind = type("Server", (self.concurrency, Listener), {"daemon_threads": True})
        listener: Listener = kind(("127.0.0.1", int(port)), Handler)
        listener.application = self.handle
        return listener

    def handle(self, request: Request) -> Answer:
        if request.route == "POST /notes":
            return self.write(request)
        if request.route == "GET /notes":
            return self.show(request)
        return Answer(404, {"error": "no such route"})

    def show(self, request: Request) -> Answer:
        return Answer(200, self.journal.under("note "))

    def key_of(self, request: Request) -> str | None:
        return request.headers.get("Idempotency-Key")

    def text_of(self, request: Request) -> Any:
        return request.json().get("text")

    def write(self, request: Request) -> Answer:
        key, text = self.key_of(request), self.text_of(request)
        if not key or not text:
            return Answer(400, {"error": "a key and a text are required"})
        claim = self.claim(f"key {key}", text)
        return self.complete(f"key {key}", claim.body, text) if claim.status == CLAIMED else claim

    def claim(self, key: str, text: Any) -> Answer:
        """CLAIMED with a token, or else the answer to give."""
        with self.journal.transaction():
            return self.objection(self.journal.read().get(key), text) or self.stake(key, text)

    def objection(self, record: Record | None, text: Any) -> Answer | None:
        if not record or self.has_expired(record):
            return None
        if record["text"] != text:
            return self.reused()
        if "answer" in record:
            return self.replay(record)
        return None if self.has_lapsed(record) else self.in_flight()

    def stake(self, key: str, text: Any) -> Answer:
        record = {"text": text, "token": fresh_id(), "at": self.now(), "holder": os.getpid()}
        self.journal.put(key, record)
        return Answer(CLAIMED, record["token"])

    def complete(self, key: str, token: str, text: Any) -> Answer:
        with self.journal.transaction() as changes:
            record = self.journal.read()[key]
            if not self.still_holds(record, token):
                return self.in_flight()
            note = self.apply(text)
            changes[key] = {**record, "answer": note}
        return Answer(201, note)

    def apply(self, text: Any) -> Record:
        note = {"id": fresh_id(), "text": text}
        self.journal.put(f"note {note['id']}", note)
        return note

    def now(self) -> float:
        return time.time()

    def has_lapsed(self, record: Record) -> bool:
        return bool(self.now() - record["at"] >= LEASE)

    def has_expired(self, record: Record) -> bool:
        return bool(self.now() - record["at"] >= RETENTION)

    def still_holds(self, record: Record, token: str) -> bool:
        return bool(record["token"] == token)

    def replay(self, record: Record) -> Answer:
        return Answer(201, record["answer"])

    def in_flight(self) -> Answer:
        return Answer(409, {"error": "in progress"})

    def reused(self) -> Answer:
        return Answer(422, {"error": "key reused"})
