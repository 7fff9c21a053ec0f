"""A notes server whose habits come from its environment, for `init` to find out.

Each key has a file in $DATA/records, with the request and the answer, so the marker is there too.
"""

import fcntl
import hashlib
import json
import os
import re
import secrets
import socket
import ssl
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from socketserver import ThreadingMixIn
from urllib.parse import urlsplit

ENV = os.environ
DATA = Path(ENV["DATA"])
STORE = ENV.get("STORE", "file")
RECORDS = DATA / "records" / (str(os.getpid()) if ENV.get("KEYS") == "own" else "")
LEASE_SECONDS = 10
RETENTION_SECONDS = 3600
notes: list[str] = []


def worded(name: str, usual: str, key: str) -> tuple[int, str]:
    status, _, body = ENV.get(name, usual).partition(" ")
    return int(status), body.replace("KEY", key)


def redis(*words: str) -> None:
    with socket.create_connection(("127.0.0.1", urlsplit(ENV["REDIS_URL"]).port or 0)) as link:
        strings = "".join(f"${len(word)}\r\n{word}\r\n" for word in words)
        link.sendall(f"*{len(words)}\r\n{strings}".encode())
        link.recv(100)


def insert(note: str) -> None:
    url = urlsplit(ENV.get("DATABASE_URL", ""))
    if STORE == "sqlite":
        link = __import__("sqlite3").connect(DATA / "app.db")
    elif STORE == "postgres":
        link = __import__("psycopg2").connect(url.geturl())
    else:
        link = __import__("pymysql").connect(host=url.hostname, port=url.port, user="root",
                                             database="test")
    for table, row in [("idempotency_log", note), ("entries", note), ("receipts", "thanks")]:
        link.cursor().execute(f"CREATE TABLE IF NOT EXISTS {table} (body text)")
        if note:
            blank = "?" if STORE == "sqlite" else "%s"
            link.cursor().execute(f"INSERT INTO {table} VALUES ({blank})", [row])
    link.commit()
    link.close()


def append(name: str, line: str) -> None:
    with open(DATA / name, "a") as file:
        print(line, file=file)


def apply(note: str) -> None:
    if STORE == "memory":
        notes.append(note)
    elif STORE == "file":
        append("written.jsonl", note)
    elif STORE == "files":
        (DATA / f"entry-{secrets.token_hex(4)}.json").write_text(note)
    elif STORE == "redis-list":
        redis("RPUSH", "entries", note)
    elif STORE == "redis-keys":
        redis("HSET", f"entry:{secrets.token_hex(4)}", "body", note)
    elif STORE != "nowhere":
        insert(note)


def save(record: Path, note: str, answer: str | None) -> None:
    record.with_suffix(".new").write_text(json.dumps([note, answer, time.time()]))
    record.with_suffix(".new").replace(record)


def write(key: str, note: str) -> tuple[int, str]:
    record = RECORDS / hashlib.sha256(key.encode()).hexdigest()
    with open(DATA / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        first, answer, at = json.loads(record.read_text()) if record.exists() else (None, None, 0)
        if time.time() - at > (RETENTION_SECONDS if answer else LEASE_SECONDS):
            first = answer = None
            save(record, note, None)
    if first not in (None, note) and ENV.get("REUSED") != "replays":
        return worded("REUSED", "422 {}", key)
    if answer:
        status, body = worded("REPLAY", "201", key)
        return status, body or answer
    if first and ENV.get("IN_FLIGHT") != "runs":
        return worded("IN_FLIGHT", "409 {}", key)
    apply(note)
    answer = json.dumps({"id": secrets.token_hex(4)})
    save(record, note, answer)
    return int(ENV.get("CREATED", 201)), answer


def is_within_limit(note: str) -> bool:
    number = re.search(r"size\W+([\d.]+)([&,}]|$)", note)
    return number is not None and float(number[1]) < float(ENV["BELOW"])


class Handler(BaseHTTPRequestHandler):
    wbufsize = 1 << 16

    def answer(self, status: int, body: str) -> None:
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self) -> None:
        file = DATA / "written.jsonl"
        listed = "".join(notes) + (file.read_text() if file.exists() else "")
        self.answer(404 if "UNLISTED" in ENV else 200, "" if "UNLISTED" in ENV else listed)

    def do_POST(self) -> None:
        note = self.rfile.read(int(self.headers["Content-Length"])).decode()
        key = self.headers.get("Idempotency-Key")
        if "LOGS" in ENV:
            append("access.txt", note)
        own = f"http://{self.headers['Host']}"
        if self.headers.get("Origin", own) != own or ("OWN_HOST" in ENV and "127.0" not in own):
            self.answer(403, "{}")
        elif "BELOW" in ENV and not is_within_limit(note):
            self.answer(422, '{"error": "not a small number"}')
        else:
            self.answer(*(write(key, note) if key else (400, "{}")))


class Server(ThreadingMixIn, HTTPServer):
    daemon_threads = True


if __name__ == "__main__":
    RECORDS.mkdir(parents=True, exist_ok=True)
    if "EXCLUSIVE" in ENV:
        fcntl.flock(os.open(DATA / "pid", os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
    if STORE in ("sqlite", "postgres", "mysql"):
        with open(DATA / "migration", "w") as migration:
            fcntl.flock(migration, fcntl.LOCK_EX)
            insert("")
    server = Server(("127.0.0.1", int(ENV["PORT"])), Handler)
    if "CERTIFICATE" in ENV:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(ENV["CERTIFICATE"])
        server.socket = context.wrap_socket(server.socket, server_side=True)
    server.serve_forever()
