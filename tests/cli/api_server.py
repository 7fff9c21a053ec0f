"""The API that api_server.yaml describes. Each route is there for one thing that `init` must find.

A write and its key's record are one transaction, except that a refund ignores its key. FLAW may be
`own-keys`, where each instance has keys of its own, `own-data`, where it shares nothing, or
`stripe`, which is no flaw but words its answers as that profile does.
"""

import json
import os
import sqlite3
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

FLAW = os.environ.get("FLAW", "")
DATABASE = f"{os.environ['DATA']}/api{os.getpid() if FLAW == 'own-data' else ''}.db"
GREETING = "Hello {{env.HOME}} {{marker}} $(touch ran) `touch ran`\u2028# ' \""
PAGE = 2


class Refusal(Exception):
    pass


def connect() -> sqlite3.Connection:
    connection = sqlite3.connect(DATABASE, timeout=30, isolation_level=None)
    connection.execute("PRAGMA synchronous = OFF")
    return connection


def require(condition: object, status: int = 400, why: object = "invalid") -> None:
    if not condition:
        raise Refusal(status, why)


def rows(db: sqlite3.Connection, kind: str) -> list[Any]:
    found = db.execute("SELECT id, document FROM rows WHERE kind = ? ORDER BY id", (kind,))
    return [{"id": number} | json.loads(document) for number, document in found]


def add(db: sqlite3.Connection, kind: str, document: Any) -> Any:
    added = db.execute("INSERT INTO rows VALUES (NULL, ?, ?)", (kind, json.dumps(document)))
    return {"data": {"id": added.lastrowid}}


def exists(db: sqlite3.Connection, kind: str, number: object) -> bool:
    return any(str(row["id"]) == str(number) for row in rows(db, kind))


def read(db: sqlite3.Connection, path: list[str], query: dict[str, str]) -> Any:
    match path:
        case ["customers"]:
            later = [row for row in rows(db, "customers") if row["id"] > int(query.get("after", 0))]
            return {"items": later[:PAGE],
                    "next_cursor": later[PAGE - 1]["id"] if later[PAGE:] else None}
        case ["orders", number]:
            return {"likes": len(rows(db, f"likes/{number}")),
                    "label": rows(db, f"labels/{number}")[-1:]}
        case ["orders", number, "refunds"]:
            return rows(db, f"refunds/{number}")
        case ["orders" | "feedback" | "greetings" | "transfers" | "payments" | "tickets" as kind]:
            return rows(db, kind)
    raise Refusal(404, "no such route")


def write(db: sqlite3.Connection, path: list[str], body: Any) -> Any:
    match path:
        case ["customers"]:
            require("@" in body.get("email", "") and "name" in body and "id" not in body)
            require(all(row["email"] != body["email"] for row in rows(db, "customers")), 409)
        case ["orders"]:
            require(exists(db, "customers", body.get("customer_id")) and body["currency"] == "eur")
        case ["orders", number, "refunds" | "likes" | "labels" as kind]:
            require(exists(db, "orders", number), 404)
            require(kind != "refunds" or 0 < body.get("amount", 0) <= 500000)
            return add(db, f"{kind}/{number}", body)
        case ["greetings"]:
            require(body.get("template") == GREETING)
        case ["reports"]:
            raise Refusal(403, "administrators only")
        case _:
            require(path[0] in ("feedback", "transfers", "payments", "tickets", "pings"), 404)
    return add(db, path[0], body)


class Handler(BaseHTTPRequestHandler):
    wbufsize = 1 << 16

    def write_once(self, db: sqlite3.Connection, path: list[str]) -> tuple[Any, bool]:
        """The answer, and whether it is a replay."""
        text = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_form = "form" in self.headers.get("Content-Type", "")
        body = dict(parse_qsl(text)) if is_form else json.loads(text or "{}")
        key = (body.get("idempotency_key") if path == ["transfers"] else
               path[-1] if path[0] == "payments" else
               body.get("request_id") if path == ["tickets"] else self.headers["Idempotency-Key"])
        require(key)
        key += str(os.getpid()) if FLAW == "own-keys" else ""
        request = json.dumps([path, body], sort_keys=True)
        db.execute("BEGIN IMMEDIATE")
        first = db.execute("SELECT request, answer FROM keys WHERE key = ?", (key,)).fetchone()
        if first and path[-1] != "refunds":
            require(first[0] == request, 400 if FLAW == "stripe" else 422,
                    {"type": "idempotency_error"} if FLAW == "stripe" else "reused")
            return json.loads(first[1]), True
        answer = write(db, path, body)
        db.execute("REPLACE INTO keys VALUES (?, ?, ?)", (key, request, json.dumps(answer)))
        db.execute("COMMIT")
        return answer, False

    def serve(self) -> None:
        url = urlsplit(self.path)
        base, *path = url.path.split("/")[1:]
        status, is_replay = 200, False
        try:
            require(base == "shop" and path, 404)
            token = self.headers["Authorization"]
            require(token == "Bearer 7f3k9q2m5x8w1z4c", 401, f"{token} is unknown")
            with closing(connect()) as db:
                if self.command == "GET":
                    answer = read(db, path, dict(parse_qsl(url.query)))
                else:
                    answer, is_replay = self.write_once(db, path)
        except Refusal as refusal:
            status, answer = refusal.args[0], {"error": refusal.args[1]}
        body = json.dumps(answer).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(body)))
        if is_replay and FLAW == "stripe":
            self.send_header("Idempotent-Replayed", "true")
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = serve


if __name__ == "__main__":
    with closing(connect()) as setup:
        setup.execute("CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, kind, document)")
        setup.execute("CREATE TABLE IF NOT EXISTS keys (key PRIMARY KEY, request, answer)")
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
