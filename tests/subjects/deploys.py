"""Traits of Notes for how it boots, how it stops, and how it keeps a slow request's claim."""

import os
import signal
import threading
import time
from typing import Any

from compose import launch
from notes import LEASE, Notes, Record
from web import Answer, Request


class FreesClaimsAtBoot(Notes):
    """The fault: it takes every open claim for a leftover of its own last life."""

    def run(self) -> None:
        with self.journal.transaction() as changes:
            for name, record in self.journal.read().items():
                is_claim = name.startswith("key ") and record and "answer" not in record
                if is_claim and self.is_leftover(record):
                    changes[name] = {**record, "token": None}
        super().run()

    def is_leftover(self, record: Record) -> bool:
        return True

    def has_lapsed(self, record: Record) -> bool:
        return record["token"] is None or super().has_lapsed(record)


class FreesOnlyDeadClaimsAtBoot(FreesClaimsAtBoot):
    """Correct, though it has no lease: nothing but a boot frees a claim."""

    def is_leftover(self, record: Record) -> bool:
        return not os.path.exists(f"/proc/{record['holder']}")

    def has_lapsed(self, record: Record) -> bool:
        return record["token"] is None

    def has_expired(self, record: Record) -> bool:
        return False


class ShutsStoreAfterError(Notes):
    """Correct: like many embedded stores, it takes no write after an I/O error until it reopens."""

    is_broken = False

    def write(self, request: Request) -> Answer:
        if self.is_broken:
            return Answer(503, {"error": "the store is shut down"})
        try:
            with self.journal.transaction():
                return super().write(request)
        except OSError:
            self.is_broken = True
            raise


class Drains(Notes):
    """On SIGTERM it takes no more connections, and exits once its requests have ended."""

    def run(self) -> None:
        listener: Any = self.listen(os.environ["PORT"])
        listener.daemon_threads = False
        signal.signal(signal.SIGTERM, self.stop)
        with listener:
            listener.serve_forever(poll_interval=3600)

    def stop(self, number: int, frame: object) -> None:
        raise SystemExit


class FreesClaimsOnSigterm(Drains):
    """The fault: it hands back its claims, and then lets their requests finish."""

    def stop(self, number: int, frame: object) -> None:
        with self.journal.transaction() as changes:
            for name, record in self.journal.read().items():
                if record.get("holder") == os.getpid() and "answer" not in record:
                    changes[name] = {**record, "at": self.now() - LEASE}
        super().stop(number, frame)

    def still_holds(self, record: Record, token: str) -> bool:
        return True


class Heartbeat(Notes):
    """Each request starts a thread that renews its claim."""

    def complete(self, key: str, token: str, text: Any) -> Answer:
        has_ended = threading.Event()
        threading.Thread(target=self.beat, args=(key, token, has_ended), daemon=True).start()
        try:
            return super().complete(key, token, text)
        finally:
            has_ended.set()

    def beat(self, key: str, token: str, has_ended: threading.Event) -> None:
        while not has_ended.wait(LEASE / 3):
            self.renew(key, token)

    def renew(self, key: str, token: str) -> None:
        with self.journal.transaction() as changes:
            record = self.journal.read()[key]
            if self.still_holds(record, token) and "answer" not in record:
                changes[key] = {**record, "at": self.now()}


class BeatsOnce(Heartbeat):
    """The fault: a one-shot timer in place of a repeating one."""

    def beat(self, key: str, token: str, has_ended: threading.Event) -> None:
        time.sleep(LEASE / 3)
        self.renew(key, token)


if __name__ == "__main__":
    launch(Notes, globals())
