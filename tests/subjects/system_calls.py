"""Programs that make particular system calls. The argument names the one to run."""

import ctypes
import os
import signal
import socket
import struct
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
        peer.shutdown(socket.SHUT_WR)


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


def rare_creations() -> None:
    openat2, here = 437, -100
    LIBC.creat(b"a", 0o600)
    LIBC.syscall(openat2, here, b"b", struct.pack("QQQ", os.O_CREAT | os.O_WRONLY, 0o600, 0), 24)
    LIBC.syscall(openat2, here, b"b", struct.pack("QQQ", os.O_RDONLY, 0, 0), 24)
    os.mknod("c")
    os.open(os.getcwd(), os.O_TMPFILE | os.O_WRONLY)


def rare_writes() -> None:
    clone, (source, sink) = 0x40049409, os.pipe()
    file = os.open("a", os.O_CREAT | os.O_RDWR)
    os.write(sink, b"x")
    LIBC.splice(source, None, file, None, 1, 0)
    LIBC.ioctl(file, clone, file)
    os.posix_fallocate(file, 0, 10)
    os.truncate("a", 0)
    LIBC.sync_file_range(file, 0, 0, 0)


def attributes() -> None:
    fchmodat2, here = 452, -100
    file = os.open("a", os.O_CREAT | os.O_RDWR, 0o600)
    os.fchmod(file, 0o600)
    os.fchown(file, os.getuid(), -1)
    os.chmod("a", 0o700)
    LIBC.syscall(fchmodat2, here, b"a", 0o600, 0)
    os.utime(file)
    LIBC.setxattr(b"a", b"user.done", b"", 0, 0)
    os.unlink("a")
    os.utime(file)


def rare_sends() -> None:
    text = ctypes.create_string_buffer(b"one")
    part = ctypes.create_string_buffer(struct.pack("PN", ctypes.addressof(text), 3))
    message = struct.pack("PIPNPNiQ", 0, 0, ctypes.addressof(part), 1, 0, 0, 0, 0)
    source, sink = os.pipe()
    os.write(sink, b" two")
    with call_peer() as peer:
        LIBC.sendmmsg(peer.fileno(), ctypes.create_string_buffer(message), 1, 0)
        LIBC.splice(source, None, peer.fileno(), None, 4, 0)


def datagrams() -> None:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as metrics:
        metrics.sendto(b"one", "../peer")
        metrics.connect("../peer")
        metrics.send(b"two")


def native_aio() -> None:
    io_setup = 206
    print(LIBC.syscall(io_setup, 1, ctypes.byref(ctypes.c_ulong())))


def hide() -> None:
    set_dumpable = 4
    LIBC.prctl(set_dumpable, 0)
    os.mkdir("shown")
    signal.pause()


globals()[sys.argv[1]]()
