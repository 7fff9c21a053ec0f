"""
Notes, broken. $BREAK names what goes wrong: one of the acts or wires below. $WHEN says where:

    start   before it listens
    write   in place of the answer to every write, which is applied first
    retry   the same, but only for a key that it has seen before
    later   at every write under a new key, once a key has been reused, even after a restart
    once    at the first of those only
    store   it stands for a store, and crashes at any write
    read    in place of the answer to GET /notes
"""

import ctypes
import itertools
import os
import signal
import socket
import struct
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator

from notes import Notes
from web import Answer, Handler, Listener, Request

WHEN = os.environ.get("WHEN", "write")
MARK = "run/has-broken"  # outside $DIR, so that it outlives a world
MOST_CHILDREN = 200  # whatever idemrig does, the machine comes to no harm
CREATED = b"HTTP/1.1 201 Created\r\n"
CHUNKED = CREATED + b"Transfer-Encoding: chunked\r\n\r\n"


def hang() -> None:
    threading.Event().wait()


def spin() -> None:
    while True:
        pass


def freeze() -> None:
    os.kill(os.getpid(), signal.SIGSTOP)


def crash() -> None:
    print("about to dereference nothing", flush=True)
    ctypes.string_at(0)


def crash_in_answer() -> Iterator[bytes]:
    yield CREATED + b"Content-Length: 100\r\n\r\n{"
    crash()


def dawdle() -> None:
    time.sleep(1)


def ignore_sigterm() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)


def fork() -> None:
    for _ in range(MOST_CHILDREN):
        if os.fork() == 0:
            hang()
    hang()


def start_threads() -> None:
    for _ in range(MOST_CHILDREN):
        threading.Thread(target=hang).start()
    hang()


def flood() -> None:
    for _ in range(8):
        os.write(sys.stderr.fileno(), b"x" * (1 << 20))
    print("the flood is over", flush=True)


def flood_forever() -> None:
    while True:
        flood()


def flood_meanwhile() -> None:
    threading.Thread(target=flood_forever).start()


def lose_store() -> None:
    """Tells the store to end, and then fails for want of it."""
    with socket.create_connection(("127.0.0.1", int(os.environ["STORE"]))) as store:
        store.sendall(b"POST /notes HTTP/1.0\r\n\r\n")
        store.recv(1)
    raise ConnectionError("the store has gone")


def print_escapes() -> None:
    os.write(sys.stderr.fileno(), b"\x1b[2J\x1b]0;title\x07caf\xe9\x00 and so it ends\n")
    os._exit(1)


def drip() -> Iterator[bytes]:
    yield CREATED + b"\r\n"
    while True:
        yield b"x"
        time.sleep(0.01)


def forever(first: bytes, then: bytes) -> Iterator[bytes]:
    return itertools.chain([first], itertools.repeat(then))


WIRES: dict[str, Callable[[], Iterable[bytes]]] = {
    "silence": lambda: [],
    "reset": lambda: [],
    "garbage": lambda: [bytes(range(255, 0, -1))],
    "status_line": lambda: [b"HTTP/1.1 two hundred\r\n\r\n"],
    "half_headers": lambda: [CREATED + b"Content-Ty"],
    "nul_in_header": lambda: [CREATED + b"A: \0\r\nContent-Length: 2\r\n\r\n{}"],
    "bad_length": lambda: [CREATED + b"Content-Length: -1\r\n\r\n{}"],
    "short_body": lambda: [CREATED + b"Content-Length: 100\r\n\r\n{}"],
    "bad_chunk": lambda: [CHUNKED + b"zz\r\n{}\r\n0\r\n\r\n"],
    "no_last_chunk": lambda: [CHUNKED + b"2\r\n{}\r\n"],
    "endless_header": lambda: forever(CREATED + b"A: ", b"x" * 4096),
    "endless_headers": lambda: forever(CREATED, b"A: b\r\n" * 512),
    "endless_continue": lambda: forever(b"", b"HTTP/1.1 100 Continue\r\n\r\n" * 512),
    "endless_trailers": lambda: forever(CHUNKED + b"0\r\n", b"A: b\r\n" * 512),
    "endless_body": lambda: forever(CREATED + b"\r\n", b"x" * (1 << 20)),
    "endless_refusal": lambda: forever(b"HTTP/1.1 409 Conflict\r\n\r\n", b"x" * (1 << 20)),
    "drip": drip,
    "crash_in_answer": crash_in_answer,
}


class Wire(Handler):
    """An answer whose status is 0 goes out as the wire that its body names."""

    def send(self, answer: Answer) -> None:
        if answer.status:
            super().send(answer)
            return
        for part in WIRES[answer.body]():
            self.connection.sendall(part)
        if answer.body == "reset":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            os.close(self.connection.detach())


def misbehave(proper: Answer) -> Answer:
    name = os.environ["BREAK"]
    if name in WIRES:
        return Answer(0, name)
    globals()[name]()
    return proper


class Broken(Notes):
    def listen(self, port: str) -> Listener:
        if WHEN == "start":
            globals()[os.environ["BREAK"]]()
        listener = super().listen(port)
        listener.RequestHandlerClass = Wire
        return listener

    def show(self, request: Request) -> Answer:
        answer = super().show(request)
        return misbehave(answer) if WHEN == "read" else answer

    def write(self, request: Request) -> Answer:
        if WHEN == "store":
            crash()
        is_retry = f"key {self.key_of(request)}" in self.journal.read()
        is_later = os.path.exists(MARK) and not is_retry
        answer = super().write(request)
        if answer == self.reused():
            open(MARK, "a").close()
        if WHEN == "once" and is_later:
            os.remove(MARK)
        is_due = {"write": True, "retry": is_retry, "later": is_later, "once": is_later}
        return misbehave(answer) if is_due.get(WHEN) else answer


Broken().run()
