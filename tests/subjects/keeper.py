"""A correct server that keeps its data at $STORE, wherever that is, for the tests of the guard.

$KIND chooses the store. $HABITS lists what else it does to files and sockets, with commas.
"""

import contextlib
import ctypes
import fcntl
import glob
import hashlib
import json
import logging
import logging.handlers
import mmap
import os
import socket
import sqlite3
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

STORE = os.environ.get("STORE") or os.environ["DIR"] + "/store"
HABITS = os.environ.get("HABITS", "").split(",")
DAY = 86400


class Database:
    def __init__(self) -> None:
        self.run("create table if not exists lines(line)")

    def run(self, statement: str, *values: str) -> list[str]:
        with contextlib.closing(sqlite3.connect(STORE, isolation_level=None)) as database:
            return [row[0] for row in database.execute(statement, values)]

    def add(self, line: str) -> None:
        self.run("insert into lines values(?)", line)

    def lines(self) -> list[str]:
        return self.run("select line from lines")


class Appended:
    """Opens its file once, and reads it through the same descriptor."""

    def __init__(self) -> None:
        self.file = open(STORE, "a+b", buffering=0)

    def add(self, line: str) -> None:
        self.file.write(line.encode() + b"\n")

    def lines(self) -> list[str]:
        return os.pread(self.file.fileno(), 1 << 24, 0).decode().splitlines()


class Segments:
    """Starts a new file at each start, and never changes an old one."""

    def __init__(self) -> None:
        self.file = open(f"{STORE}/{len(os.listdir(STORE)) + 1:06}.log", "ab", buffering=0)

    def add(self, line: str) -> None:
        self.file.write(line.encode() + b"\n")

    def lines(self) -> list[str]:
        paths = sorted(glob.glob(STORE + "/*.log"))
        return [line for path in paths for line in open(path).read().splitlines()]


class Rewritten:
    """Replaces its whole file at each change, and once as it starts."""

    def __init__(self) -> None:
        self.save(self.lines())

    def save(self, lines: list[str]) -> None:
        with open(STORE + ".new", "w") as draft:
            draft.writelines(line + "\n" for line in lines)
        os.replace(STORE + ".new", STORE)

    def add(self, line: str) -> None:
        self.save([*self.lines(), line])

    def lines(self) -> list[str]:
        return open(STORE).read().splitlines()


class Records:
    def add(self, line: str) -> None:
        with open(f"{STORE}/{hashlib.sha256(line.encode()).hexdigest()}.json", "x") as record:
            record.write(line)

    def lines(self) -> list[str]:
        return [open(path).read() for path in glob.glob(STORE + "/*.json")]


class Mapped:
    def __init__(self) -> None:
        self.memory = mmap.mmap(os.open(STORE, os.O_RDWR), 0)

    def add(self, line: str) -> None:
        self.memory[0] = ord(line[0])

    def lines(self) -> list[str]:
        return []


def call_elsewhere() -> None:
    place = os.environ["ELSEWHERE"]
    with socket.socket(socket.AF_INET if place.isdigit() else socket.AF_UNIX) as call:
        call.connect(("127.0.0.1", int(place)) if place.isdigit() else place)
        call.send(b"hello")


def keep_house() -> None:
    logging.warning("a write came, which fills a line")
    with open("logs/" + time.strftime("%Y-%m-%d.txt"), "a") as daily:
        daily.write("a write came\n")
    with open("both-ways.out", "a+") as log:
        log.write("a write came\n")
    for path in "server.pid", ".cache/count", "var/cache/count":
        count = int(open(path).read())
        with open(path + ".new", "w") as draft:
            draft.write(str(count + 1))
        os.replace(path + ".new", path)
    with tempfile.NamedTemporaryFile(buffering=0) as scrap:
        scrap.write(b"scrap")
        assert open(scrap.name).read() == "scrap"


def sweep(started: float) -> None:
    while time.time() < started + DAY / 2:
        time.sleep(DAY / 24)
    open("trash.txt").read()
    os.unlink("trash.txt")


class Handler(BaseHTTPRequestHandler):
    def log_message(self, format: str, *arguments: object) -> None:
        pass

    def answer(self, status: int, value: object) -> None:
        body = json.dumps(value).encode()
        head = f"HTTP/1.0 {status} X\r\nContent-Length: {len(body)}\r\n\r\n"
        self.wfile.write(head.encode() + body)

    def do_GET(self) -> None:
        self.answer(200, [json.loads(line)[1] for line in store.lines()])

    def do_POST(self) -> None:
        text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]
        key = self.headers["Idempotency-Key"]
        if "keeps-house" in HABITS:
            keep_house()
        if "calls-in-write" in HABITS:
            call_elsewhere()
        if "notifies" in HABITS:
            with contextlib.suppress(OSError):
                call_elsewhere()
        with open(os.environ["DIR"] + "/turn", "a") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            known = dict(json.loads(line) for line in store.lines())
            if key not in known:
                store.add(json.dumps([key, text]))
        self.answer(201 if known.get(key, text) == text else 422, {"text": text})


if "hides" in HABITS:
    ctypes.CDLL(None).prctl(4, 0)  # PR_SET_DUMPABLE
if "keeps-house" in HABITS:
    logging.root.addHandler(logging.handlers.RotatingFileHandler("app.log", "a", 60, 2))
if "calls-at-start" in HABITS:
    call_elsewhere()
if "reports" in HABITS:
    with contextlib.suppress(OSError):
        call_elsewhere()
if "sweeps" in HABITS:
    threading.Thread(target=sweep, args=(time.time(),), daemon=True).start()
if "tidies-at-start" in HABITS and time.time() > float(open("trash.txt").read()) + DAY / 2:
    os.truncate("trash.txt", 0)
store = globals()[os.environ.get("KIND", "Database")]()
HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
