"""Small programs for the supervisor's tests. The argument names the one to run."""

import ctypes
import errno
import fcntl
import os
import select
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable

HOUR = 3600


def append(name: str) -> None:
    with open(name, "ab", buffering=0) as file:
        file.write(b"x")


def attempt(call: Callable[[], object]) -> None:
    try:
        call()
        print("done")
    except OSError as error:
        print(errno.errorcode[error.errno or 0])


def files() -> None:
    with open("a", "xb", buffering=0) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.write(b"x")
        os.fsync(file)
        file.truncate(0)
        fcntl.flock(file, fcntl.LOCK_UN)
    os.rename("a", "b")
    os.link("b", "c")
    os.unlink("b")


def no_steps() -> None:
    os.write(os.pipe()[1], b"x")
    os.write(ctypes.CDLL(None).eventfd(0, 0), (1).to_bytes(8, sys.byteorder))
    append("/dev/null")
    print("log", file=sys.stderr)


def relatives() -> None:
    thread = threading.Thread(target=append, args=("thread",))
    thread.start()
    thread.join()
    if not os.fork():
        append("fork")
        os._exit(0)
    os.wait()
    os.system("echo x > spawn")


def locks() -> None:
    with open("lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        append("inside")
    append("outside")


def disk() -> None:
    with open("a", "ab", buffering=0) as file:
        attempt(lambda: file.write(b"x"))
        attempt(lambda: os.fsync(file))
    print(os.path.getsize("a"))


def call_out() -> None:
    caller = socket.create_connection(("127.0.0.1", int(os.environ["TRAP_PORT"])))
    attempt(lambda: caller.send(b"ping"))
    attempt(lambda: caller.send(b"ping"))


def call_itself() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    caller = socket.create_connection(listener.getsockname())
    caller.send(b"ping")
    listener.accept()[0].send(b"pong")


def io_uring() -> None:
    io_uring_setup = 425
    parameters = ctypes.create_string_buffer(120)
    print(ctypes.CDLL(None).syscall(io_uring_setup, 1, parameters))


def hours_across(wait: Callable[[], object]) -> None:
    """Prints by how many hours both clocks moved while it waited. The test jumps at "ready"."""
    wall, monotonic = time.time(), time.monotonic()
    append("ready")
    wait()
    print(round((time.time() - wall) / HOUR), round((time.monotonic() - monotonic) / HOUR))


def clocks() -> None:
    hours_across(lambda: None)


def child_clock() -> None:
    before = time.time()
    append("ready")
    print(round((int(os.popen("date +%s").read()) - before) / HOUR))


def pinned_clock() -> None:
    append("ready")
    print(time.time_ns())
    time.sleep(0.01)
    print(time.time_ns())


def short_sleeps() -> None:
    def sleep_each_way() -> None:
        time.sleep(0.01)
        threading.Event().wait(0.01)
        select.select([], [], [], 0.01)

    hours_across(sleep_each_way)


def absolute_sleep() -> None:
    hours_across(lambda: time.sleep(HOUR))


def futex_sleep() -> None:
    hours_across(lambda: threading.Event().wait(HOUR))


def select_sleep() -> None:
    hours_across(lambda: select.select([], [], [], HOUR))


def poll_sleep() -> None:
    hours_across(lambda: select.poll().poll(HOUR * 1000))


def epoll_sleep() -> None:
    hours_across(lambda: select.epoll().poll(HOUR))


def signal_sleep() -> None:
    hours_across(lambda: signal.sigtimedwait([signal.SIGUSR1], HOUR))


def child_sleep() -> None:
    hours_across(lambda: os.system(f"sleep {HOUR}"))


def datagram_sleep() -> None:
    with socket.socket(type=socket.SOCK_DGRAM):
        absolute_sleep()


def read_sleep() -> None:
    hours_across(lambda: os.read(os.pipe()[0], 1))


def connected_sleep() -> None:
    with socket.socket(socket.AF_UNIX) as call:
        call.connect(os.environ["PEER"])
        absolute_sleep()


def work_beside_sleep() -> None:
    threading.Thread(target=time.sleep, args=(HOUR,), daemon=True).start()
    append("ready")
    while True:
        os.getpid()


def file_ages() -> None:
    append("old")
    append("ready")
    append("new")
    print(*(round((time.time() - os.stat(name).st_mtime) / HOUR) for name in ("old", "new")))


globals()[sys.argv[1]]()
