"""A notes server on PostgreSQL with one fault: a note and its key's answer are two commits.

The claim is a statement that it prepares as it starts. psycopg2 cannot do that, so libpq does.
"""

import ctypes
import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib import import_module

URL = os.environ["STORE_URL"]
CLAIM = b"""
    INSERT INTO claims AS held (id, since) VALUES ($1, now())
    ON CONFLICT (id) DO UPDATE SET since = now()
    WHERE held.answer IS NULL AND held.since < now() - interval '30 seconds'"""

sql = import_module("psycopg2").connect(URL).cursor()
sql.connection.autocommit = True
sql.execute("CREATE TABLE IF NOT EXISTS claims (id TEXT UNIQUE, since TIMESTAMPTZ, answer INT);"
            "CREATE TABLE IF NOT EXISTS notes (id SERIAL, text TEXT, pin INT)")

libpq = ctypes.CDLL("libpq.so.5")
libpq.PQconnectdb.restype = libpq.PQexecPrepared.restype = ctypes.c_void_p
libpq.PQcmdTuples.restype = ctypes.c_char_p
claims = ctypes.c_void_p(libpq.PQconnectdb(URL.encode()))
libpq.PQprepare(claims, b"claim", CLAIM, 1, None)


def claim(key: str) -> bool:
    values = (ctypes.c_char_p * 1)(key.encode())
    result = libpq.PQexecPrepared(claims, b"claim", 1, values, None, None, 0)
    return bool(libpq.PQcmdTuples(ctypes.c_void_p(result)) == b"1")


def add_note(text: str) -> int:
    sql.execute("BEGIN")
    sql.execute("INSERT INTO notes (text, pin)"
                " VALUES (%(text)s, 271828) RETURNING id", {"text": text})
    note: int = sql.fetchone()[0]
    sql.execute("COMMIT")
    return note


class Handler(BaseHTTPRequestHandler):
    def answer(self, status: int, value: object) -> None:
        self.wfile.write(f"HTTP/1.0 {status} -\r\n\r\n{json.dumps(value)}".encode())

    def do_GET(self) -> None:
        sql.execute("SELECT text FROM notes")
        self.answer(200, sql.fetchall())

    def do_POST(self) -> None:
        key = self.headers["Idempotency-Key"]
        text = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["text"]
        if claim(key):
            note = add_note(text)
            sql.execute("UPDATE claims SET answer = %s WHERE id = %s", [note, key])
        else:
            sql.execute("SELECT answer FROM claims WHERE id = %s", [key])
            note = sql.fetchone()[0]
        self.answer(201 if note else 409, {"id": note})


HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
