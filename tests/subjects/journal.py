"""A map that processes share: one file under flock, one line for each transaction."""

import fcntl
import json
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Journal:
    def __init__(self, path: str) -> None:
        self.path = path
        self._values: dict[str, Any] = {}
        self._offset = 0
        self._reading = threading.Lock()
        self._open = threading.local()

    def read(self) -> dict[str, Any]:
        """What has been committed, and what this thread is about to commit."""
        with self._reading, open(os.open(self.path, os.O_RDONLY), "rb") as file:
            file.seek(self._offset)
            for line in file:
                if line.endswith(b"\n"):
                    self._values.update(json.loads(line))
                    self._offset += len(line)
            return {**self._values, **(getattr(self._open, "changes", None) or {})}

    def under(self, prefix: str) -> list[Any]:
        return [value for name, value in self.read().items() if name.startswith(prefix) and value]

    @contextmanager
    def transaction(self) -> Iterator[dict[str, Any]]:
        """Commits what is put in the map that it yields. An inner one joins the outer."""
        if getattr(self._open, "changes", None) is not None:
            yield self._open.changes
            return
        with open(self.path, "ab", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            self._open.changes = {}
            try:
                yield self._open.changes
                if self._open.changes:
                    line, written = json.dumps(self._open.changes).encode() + b"\n", 0
                    while written < len(line):
                        written += file.write(line[written:])
            finally:
                self._open.changes = None

    def put(self, name: str, value: Any) -> None:
        with self.transaction() as changes:
            changes[name] = value
