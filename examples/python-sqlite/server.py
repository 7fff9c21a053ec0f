"""Serves the application on PORT, a thread for each request. HEARTBEAT_MS adds a heartbeat."""

import logging
import os
import sqlite3
import threading
import time
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import database
from app import create_app


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True
    request_queue_size = 128


class Handler(WSGIRequestHandler):
    # Unbuffered, wsgiref sends the status line alone, and a client can take that for the whole
    # answer if the server then dies.
    wbufsize = 1 << 16


def beat(database_path: str, interval_seconds: float) -> None:
    """Keep one row fresh, as a server does to tell a monitor that it is alive."""
    while True:
        try:
            with database.connect(database_path) as db:
                db.execute("REPLACE INTO heartbeat (id, at) VALUES (1, ?)", (time.time(),))
        except sqlite3.Error:
            logging.exception("missed a heartbeat")
        time.sleep(interval_seconds)


def main() -> None:
    app = create_app()
    if interval_ms := int(os.environ.get("HEARTBEAT_MS", "0")):
        arguments = (app.database_path, interval_ms / 1000)
        threading.Thread(target=beat, args=arguments, daemon=True).start()
    make_server("127.0.0.1", int(os.environ["PORT"]), app, Server, Handler).serve_forever()


if __name__ == "__main__":
    main()
