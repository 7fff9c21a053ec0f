"""Programs that make particular system calls. The argument names the one to run."""

import ctypes
import os
import signal
import socket
import sys

LIBC = ctypes.CDLL(None, use_errno=True)


def call_peer() -> socket.socket:
    peer = socket.socket(socket.AF_UNIX)
    peer.connect(os.path.abspath("../peer"))
    return peer


def send_each_way() -> None:
    with call_peer() as peer:
        print(
            peer.send(b"one"),
            os.writev(peer.fileno(), [b" ", b"two"]),
            peer.sendmsg([b" th", b"ree"]),
        )


def send_much() -> None:
    with call_peer() as peer:
        peer.sendall(bytes(8_000_000))


def count_bytes() -> None:
    """Makes a call that stops for the supervisor after each read."""
    with socket.socket(socket.AF_UNIX) as listener, open(os.devnull, "wb", buffering=0) as sink:
        listener.bind(os.path.abspath("peer"))
        listener.listen()
        os.mkdir("listening")
        caller = listener.accept()[0]
        print(sum(sink.write(part) for part in iter(lambda: caller.recv(65536), b"")))


def send_file() -> None:
    source = os.memfd_create("source")
    os.write(source, b"file")
    with call_peer() as peer:
        os.sendfile(peer.fileno(), source, 0, 4)


def hide() -> None:
    set_dumpable = 4
    LIBC.prctl(set_dumpable, 0)
    os.mkdir("shown")
    signal.pause()


globals()[sys.argv[1]]()
