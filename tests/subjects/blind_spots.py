"""
Notes with designs on which a map of the steps, a fault or a verdict could go astray. It runs like
server.py, with the traits of this file, of designs.py and of faults.py.
"""

import asyncio
import fcntl
import json
import mmap
import os
import sqlite3
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from glob import glob
from itertools import count
from typing import Any

import designs
import faults
from journal import Journal
from notes import CLAIMED, Notes, Record, fresh_id, in_folder
from web import Answer, Handler, Listener, Request


class NotesApart(Notes):
    """Wrong: a note goes to a file of its own, and its answer is recorded afterwards."""

    def notes_file(self) -> str:
        return in_folder("notes")

    def apply(self, text: Any) -> Record:
        with open(self.notes_file(), "a") as file:
            file.write(f"{text}\n")
        return {"id": fresh_id(), "text": text}

    def show(self, request: Request) -> Answer:
        return Answer(200, [open(name).read() for name in glob(in_folder("notes*"))])


class NamedAtStart(NotesApart):
    """The file's name is new at each start, and need not have a digit in it."""

    name = "".join(filter(str.isalpha, tempfile.mktemp(dir="")))

    def notes_file(self) -> str:
        return in_folder(f"notes-{self.name}")


class NamedByMinute(NotesApart):
    def notes_file(self) -> str:
        return in_folder(f"notes-{int(self.now() // 60)}")


class RetryRenewsLease(Notes):
    def claim(self, key: str, text: Any) -> Answer:
        with self.journal.transaction() as changes:
            answer = super().claim(key, text)
            if answer.status == self.in_flight().status:
                changes[key] = {**self.journal.read()[key], "at": self.now()}
            return answer


class KeysByYear(Notes):
    def claim(self, key: str, text: Any) -> Answer:
        with self.journal.transaction() as changes:
            record = self.journal.read().get(key)
            if record and time.gmtime(record["at"]).tm_year != time.gmtime(self.now()).tm_year:
                changes[key] = None
            return super().claim(key, text)


class KeysByToken(Notes):
    def key_of(self, request: Request) -> str | None:
        return f"{request.headers['Authorization']} {super().key_of(request)}"


class ReplaysAscii(Notes):
    def replay(self, record: Record) -> Answer:
        text = record["answer"]["text"].encode("ascii", "replace").decode()
        return Answer(201, {**record["answer"], "text": text})


