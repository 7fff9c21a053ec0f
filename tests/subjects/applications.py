"""Traits of real applications: what surrounds a write, and where its effects show."""

import os
import sys
import threading
import time
from typing import Any

from notes import Notes, Record, fresh_id, in_folder
from web import Answer, Request, post


class NeedsMigration(Notes):
    def run(self) -> None:
        if not os.path.exists(in_folder("migrated")):
            sys.exit("run the migrations first")
        super().run()


class LacksTable(Notes):
    """Every write fails, and only the log says why."""

    def write(self, request: Request) -> Answer:
        return Answer(500, {}, afterwards=lambda: print("no table: notes", file=sys.stderr))


class Logs(Notes):
    def show(self, request: Request) -> Answer:
        print('"GET /notes HTTP/1.1" 200', file=sys.stderr)
        return super().show(request)

    def write(self, request: Request) -> Answer:
        print("received, with password=hunter2", file=sys.stderr)
        return super().write(request)

    def apply(self, text: Any) -> Record:
        note = super().apply(text)
        print("applied", file=sys.stderr)
        return note


class NeedsLogin(Notes):
    """A token is good for 45 seconds, which is less than a lease."""

    def handle(self, request: Request) -> Answer:
        if request.route == "POST /login":
            return Answer(200, {"token": f"{self.now():.0f}"})
        if request.route == "POST /notes" and self.now() - int(request.headers["Token"] or 0) > 45:
            return Answer(401, {"error": "log in again"})
        return super().handle(request)


class NeedsParent(Notes):
    """There can be only one book, so the call that makes it must not be repeated."""

    def handle(self, request: Request) -> Answer:
        book = self.journal.read().get("book")
        if request.route == "POST /books" and not book:
            self.journal.put("book", 7)
            return Answer(201, {"id": 7})
        if request.route == "POST /notes" and request.json().get("book", "none") != book:
            return Answer(404, {"error": "no such book"})
        return super().handle(request)


class RateLimited(Notes):
    """Takes $ALLOWANCE writes, and then none until its limit is reset."""

    def handle(self, request: Request) -> Answer:
        if request.route == "POST /reset":
            self.journal.put("spent", len(self.journal.under("note ")))
            return Answer(200, {})
        return super().handle(request)

    def stake(self, key: str, text: Any) -> Answer:
        written = len(self.journal.under("note ")) - self.journal.read().get("spent", 0)
        if written >= int(os.environ["ALLOWANCE"]):
            return Answer(429, {"error": "slow down"})
        return super().stake(key, text)


class SecondPort(Notes):
    """Only $ADMIN_PORT shows the notes."""

    def run(self) -> None:
        admin = self.listen(os.environ["ADMIN_PORT"])
        admin.application = lambda request: Notes.show(self, request)
        threading.Thread(target=admin.serve_forever, args=(3600,), daemon=True).start()
        super().run()

    def show(self, request: Request) -> Answer:
        return Answer(403, {"error": "not on this port"})


class Paged(Notes):
    """Two notes a page, with the next one named in each of the usual ways."""

    def show(self, request: Request) -> Answer:
        notes = super().show(request).body
        if "text" in request.query:
            notes = [note for note in notes if note["text"] == request.query["text"]]
        start = int(request.query.get("from", 0))
        if start + 2 >= len(notes):
            return Answer(200, {"items": notes[start:], "next": None})
        link = f"/notes?from={start + 2}"
        page = {"items": notes[start:start + 2], "next": link, "cursor": start + 2}
        return Answer(200, page, {"Link": f'</notes>; rel="first", <{link}>; rel="next"'})


class PagesForever(Notes):
    def show(self, request: Request) -> Answer:
        return Answer(200, {"next": "/notes"})


class ShowsOnlyTheLatest(Notes):
    def show(self, request: Request) -> Answer:
        return Answer(200, super().show(request).body[-1:])


class Balance(Notes):
    def handle(self, request: Request) -> Answer:
        if request.route == "GET /balance":
            return Answer(200, {"cents": 10**6 - 250 * len(self.journal.under("note "))})
        return super().handle(request)


class Queued(Notes):
    """A write only queues a job."""

    def apply(self, text: Any) -> Record:
        job = {"id": fresh_id(), "text": text}
        self.journal.put(f"job {job['id']}", job)
        return job

    def handle(self, request: Request) -> Answer:
        if request.route == "GET /jobs":
            return Answer(200, len(self.journal.under("job ")))
        return super().handle(request)

    def run_jobs(self) -> None:
        for job in self.journal.under("job "):
            with self.journal.transaction() as changes:
                changes.update({f"job {job['id']}": None, f"note {job['id']}": job})


class Worker(Queued):
    def run(self) -> None:
        while True:
            self.run_jobs()
            time.sleep(0.02)


class AppliesLate(Queued):
    """Jobs run just after somebody has looked for them, so the first look always misses."""

    def handle(self, request: Request) -> Answer:
        answer = super().handle(request)
        if request.route.startswith("GET "):
            self.run_jobs()
        return answer


class Charges(Notes):
    def apply(self, text: Any) -> Record:
        self.journal.put(f"charge {fresh_id()}", text)
        return super().apply(text)

    def handle(self, request: Request) -> Answer:
        if request.route == "GET /charges":
            return Answer(200, self.journal.under("charge "))
        return super().handle(request)


class TellsOthers(Notes):
    """A write also reaches a file and a provider."""

    def apply(self, text: Any) -> Record:
        with open(in_folder("audit.txt"), "a") as audit:
            print(text, file=audit)
        post(os.environ["PROVIDER_PORT"], "/mail", text)
        return super().apply(text)
