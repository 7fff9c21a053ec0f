"""Traits by which correct servers differ."""

import os
import threading
import time
from socketserver import ForkingMixIn
from typing import Any

from notes import LEASE, RETENTION, Notes, Record, fresh_id, in_folder
from resp import Redis
from web import Answer, Request, post


class OneTransaction(Notes):
    def write(self, request: Request) -> Answer:
        with self.journal.transaction():
            return super().write(request)


class NoticesDeath(Notes):
    def has_lapsed(self, record: Record) -> bool:
        return super().has_lapsed(record) or not os.path.exists(f"/proc/{record['holder']}")


class NoLease(Notes):
    def has_lapsed(self, record: Record) -> bool:
        return False

    def has_expired(self, record: Record) -> bool:
        return "answer" in record and super().has_expired(record)


class OneExpiry(Notes):
    """A claim lasts as long as a record does: 10 minutes."""

    def has_lapsed(self, record: Record) -> bool:
        return False

    def has_expired(self, record: Record) -> bool:
        return bool(self.now() - record["at"] >= 600)


class RecordsAfterAnswering(Notes):
    """A key stays in flight until its answer has gone out, or its lease has lapsed."""

    def complete(self, key: str, token: str, text: Any) -> Answer:
        answer = super().complete(key, token, text)
        return answer._replace(afterwards=lambda: self.journal.put(f"sent {token}", True))

    def replay(self, record: Record) -> Answer:
        was_sent = f"sent {record['token']}" in self.journal.read()
        return super().replay(record) if was_sent or self.has_lapsed(record) else self.in_flight()


class WholeSeconds(Notes):
    def now(self) -> float:
        return int(time.time())


class LeaseByFileTime(Notes):
    def stake(self, key: str, text: Any) -> Answer:
        claim = super().stake(key, text)
        open(in_folder(claim.body), "x").close()
        return claim

    def has_lapsed(self, record: Record) -> bool:
        return time.time() - os.stat(in_folder(record["token"])).st_mtime >= LEASE


class Sweeps(Notes):
    """Only a thread that sleeps for an hour at a time ever frees a key."""

    def run(self) -> None:
        threading.Thread(target=self.sweep, daemon=True).start()
        super().run()

    def sweep(self) -> None:
        while True:
            time.sleep(3600)
            with self.journal.transaction() as changes:
                for name, record in self.journal.read().items():
                    if name.startswith("key ") and record and self.now() - record["at"] > RETENTION:
                        changes[name] = None

    def has_expired(self, record: Record) -> bool:
        return False


class Fidgets(Notes):
    """Takes a step more for six keys in a row, and then not for the next six."""

    def complete(self, key: str, token: str, text: Any) -> Answer:
        if len(self.journal.under("key ")) // 6 % 2:
            self.journal.put("busy", fresh_id())
        return super().complete(key, token, text)


class Forks(Notes):
    concurrency = ForkingMixIn


class Daemonises(Notes):
    def run(self) -> None:
        if os.fork():
            return
        os.setsid()
        if not os.fork():
            super().run()


class Store(Notes):
    """Keeps the keys and notes of servers that are UsesStore, by its own clock."""

    def handle(self, request: Request) -> Answer:
        if request.route == "POST /claim":
            return self.claim(*request.json())
        if request.route == "POST /complete":
            return self.complete(*request.json())
        return self.show(request)


class Publishes(Notes):
    """Tells Redis of each note, and keeps nothing there."""

    def apply(self, text: Any) -> Record:
        Redis()("PUBLISH", "notes", text)
        return super().apply(text)


class UsesStore(Notes):
    def claim(self, key: str, text: Any) -> Answer:
        return post(os.environ["STORE_PORT"], "/claim", [key, text])

    def complete(self, key: str, token: str, text: Any) -> Answer:
        return post(os.environ["STORE_PORT"], "/complete", [key, token, text])

    def show(self, request: Request) -> Answer:
        return post(os.environ["STORE_PORT"], "/notes", None)
