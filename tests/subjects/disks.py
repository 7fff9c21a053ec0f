"""
Servers that keep their own files, and serve one write at a time under a lock. All are safe against
a kill. They differ in what they sync, and so in what a power cut leaves.
"""

import fcntl
import hashlib
import json
import os
import threading
import time
from contextlib import suppress
from typing import Any

from compose import launch
from notes import Notes, Record, fresh_id, in_folder
from web import Answer, Request


def sync_folder(name: str = ".") -> None:
    folder = os.open(in_folder(name), os.O_RDONLY)
    os.fsync(folder)
    os.close(folder)


def read_lines(name: str) -> list[Record]:
    """Passes over a line that a crash has torn."""
    records = []
    with suppress(FileNotFoundError), open(in_folder(name), "rb") as file:
        for line in file:
            with suppress(ValueError):
                records.append(json.loads(line))
    return records


class Disk(Notes):
    """One log, in which each note has its key. It is synced before any answer."""

    def __init__(self) -> None:
        os.makedirs(in_folder("claims"), exist_ok=True)
        for name in "notes.jsonl", "keys.jsonl", "lock":
            open(in_folder(name), "a").close()
        sync_folder()

    def show(self, request: Request) -> Answer:
        return Answer(200, [note["text"] for note in self.notes()])

    def write(self, request: Request) -> Answer:
        key, text = str(self.key_of(request)), self.text_of(request)
        with open(in_folder("lock")) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            id = self.id_for(key)
            note = next((note for note in self.notes() if note["id"] == id), None)
            if not note:
                note = {"id": id, "text": text}
                self.add(note)
        return Answer(201, note) if note["text"] == text else self.reused()

    def id_for(self, key: str) -> Any:
        return hashlib.sha256(key.encode()).hexdigest()

    def notes(self) -> list[Record]:
        return read_lines("notes.jsonl")

    def add(self, note: Record) -> None:
        self.append("notes.jsonl", note)

    def append(self, name: str, record: Record, flags: int = 0) -> None:
        descriptor = os.open(in_folder(name), os.O_WRONLY | os.O_APPEND | os.O_CREAT | flags, 0o600)
        with open(descriptor, "ab") as file:
            file.write(b"\n" + json.dumps(record).encode())
            file.flush()
            self.sync(name, descriptor)

    def sync(self, name: str, descriptor: int) -> None:
        os.fdatasync(descriptor)


class SyncsNothing(Disk):
    def sync(self, name: str, descriptor: int) -> None:
        pass


class OpensWithDsync(SyncsNothing):
    def append(self, name: str, record: Record, flags: int = 0) -> None:
        super().append(name, record, flags | os.O_DSYNC)


class StartsAgainstADeadline(Disk):
    """Correct: it serves while it still starts, and gives up if that seems to take too long."""

    def run(self) -> None:
        threading.Thread(target=self.finish_starting, daemon=True).start()
        super().run()

    def finish_starting(self) -> None:
        deadline = time.monotonic() + 40
        for _ in range(4):
            time.sleep(2)
            if time.monotonic() > deadline:
                self.give_up()

    def give_up(self) -> None:
        os._exit(1)


class GivesUpSlowly(StartsAgainstADeadline):
    """Correct too. It takes a while to shut down, so its end cuts the next request off."""

    is_ending = False

    def give_up(self) -> None:
        self.is_ending = True

    def write(self, request: Request) -> Answer:
        if self.is_ending:
            os._exit(1)
        return super().write(request)


class KeyLog(Disk):
    """A second log says which note a key stands for, before that note is written."""

    def id_for(self, key: str) -> Any:
        record = next((line for line in read_lines("keys.jsonl") if line["key"] == key), None)
        if not record:
            record = {"key": key, "id": fresh_id()}
            self.append("keys.jsonl", record)
        return record["id"]


class ClaimFiles(Disk):
    """A file for each key says which note it stands for, before that note is written."""

    def id_for(self, key: str) -> Any:
        name = f"claims/{super().id_for(key)}"
        if not read_lines(name):
            self.append(name, {"id": fresh_id()})
        self.sync_claims()
        return read_lines(name)[0]["id"]

    def sync_claims(self) -> None:
        sync_folder("claims")


class Snapshots(Disk):
    """Replaces the whole file at each write."""

    def add(self, note: Record) -> None:
        with open(in_folder("notes.new"), "w") as draft:
            draft.writelines(json.dumps(line) + "\n" for line in [*self.notes(), note])
            draft.flush()
            self.sync("notes.new", draft.fileno())
        os.replace(in_folder("notes.new"), in_folder("notes.jsonl"))
        sync_folder()


# The faults.


class LeavesKeysUnsynced(KeyLog):
    def sync(self, name: str, descriptor: int) -> None:
        if name != "keys.jsonl":
            super().sync(name, descriptor)


class LeavesFolderUnsynced(ClaimFiles):
    def sync_claims(self) -> None:
        pass


class RenamesUnsyncedData(SyncsNothing, Snapshots):
    pass


if __name__ == "__main__":
    launch(Disk, globals())
