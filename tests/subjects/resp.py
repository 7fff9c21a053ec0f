"""As much of a Redis client as the subjects need."""

import io
import os
import socket
from typing import Any


def encode(words: tuple[Any, ...]) -> bytes:
    parts = [str(word).encode() for word in words]
    return b"*%d\r\n" % len(parts) + b"".join(b"$%d\r\n%s\r\n" % (len(p), p) for p in parts)


class Redis:
    """One connection to the port in an environment variable. Every error is an OSError."""

    def __init__(self, variable: str = "REDIS_PORT") -> None:
        self.port = int(os.environ[variable])
        self.connect()

    def connect(self) -> None:
        self.socket = socket.socket()
        self.socket.connect(("127.0.0.1", self.port))
        self.replies: io.BufferedReader = self.socket.makefile("rb")

    def __call__(self, *words: Any) -> Any:
        self.socket.sendall(encode(words))
        return self.reply()

    def reply(self) -> Any:
        line = self.replies.readline()
        if not line:
            raise ConnectionError("Redis closed the connection")
        kind, rest = line[:1], line[1:-2].decode()
        if kind == b"-":
            raise OSError(rest)
        if kind == b"+":
            return rest
        if kind == b":":
            return int(rest)
        if rest == "-1":
            return None
        if kind == b"*":
            return [self.reply() for _ in range(int(rest))]
        return self.replies.read(int(rest) + 2)[:-2].decode()
