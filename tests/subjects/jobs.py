"""
A server that leaves each note to a job in a table, and the poller that does it (`jobs.py work`).
A job that is taken stays out of sight for five minutes. It is correct but for its traits.
"""

import json
import os
import sqlite3
import sys
import threading
import time
from http.client import HTTPConnection, HTTPException
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from compose import launch
from notes import fresh_id
from tables import Tables
from web import Answer, Request

VISIBILITY_TIMEOUT = 300
POLL_INTERVAL = 2


class Job(NamedTuple):
    id: str
    text: str


class Jobs(Tables):
    schema = Tables.schema + (
        "CREATE TABLE IF NOT EXISTS jobs(id PRIMARY KEY, text, visible_at);"
        "CREATE TABLE IF NOT EXISTS marks(id PRIMARY KEY);"
    )

    def accept(self, database: sqlite3.Connection, id: str, text: str) -> None:
        database.execute("INSERT INTO jobs VALUES(?, ?, 0)", [id, text])

    def handle(self, request: Request) -> Answer:
        if request.route == "GET /jobs":
            return Answer(200, {"unfinished": self.count_unfinished()})
        return super().handle(request)

    def count_unfinished(self) -> int:
        return len(self.column("SELECT id FROM jobs"))

    def work(self) -> None:
        while True:
            try:
                if job := self.take():
                    self.process(job)
                    continue
            except (sqlite3.Error, OSError, HTTPException) as error:
                print("left for another try:", error, file=sys.stderr)
            time.sleep(POLL_INTERVAL)

    def take(self) -> Job | None:
        with self.transaction() as database:
            now = time.time()
            row = database.execute("SELECT * FROM jobs WHERE visible_at <= ?", [now]).fetchone()
            if not row:
                return None
            database.execute(
                "UPDATE jobs SET visible_at = ? WHERE id = ?", [now + VISIBILITY_TIMEOUT, row[0]]
            )
            return Job(*row[:2])

    def process(self, job: Job) -> None:
        self.perform(job)
        self.acknowledge(job)

    def perform(self, job: Job) -> None:
        with self.transaction() as database:
            if self.mark(database, job):
                self.add_note(database, job)

    def acknowledge(self, job: Job) -> None:
        with self.transaction() as database:
            database.execute("DELETE FROM jobs WHERE id = ?", [job.id])

    def is_marked(self, job: Job) -> bool:
        return bool(self.column("SELECT id FROM marks WHERE id = ?", job.id))

    def mark(self, database: sqlite3.Connection, job: Job) -> bool:
        """False if the job had its mark already."""
        return database.execute("INSERT OR IGNORE INTO marks VALUES(?)", [job.id]).rowcount == 1

    def add_note(self, database: sqlite3.Connection, job: Job) -> None:
        database.execute("INSERT INTO notes VALUES(?, ?)", job)


class WorksInServer(Jobs):
    def run(self) -> None:
        threading.Thread(target=self.work, daemon=True).start()
        super().run()


class Charges(Jobs):
    """Each job also calls the provider at $PROVIDER_URL."""

    def perform(self, job: Job) -> None:
        provider = HTTPConnection(urlsplit(os.environ["PROVIDER_URL"]).netloc, timeout=10)
        headers = {"Idempotency-Key": self.charge_key(job), "Content-Type": "application/json"}
        provider.request("POST", "/charges", json.dumps(self.charge(job)).encode(), headers)
        status = provider.getresponse().status
        provider.close()
        if status >= 500:
            raise OSError(f"the provider answered {status}")
        super().perform(job)

    def charge_key(self, job: Job) -> str:
        return job.id

    def charge(self, job: Job) -> dict[str, Any]:
        return {"description": job.text}


# The faults.


class LogsJobs(Jobs):
    def process(self, job: Job) -> None:
        print("took a job", file=sys.stderr)
        super().process(job)


class EffectThenMark(Jobs):
    def perform(self, job: Job) -> None:
        if self.is_marked(job):
            return
        with self.transaction() as database:
            self.add_note(database, job)
        with self.transaction() as database:
            self.mark(database, job)


class MarkThenEffect(Jobs):
    def perform(self, job: Job) -> None:
        with self.transaction() as database:
            is_new = self.mark(database, job)
        if is_new:
            with self.transaction() as database:
                self.add_note(database, job)


class AcknowledgesFirst(Jobs):
    def process(self, job: Job) -> None:
        self.acknowledge(job)
        self.perform(job)


class SwallowsErrors(Jobs):
    def perform(self, job: Job) -> None:
        try:
            super().perform(job)
        except sqlite3.Error as error:
            print("ignored:", error, file=sys.stderr)


class ChecksThenActs(Jobs):
    """The note and the mark are one transaction, but the look for the mark comes before it."""

    def perform(self, job: Job) -> None:
        if not self.is_marked(job):
            with self.transaction() as database:
                self.add_note(database, job)
                self.mark(database, job)


class NeverRedelivers(Jobs):
    def take(self) -> Job | None:
        with self.transaction() as database:
            row = database.execute("SELECT id, text FROM jobs WHERE visible_at = 0").fetchone()
            if row:
                database.execute("UPDATE jobs SET visible_at = NULL WHERE id = ?", row[:1])
        return Job(*row) if row else None


class ChargesUnderFreshKey(Charges):
    def charge_key(self, job: Job) -> str:
        return fresh_id()


class StampsCharges(Charges):
    def charge(self, job: Job) -> dict[str, Any]:
        return {**super().charge(job), "sent_at": int(time.time())}


# Workers that cannot be judged.


class WatchesWrongQueue(Jobs):
    def work(self) -> None:
        print("waiting for jobs on the queue 'staging'", file=sys.stderr)
        while True:
            time.sleep(60)


class CrashesOnEveryJob(Jobs):
    def take(self) -> Job | None:
        if self.count_unfinished():
            raise SystemExit("cannot load the template for a note")
        return None


class CrashesAfterUncleanEnd(Jobs):
    """Leaves a file behind when it is killed, and will not start while that is there."""

    def work(self) -> None:
        try:
            open(os.path.join(os.environ["DIR"], "worker.pid"), "x").close()
        except FileExistsError:
            raise SystemExit("worker.pid exists: is another worker running?")
        super().work()


if __name__ == "__main__":
    launch(Jobs, globals())
