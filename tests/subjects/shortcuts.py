"""Designs on which a check's ways to save time could change its verdict."""

import os
import socket
import threading
import time
from typing import Any

from compose import launch
from notes import Notes, in_folder
from tables import Tables
from web import Answer, Request


class CarelessWithTheDead(Notes):
    """Wrong: it takes over from a holder that has died, and only from such, with no second look."""

    def claim(self, key: str, text: Any) -> Answer:
        record = self.journal.read().get(key)
        is_dead = record and not os.path.exists(f"/proc/{record['holder']}")
        if is_dead and not self.objection(record, text):
            self.journal.put("last takeover", key)
            return self.stake(key, text)
        return super().claim(key, text)


class StampsWhenOld(Tables):
    """Correct. It has no file but its database, until that is an hour old."""

    schema = Tables.schema + "CREATE TABLE IF NOT EXISTS born AS SELECT strftime('%s') AS at;"

    def write(self, request: Request) -> Answer:
        if time.time() - float(self.column("SELECT at FROM born")[0]) > 3600:
            with open(in_folder("stamp"), "w") as stamp:
                if time.time() - os.fstat(stamp.fileno()).st_mtime > 3600:
                    return Answer(500, {"error": "a new file is an hour old"})
        return super().write(request)


class KeepsALog(Notes):
    """It makes app.log beside its target, and opens that as $MODE says."""

    def write(self, request: Request) -> Answer:
        with open("app.log", os.environ["MODE"]) as log:
            print("a write", file=log)
        return super().write(request)


class WaitsForNagle(Notes):
    """Correct. It asks a helper in two parts, of which the kernel keeps the second back a while."""

    def __init__(self) -> None:
        super().__init__()
        self.door = socket.create_server(("127.0.0.1", 0))
        self.helper = socket.create_connection(self.door.getsockname(), timeout=5)
        threading.Thread(target=self.help, args=self.door.accept()[:1], daemon=True).start()

    def help(self, caller: socket.socket) -> None:
        caller.settimeout(10**6)  # idemrig can read how long a poll will sleep, but not a recv
        while caller.recv(1) and caller.recv(1):
            caller.send(b"!")

    def write(self, request: Request) -> Answer:
        self.helper.send(b"?")
        self.helper.send(b"?")
        try:
            self.helper.recv(1)
        except TimeoutError:
            os._exit(1)
        return super().write(request)


if __name__ == "__main__":
    launch(Notes, globals())
