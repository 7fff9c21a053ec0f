"""A WSGI notes app on SQLite that wants a credential, in the one place that $PLACE names.

The credential is $WANTED. With LOOKS_UP_FIRST set the app has a fault: it replays a stored answer
before it has asked who calls. It is careless on purpose too, and prints all that it is sent.
"""

import base64
import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from typing import Any
from urllib.parse import parse_qsl
from wsgiref.simple_server import make_server

Fields = dict[str, Any]
Answer = tuple[str, str]
TURNED_AWAY = ("401 Unauthorized", "{}")


def connect() -> sqlite3.Connection:
    return sqlite3.connect(os.environ["DATA"] + "/notes.db", timeout=10, isolation_level=None)


def read_body(request: Fields) -> Fields:
    text = request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 0)).decode()
    print("read", text, flush=True)
    return dict(json.loads(text) if text.startswith("{") else parse_qsl(text))


def is_known(request: Fields, body: Fields) -> bool:
    scheme, _, token = request.get("HTTP_AUTHORIZATION", "").partition(" ")
    offered = {
        "bearer": token,
        "basic": base64.b64decode(token).decode() if scheme == "Basic" else "",
        "cookie": dict(parse_qsl(request.get("HTTP_COOKIE", "").replace("; ", "&"))).get("visit"),
        "header": request.get("HTTP_X_SHOP"),
        "query": dict(parse_qsl(request["QUERY_STRING"])).get("access_token"),
        "body": body.get("api_key"),
    }
    print("offered", *offered.values(), flush=True)
    wanted = os.environ["WANTED"]
    return offered[os.environ["PLACE"]] in (wanted, f"ann:{wanted}")


def write(store: sqlite3.Connection, key: str, text: str, known: bool) -> Answer:
    if not known and "LOOKS_UP_FIRST" not in os.environ:
        return TURNED_AWAY
    store.execute("BEGIN IMMEDIATE")
    row = store.execute("SELECT rowid, text FROM notes WHERE key = ?", (key,)).fetchone()
    if not row and not known:
        return TURNED_AWAY
    status = os.environ.get("REPLAY_STATUS", "201 Created") if row else "201 Created"
    if not row:
        row = store.execute("INSERT INTO notes VALUES (?, ?)", (key, text)).lastrowid, text
    store.execute("COMMIT")
    if row[1] != text:
        return "422 Unprocessable", "{}"
    receipt = {"id": row[0], "intent": {"client_secret": f"pi_{row[0]}_answered-90210"}}
    if status != "201 Created":
        receipt = {"id": row[0], "intent": [receipt["intent"]]}
    return status, json.dumps(receipt)


def serve(request: Fields, start: Callable[..., object]) -> list[bytes]:
    body = read_body(request)
    known = is_known(request, body)
    with closing(connect()) as store:
        if request["REQUEST_METHOD"] == "POST":
            status, text = write(store, request["HTTP_IDEMPOTENCY_KEY"], body["text"], known)
        elif known or os.environ["PLACE"] == "body":
            status, text = "200 OK", json.dumps(store.execute("SELECT text FROM notes").fetchall())
        else:
            status, text = TURNED_AWAY
    start(status, [("Content-Length", str(len(text)))])
    return [text.encode()]


if __name__ == "__main__":
    with closing(connect()) as first:
        first.execute("CREATE TABLE IF NOT EXISTS notes (key PRIMARY KEY, text)")
    make_server("127.0.0.1", int(os.environ["PORT"]), serve).serve_forever()