class OneFileOfNotes(Notes):
    """Each note rewrites the file of all, under a lock that only its own key takes."""

    def complete(self, key: str, token: str, text: Any) -> Answer:
        with open(in_folder(f"lock {key}"), "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            notes = [*self.notes(), text]
            with open(in_folder(token), "w") as draft:
                json.dump(notes, draft)
            os.rename(draft.name, in_folder("notes"))
        return super().complete(key, token, text)

    def notes(self) -> Any:
        return json.load(open(in_folder("notes"))) if os.path.exists(in_folder("notes")) else []

    def show(self, request: Request) -> Answer:
        return Answer(200, self.notes())


class SyncsInParts(Notes):
    """A note counts once its line is whole. It is written from several buffers, and synced."""

    def apply(self, text: Any) -> Record:
        file = os.open(in_folder("notes"), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        self.write_parts(file, [b"", f"\n{text}".encode(), b" ends"])
        os.fsync(file)
        os.close(file)
        return {"id": fresh_id(), "text": text}

    def write_parts(self, file: int, parts: list[bytes]) -> None:
        whole, written = b"".join(parts), os.writev(file, parts)
        while written < len(whole):
            written += os.write(file, whole[written:])

    def show(self, request: Request) -> Answer:
        lines = [line for name in glob(in_folder("notes")) for line in open(name)]
        return Answer(200, [line for line in lines if " ends" in line])


class TrustsWrite(SyncsInParts):
    def write_parts(self, file: int, parts: list[bytes]) -> None:
        os.writev(file, parts)


class OnlyBindsKey(Notes):
    """Right: duplicates run side by side, and the first to commit wins."""

    def has_lapsed(self, record: Record) -> bool:
        return True


class ClaimsForAnInstant(Notes):
    """Its claim is gone without a trace as soon as the clock has moved. The fence still holds."""

    def objection(self, record: Record | None, text: Any) -> Answer | None:
        is_gone = record and "answer" not in record and self.now() > record["at"]
        return None if is_gone else super().objection(record, text)


class ReuseIs409(Notes):
    def reused(self) -> Answer:
        return self.in_flight()


class BusyIs429(Notes):
    def in_flight(self) -> Answer:
        return Answer(429, {"error": "in progress"})


class ReplaysWith409(Notes):
    def replay(self, record: Record) -> Answer:
        return Answer(409, record["answer"])


class OneGate(Notes):
    """Wrong: every write passes one gate, which a request that is killed inside leaves shut."""

    def claim(self, key: str, text: Any) -> Answer:
        try:
            os.mkdir(in_folder("gate"))
        except FileExistsError:
            return Answer(503, {"error": "the gate is shut"})
        try:
            return super().claim(key, text)
        finally:
            os.rmdir(in_folder("gate"))


class FreesKeyOnFailure(Notes):
    def complete(self, key: str, token: str, text: Any) -> Answer:
        try:
            return super().complete(key, token, text)
        except OSError:
            self.journal.put(key, None)
            raise


class AsksFirst(Notes):
    """Between claim and write it takes a step that has nothing to do with its store of keys."""

    def apply(self, text: Any) -> Record:
        with open(in_folder("draft"), "ab", buffering=0) as file:
            file.write(b".")
        return super().apply(text)


class ExitsOnFailure(Notes):
    def write(self, request: Request) -> Answer:
        try:
            return super().write(request)
        except OSError as error:
            print("giving up on", error, flush=True)
            os._exit(70)


class KeepsMutexOnFailure(Notes):
    """Wrong: after an error no write of this process ever ends."""

    mutex = threading.Lock()

    def handle(self, request: Request) -> Answer:
        self.mutex.acquire()
        answer = super().handle(request)
        self.mutex.release()
        return answer


class RecoversAtStart(Notes):
    """A duplicate waits for its holder, and only a start frees the claims of the dead."""

    def run(self) -> None:
        for name, record in self.journal.read().items():
            if name.startswith("key ") and record and "answer" not in record:
                if not os.path.exists(f"/proc/{record['holder']}"):
                    self.journal.put(name, None)
        super().run()

    def has_lapsed(self, record: Record) -> bool:
        return False

    def claim(self, key: str, text: Any) -> Answer:
        while (claim := super().claim(key, text)).status == 409:
            time.sleep(1)
        return claim


class PatientWithTheLiving(Notes):
    """A holder that is alive keeps its claim for three hours."""

    def has_lapsed(self, record: Record) -> bool:
        is_alive = os.path.exists(f"/proc/{record['holder']}")
        return bool(self.now() - record["at"] >= (3 * 3600 if is_alive else 60))


class Snapshots(Journal):
    """Wrong: it answers from memory, and saves a minute later."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self._values = json.load(open(path)) if os.path.exists(path) else {}

    def read(self) -> dict[str, Any]:
        return dict(self._values)

    @contextmanager
    def transaction(self) -> Iterator[dict[str, Any]]:
        yield self._values
        threading.Timer(60, self.save).start()

    def save(self) -> None:
        with self._reading, open(self.path, "w") as file:
            json.dump(self.read(), file)


class SavesLate(Notes):
    def __init__(self) -> None:
        self.journal = Snapshots(in_folder("snapshot"))


class MapsItsNotes(Notes):
    """Wrong, where no step shows it: a note is in the mapping before its answer is recorded."""

    def __init__(self) -> None:
        super().__init__()
        file = os.open(in_folder("notes.map"), os.O_RDWR | os.O_CREAT)
        os.ftruncate(file, 1 << 20)
        self.notes = mmap.mmap(file, 0)

    def apply(self, text: Any) -> Record:
        self.notes.seek(self.notes.find(b"\0", 0))
        self.notes.write(f"{text}\n".encode())
        return {"text": text}

    def show(self, request: Request) -> Answer:
        return Answer(200, self.notes[:self.notes.find(b"\0", 0)].decode())


class Ticks(Notes):
    """A timer takes the journal's lock and writes to it, just as a request does."""

    def run(self) -> None:
        threading.Thread(target=self.tick, daemon=True).start()
        super().run()

    def tick(self) -> None:
        while True:
            time.sleep(0.05)
            self.journal.put("tick", self.now())


class TicksBetweenRequests(Notes):
    """The same, on the one thread that also serves."""

    concurrency = type("Serial", (), {})

    def run(self) -> None:
        listener = self.listen(os.environ["PORT"])
        listener.timeout = 0.02
        while True:
            listener.handle_request()
            self.journal.put("tick", self.now())


class Database(Journal):
    """The same map in SQLite, whose threads share their process's locks and a mutex."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        self.connection().execute("CREATE TABLE IF NOT EXISTS map (name PRIMARY KEY, value)")

    def connection(self) -> sqlite3.Connection:
        if not hasattr(self._open, "connection"):
            self._open.connection = sqlite3.connect(self.path, 20, isolation_level=None)
            self._open.connection.execute("PRAGMA synchronous = OFF")
        connection: sqlite3.Connection = self._open.connection
        return connection

    def read(self) -> dict[str, Any]:
        rows = self.connection().execute("SELECT name, value FROM map").fetchall()
        return {name: json.loads(value) for name, value in rows}

    @contextmanager
    def transaction(self) -> Iterator[dict[str, Any]]:
        database, changes = self.connection(), dict[str, Any]()
        is_outermost = not database.in_transaction
        database.execute("BEGIN IMMEDIATE" if is_outermost else "SELECT 1")
        scope: Any = database if is_outermost else nullcontext()
        with scope:
            yield changes
            database.executemany("REPLACE INTO map VALUES (?, ?)",
                                 [(name, json.dumps(value)) for name, value in changes.items()])


class OnSqlite(Notes):
    def __init__(self) -> None:
        self.journal = Database(in_folder("notes.db"))


class SharesItsLock(Ticks):
    """
    The threads of a process share one lock on the store, as in SQLite. After every other claim the
    timer has it already, as it may by chance, so the request does not take it.
    """

    claims, users, mutex = count(), 0, threading.Lock()
    is_wanted, has_begun, may_end = (threading.Semaphore(0) for _ in range(3))

    def __init__(self) -> None:
        super().__init__()
        self.gate = open(in_folder("gate"), "a")

    @contextmanager
    def store_lock(self) -> Iterator[None]:
        with self.mutex:
            if not self.users:
                fcntl.flock(self.gate, fcntl.LOCK_EX)
            self.users += 1
        yield
        with self.mutex:
            self.users -= 1
            if not self.users:
                fcntl.flock(self.gate, fcntl.LOCK_UN)

    def tick(self) -> None:
        while True:
            time.sleep(0.01)
            with self.store_lock():
                if self.is_wanted.acquire(blocking=False):
                    self.has_begun.release()
                    self.may_end.acquire()

    def claim(self, key: str, text: Any) -> Answer:
        with self.store_lock():
            return super().claim(key, text)

    def complete(self, key: str, token: str, text: Any) -> Answer:
        meets_timer = next(self.claims) % 2 == 0
        if meets_timer:
            self.is_wanted.release()
            self.has_begun.acquire()
        with self.store_lock():
            if meets_timer:
                self.may_end.release()
            return super().complete(key, token, text)


class ClaimOutlastsRecord(Notes):
    def has_lapsed(self, record: Record) -> bool:
        return bool(self.now() - record["at"] >= 300)

    def has_expired(self, record: Record) -> bool:
        return "answer" in record and bool(self.now() - record["at"] >= 30)


class NoLength(Notes):
    """The head and the body go out apart, and only the end of the connection ends the body."""

    def listen(self, port: str) -> Listener:
        class Unmeasured(Handler):
            def send(self, answer: Answer) -> None:
                self.connection.sendall(f"HTTP/1.0 {answer.status} -\r\n\r\n".encode())
                self.connection.sendall(json.dumps(answer.body).encode())

        listener = super().listen(port)
        listener.RequestHandlerClass = Unmeasured
        return listener


class EventLoop(Notes):
    """One thread serves all requests, and calls a Store on a connection of each call's own."""

    def run(self) -> None:
        asyncio.run(self.serve())

    async def serve(self) -> None:
        server = await asyncio.start_server(self.talk, "127.0.0.1", int(os.environ["PORT"]))
        await server.serve_forever()

    async def call(self, path: str, value: Any) -> Answer:
        reader, writer = await asyncio.open_connection("127.0.0.1", int(os.environ["STORE_PORT"]))
        body = json.dumps(value)
        writer.write(f"POST {path} HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        head, _, answer = (await reader.read()).partition(b"\r\n\r\n")
        writer.close()
        return Answer(int(head.split()[1]), json.loads(answer))

    async def respond(self, head: str, reader: asyncio.StreamReader) -> Answer:
        if head.startswith("GET"):
            return await self.call("/notes", None)
        headers = dict(line.split(": ", 1) for line in head.splitlines()[1:] if line)
        text = json.loads(await reader.readexactly(int(headers["Content-Length"])))["text"]
        key = f"key {headers['Idempotency-Key']}"
        claim = await self.call("/claim", [key, text])
        if claim.status != CLAIMED:
            return claim
        return await self.call("/complete", [key, claim.body, text])

    async def talk(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            answer = await self.respond((await reader.readuntil(b"\r\n\r\n")).decode(), reader)
            writer.write(f"HTTP/1.0 {answer.status} -\r\n\r\n{json.dumps(answer.body)}".encode())
        except (asyncio.IncompleteReadError, OSError):
            pass
        writer.close()


known = {**vars(designs), **vars(faults), **globals()}
traits = [known[name] for name in os.environ["TRAITS"].split(",") if name]
type("Subject", (*traits, Notes), {})().run()
