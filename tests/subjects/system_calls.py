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


def change_each_way() -> None:
    """Tries to change the user's file without ever reading it, and prints what was refused."""
    openat2, here, exchange = 437, -100, 2
    mine = b"../mine/data"
    with open("own", "w") as own:
        own.write("own")
    file, source = os.open(mine, os.O_WRONLY), os.open("own", os.O_RDONLY)
    os.link(mine, "linked")
    os.symlink(mine, "pointer")
    how = struct.pack("QQQ", os.O_WRONLY | os.O_TRUNC, 0, 0)
    results = {
        "write": LIBC.write(file, b"x", 1),
        "pwritev": os.pwritev(file, [b"x", b"y"], 0),
        "link": os.write(os.open("linked", os.O_WRONLY), b"x"),
        "symlink": os.write(os.open("pointer", os.O_WRONLY | os.O_TRUNC), b"x"),
        "creat": LIBC.creat(mine, 0o600),
        "openat2": LIBC.syscall(openat2, here, mine, how, 24),
        "truncate": LIBC.truncate(mine, 0),
        "fallocate": LIBC.fallocate(file, 0, 0, 4096),
        "chmod": LIBC.chmod(mine, 0),
        "utime": LIBC.utime(mine, struct.pack("qq", 1, 1)),
        "unlink": LIBC.unlink(mine),
        "rename": LIBC.rename(mine, b"moved"),
        "exchange": LIBC.renameat2(here, mine, here, b"own", exchange),
        "folder": LIBC.rename(b"../mine", b"../moved"),
        "replace": LIBC.rename(b"own", mine),
        "sendfile": LIBC.sendfile(file, source, None, 3),
    }
    print(*(name for name, result in results.items() if result < 0))


def native_aio() -> None:
    io_setup = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(b"io_setup")
    print(LIBC.syscall(io_setup, 1, ctypes.byref(ctypes.c_ulong())))


def hide_briefly() -> None:
    set_dumpable = 4
    LIBC.prctl(set_dumpable, 0)
    os.mkdir("shown")


def hide() -> None:
    hide_briefly()
    signal.pause()


globals()[sys.argv[1]]()
