"""Notes whose keys are tidied only by a timer of the kernel's. $TRAITS names the class."""

import ctypes
import os
import signal
import struct
import threading
import time

from notes import LEASE, Notes, Record

ROUND = 30


class Swept(Notes):
    """Correct, provided that something calls `sweep` every round."""

    def sweep(self) -> None:
        with self.journal.transaction() as changes:
            for name, record in self.journal.read().items():
                if name.startswith("key ") and self.now() - record["at"] >= LEASE:
                    changes[name] = {**record, "swept": True}

    def has_lapsed(self, record: Record) -> bool:
        return "swept" in record


class OnTimerfd(Swept):
    def run(self) -> None:
        libc = ctypes.CDLL(None)
        timer = libc.timerfd_create(time.CLOCK_MONOTONIC, 0)
        libc.timerfd_settime(timer, 0, struct.pack("4q", ROUND, 0, ROUND, 0), None)
        threading.Thread(target=self.sweep_at_each_ring, args=(timer,), daemon=True).start()
        super().run()

    def sweep_at_each_ring(self, timer: int) -> None:
        while os.read(timer, 8):
            self.sweep()


class OnAlarm(Swept):
    def run(self) -> None:
        signal.signal(signal.SIGALRM, self.ring)
        signal.alarm(ROUND)
        super().run()

    def ring(self, number: int, frame: object) -> None:
        signal.alarm(ROUND)
        self.sweep()


class Forgets(Notes):
    """The fault: a sweep drops finished keys too, long before their retention is over."""

    def has_expired(self, record: Record) -> bool:
        return "swept" in record


traits = [globals()[name] for name in os.environ["TRAITS"].split(",")]
type("Subject", tuple(traits), {})().run()
