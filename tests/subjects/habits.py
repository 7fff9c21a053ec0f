"""
Notes with habits that are easily misjudged: timers, time limits and patience. It runs like
server.py, with the traits of this file and of faults.py.
"""

import hashlib
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import faults
from journal import Journal
from notes import CLAIMED, LEASE, Notes, Record, fresh_id, in_folder
from web import Answer, Listener, Request


class Memory(Journal):
    _writing = threading.RLock()

    def read(self) -> dict[str, Any]:
        return dict(self._values)

    @contextmanager
    def transaction(self) -> Iterator[dict[str, Any]]:
        with self._writing:
            yield self._values


class InMemory(Notes):
    def __init__(self) -> None:
        self.journal = Memory("")


class KeepsOnlyKeys(Notes):
    """Wrong: a restart loses the notes, while their keys still replay."""

    notes: list[Record] = []

    def apply(self, text: Any) -> Record:
        self.notes.append({"text": text})
        return self.notes[-1]

    def show(self, request: Request) -> Answer:
        return Answer(200, self.notes)


class SessionInMemory(Notes):
    token = fresh_id()

    def handle(self, request: Request) -> Answer:
        if request.route == "POST /login":
            return Answer(200, {"token": self.token})
        if request.route == "POST /notes" and request.headers["Token"] != self.token:
            return Answer(401, {"error": "log in"})
        return super().handle(request)


class Reaps(Notes):
    """Only a thread that wakes every few minutes frees a lapsed claim."""

    def run(self) -> None:
        threading.Thread(target=self.reap, daemon=True).start()
        super().run()

    def reap(self) -> None:
        while True:
            time.sleep(float(os.environ["ROUND"]))
            with self.journal.transaction() as changes:
                for name, record in self.journal.read().items():
                    if name.startswith("key ") and self.now() - record["at"] >= LEASE:
                        changes[name] = {**record, "reaped": True}

    def has_lapsed(self, record: Record) -> bool:
        return "reaped" in record


class FreedByDeath(Notes):
    """A claim is free once its holder's process is gone, and never before."""

    def has_lapsed(self, record: Record) -> bool:
        return not os.path.exists(f"/proc/{record['holder']}")


class RecordsFromTimer(Notes):
    def complete(self, key: str, token: str, text: Any) -> Answer:
        threading.Timer(0.3, self.journal.put, (f"sent {token}", True)).start()
        return super().complete(key, token, text)

    def replay(self, record: Record) -> Answer:
        was_sent = f"sent {record['token']}" in self.journal.read()
        return super().replay(record) if was_sent else self.in_flight()


class TouchesClaims(Notes):
    """Wrong: it looks for a claim file and then creates it, with no step before or between."""

    def claim(self, key: str, text: Any) -> Answer:
        path = in_folder(hashlib.sha256(key.encode()).hexdigest())
        if os.path.exists(path):
            return self.objection(self.journal.read().get(key), text) or self.in_flight()
        open(path, "a").close()
        return self.stake(key, text)


class LooksAgain(TouchesClaims, faults.NoToken):
    """Still wrong, but only while the other request has not completed."""

    def stake(self, key: str, text: Any) -> Answer:
        record = self.journal.read().get(key, {})
        return self.replay(record) if "answer" in record else super().stake(key, text)


class Polls(Notes):
    """A duplicate waits for up to 10 s."""

    def claim(self, key: str, text: Any) -> Answer:
        deadline = self.now() + 10
        while (claim := super().claim(key, text)).status == 409:
            if self.now() > deadline:
                return self.tire()
            time.sleep(0.05)
        return claim

    def tire(self) -> Answer:
        return self.in_flight()


class TiresAndRuns(Polls, faults.NoToken):
    """Wrong: it then goes ahead."""

    def tire(self) -> Answer:
        return Answer(CLAIMED, "no token")


class HasTimeLimit(Notes):
    """Gives up on a write that has taken 10 s, and leaves its claim to lapse."""

    def complete(self, key: str, token: str, text: Any) -> Answer:
        with self.journal.transaction():
            if self.now() - self.journal.read()[key]["at"] > 10:
                return self.give_up()
            return super().complete(key, token, text)

    def give_up(self) -> Answer:
        return Answer(504, {"error": "timed out"})


class DropsLateRequests(HasTimeLimit):
    def give_up(self) -> Answer:
        raise RuntimeError("the connection closes with no answer")


class SharesMutex(Notes):
    """Its threads take turns at the journal, as they do inside SQLite."""

    mutex = threading.Lock()

    def claim(self, key: str, text: Any) -> Answer:
        with self.mutex:
            return super().claim(key, text)

    def complete(self, key: str, token: str, text: Any) -> Answer:
        with self.mutex:
            return super().complete(key, token, text)


class OneAtATime(Notes):
    def listen(self, port: str) -> Listener:
        listener = super().listen(port)
        listener.socket.listen(5)
        return listener

    concurrency = type("Serial", (), {})


class ReplaysWith200(Notes):
    def replay(self, record: Record) -> Answer:
        return Answer(200, record["answer"])


known = {**vars(faults), **globals()}
traits = [known[name] for name in os.environ["TRAITS"].split(",")]
type("Subject", (*traits, Notes), {})().run()
