"""
Sleeps and timers that Python does not use by itself, for tests/unit/clock.c. The test first gets
control at a write to the file "ready". A wait lasts an hour, and must end as a time-out does.
"""

import ctypes
import errno
import os
import select
import signal
import socket
import struct
import sys
import threading
import time
from typing import Any, Callable, NoReturn

HOUR = 3600
ABSOLUTE = 1
NEWER_CALLS = {"futex_waitv": 449, "futex_wait": 455}  # the same on every processor
FUTEX_WAIT, FUTEX_LOCK_PI, FUTEX_WAIT_REQUEUE_PI, FUTEX_32_BITS = 0, 6, 11, 2

libc = ctypes.CDLL(None, use_errno=True)
seccomp = ctypes.CDLL("libseccomp.so.2")


def call(name: str, *arguments: Any) -> int:
    wide = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    number = NEWER_CALLS.get(name) or seccomp.seccomp_syscall_resolve_name(name.encode())
    assert number >= 0, name
    return int(libc.syscall(number, *wide))


def timespec(seconds: float) -> bytes:
    return struct.pack("qq", int(seconds), int(seconds % 1 * 1e9))


def word(value: int = 0) -> Any:
    return ctypes.pointer(ctypes.c_long(value))


def append(name: str) -> None:
    os.write(os.open(name, os.O_WRONLY | os.O_CREAT), b".")


def hours_across(wait: Callable[[], object]) -> None:
    wall, monotonic = time.time(), time.monotonic()
    append("ready")
    wait()
    print(round((time.time() - wall) / HOUR), round((time.monotonic() - monotonic) / HOUR))


def ends_with(error: int, wait: Callable[[], Any]) -> None:
    """With an error of 0, the call must return 0."""
    def checked() -> None:
        result = wait()
        if result < 0 and ctypes.get_errno() == errno.ENOSYS:
            time.sleep(HOUR)  # this kernel is older than the call
        else:
            assert (ctypes.get_errno() if result else 0) == error, ctypes.get_errno()
    hours_across(checked)


def nanosleep() -> None:
    ends_with(0, lambda: libc.nanosleep(timespec(HOUR), None))


def bare_nanosleep() -> None:
    ends_with(0, lambda: call("nanosleep", timespec(HOUR), ctypes.create_string_buffer(16)))


def relative_futex() -> None:
    def wait() -> None:
        end = time.monotonic() + HOUR
        while (left := end - time.monotonic()) > 0:
            call("futex", word(), FUTEX_WAIT, 0, timespec(left))
    hours_across(wait)


def futex_waitv() -> None:
    futex = ctypes.c_int()
    waiter = struct.pack("QQII", 0, ctypes.addressof(futex), FUTEX_32_BITS, 0)
    ends_with(errno.ETIMEDOUT, lambda: call(
        "futex_waitv", waiter, 1, 0, timespec(time.monotonic() + HOUR), time.CLOCK_MONOTONIC))


def futex_wait() -> None:
    ends_with(errno.ETIMEDOUT, lambda: call("futex_wait", word(), 0, 0xFFFFFFFF, FUTEX_32_BITS,
                                            timespec(time.time() + HOUR), time.CLOCK_REALTIME))


def futex_lock_pi() -> None:
    owner = threading.Thread(target=threading.Event().wait, daemon=True)
    owner.start()
    ends_with(errno.ETIMEDOUT, lambda: call(
        "futex", word(owner.native_id or 0), FUTEX_LOCK_PI, 0, timespec(time.time() + HOUR)))


def futex_wait_requeue_pi() -> None:
    ends_with(errno.ETIMEDOUT, lambda: call(
        "futex", word(), FUTEX_WAIT_REQUEUE_PI, 0, timespec(time.monotonic() + HOUR), word()))


def semtimedop() -> None:
    semaphore = libc.semget(0, 1, 0o600)
    try:
        take = struct.pack("Hhh", 0, -1, 0)
        ends_with(errno.EAGAIN, lambda: libc.semtimedop(semaphore, take, 1, timespec(HOUR)))
    finally:
        libc.semctl(semaphore, 0, 0)  # removes it


def mq_timedreceive() -> None:
    name = b"/idemrig-test-%d" % os.getpid()
    queue = libc.mq_open(name, os.O_RDONLY | os.O_CREAT, 0o600, struct.pack("4q32x", 0, 1, 8, 0))
    libc.mq_unlink(name)
    ends_with(errno.ETIMEDOUT, lambda: libc.mq_timedreceive(
        queue, word(), 8, None, timespec(time.time() + HOUR)))


def socket_timeout() -> None:
    ours, theirs = socket.socketpair()
    ours.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, timespec(HOUR))
    with theirs:
        ends_with(errno.EAGAIN, lambda: libc.recv(ours.fileno(), word(), 1, 0))


def epoll_loop() -> None:
    poller, event = select.epoll(), ctypes.create_string_buffer(16)

    def wait() -> None:
        while libc.epoll_wait(poller.fileno(), event, 1, HOUR * 1000) != 0:
            pass
    hours_across(wait)


class Rung(Exception):
    pass


def until_alarm(wait: Callable[[], object]) -> None:
    """Python raises the exception only if the signal interrupts its main thread."""
    def ring(number: int, frame: object) -> NoReturn:
        raise Rung

    def wait_for_ring() -> None:
        try:
            wait()
        except Rung:
            return
        raise AssertionError("woke without a ring")
    signal.signal(signal.SIGALRM, ring)
    hours_across(wait_for_ring)


def alarm() -> None:
    threading.Thread(target=threading.Event().wait, daemon=True).start()
    signal.alarm(HOUR)
    until_alarm(signal.pause)


def late_alarm() -> None:
    until_alarm(lambda: (signal.alarm(HOUR), libc.pause()))


def alarm_in_sigsuspend() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    signal.alarm(HOUR)
    until_alarm(lambda: libc.sigsuspend(bytes(128)))
    assert signal.pthread_sigmask(signal.SIG_BLOCK, []) == {signal.SIGALRM}


def alarm_in_read() -> None:
    signal.alarm(HOUR)
    until_alarm(lambda: os.read(os.pipe()[0], 1))


def endless_epoll() -> None:
    until_alarm(lambda: select.epoll().poll())


def alarm_during_work() -> None:
    def work() -> None:
        while not rings:
            pass
    rings: list[int] = []
    signal.signal(signal.SIGALRM, lambda number, frame: rings.append(number))
    signal.alarm(HOUR)
    hours_across(work)


def alarm_beside_hold() -> None:
    def wait() -> None:
        signal.sigwait([signal.SIGALRM])
        append("rung")
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    waiter = threading.Thread(target=wait)
    waiter.start()
    signal.alarm(HOUR)
    hours_across(waiter.join)


def sleep_beside_hold() -> None:
    threading.Thread(target=time.sleep, args=(HOUR,)).start()
    append("ready")


def periodic_alarm() -> None:
    """Prints the minutes from a ring to the next."""
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    signal.setitimer(signal.ITIMER_REAL, HOUR, HOUR)
    append("ready")
    signal.sigwait([signal.SIGALRM])
    print(round(signal.getitimer(signal.ITIMER_REAL)[0] / 600) * 10)


def start_posix_timer(clock: int) -> int:
    timer = word()
    assert call("timer_create", clock, None, timer) == 0
    assert call("timer_settime", timer[0], 0, timespec(0) + timespec(HOUR), None) == 0
    return int(timer[0])


def posix_timer() -> None:
    start_posix_timer(time.CLOCK_REALTIME)
    until_alarm(lambda: libc.epoll_wait(libc.epoll_create1(0), word(), 1, -1))


def start_timerfd(first: float, interval: float = 0, flags: int = 0) -> int:
    file: int = libc.timerfd_create(time.CLOCK_REALTIME, 0)
    assert libc.timerfd_settime(file, flags, timespec(interval) + timespec(first), None) == 0
    return file


def wait_for_file(file: int) -> None:
    hours_across(lambda: select.select([file], [], []))


def timerfd() -> None:
    wait_for_file(start_timerfd(HOUR))


def absolute_timerfd() -> None:
    wait_for_file(start_timerfd(time.time() + HOUR, flags=ABSOLUTE))


def late_absolute_timerfd() -> None:
    hours_across(lambda: select.select([start_timerfd(time.time() + HOUR, 0, ABSOLUTE)], [], []))


def inherited_timerfd() -> None:
    file = start_timerfd(HOUR)
    if os.fork():
        os.close(file)
        os.wait()
    else:
        wait_for_file(file)


def timerfd_in_thread() -> None:
    def wait(file: int) -> None:
        os.read(file, 8)
        append("rung")
    threading.Thread(target=wait, args=(start_timerfd(HOUR),)).start()
    append("ready")


def periodic_timerfd() -> None:
    """Prints the minutes from its second ring to the next."""
    file, setting = start_timerfd(HOUR, HOUR), ctypes.create_string_buffer(32)
    append("ready")
    assert struct.unpack("q", os.read(file, 8)) == (2,)
    libc.timerfd_gettime(file, setting)
    print(round(struct.unpack("4q", setting.raw)[2] / 600) * 10)


def unread_timerfd() -> None:
    file = start_timerfd(1e-6, HOUR)
    select.select([file], [], [])
    append("ready")
    time.sleep(HOUR / 2)
    os.set_blocking(file, False)
    print(*struct.unpack("q", os.read(file, 8)))


def beside_duplicate_timerfd() -> None:
    os.dup(start_timerfd(HOUR))
    nanosleep()


def silent_timers() -> None:
    """A ring of any but the timerfd would end the process."""
    signal.alarm(HOUR)
    signal.alarm(0)
    signal.setitimer(signal.ITIMER_VIRTUAL, HOUR)
    start_posix_timer(time.CLOCK_PROCESS_CPUTIME_ID)
    os.close(start_timerfd(HOUR))
    reused = libc.timerfd_create(time.CLOCK_MONOTONIC, 0)
    hours_across(lambda: time.sleep(2 * HOUR))
    assert not select.select([reused], [], [], 0)[0]


def rare_clocks() -> None:
    def read() -> list[float]:
        system, ntp = ctypes.create_string_buffer(128), ctypes.create_string_buffer(256)
        libc.sysinfo(system)
        libc.adjtimex(ntp)
        return [os.times().elapsed, *struct.unpack_from("q", system),
                *struct.unpack_from("q", ntp, 72)]
    before = read()
    append("ready")
    print(*(round((late - early) / HOUR) for early, late in zip(before, read())))


def vdso_functions() -> None:
    """Calls each function that the kernel's vDSO has on this processor, and lists any that err."""
    def tells_time(function: Any, *before: int) -> bool:
        now = (ctypes.c_long * 2)()
        return function(*before, now, None) != -1 and abs(now[0] - time.time()) < HOUR / 2

    def tells_step(function: Any) -> bool:
        step = ctypes.create_string_buffer(16)
        return function(time.CLOCK_MONOTONIC, step) == 0 and any(step.raw)

    def tells_processor(function: Any) -> bool:
        processor = word(0)
        return function(processor, None, None) == 0 and processor[0] in os.sched_getaffinity(0)

    checks: dict[str, Callable[[Any], bool]] = {
        "clock_gettime": lambda function: tells_time(function, time.CLOCK_REALTIME),
        "gettimeofday": tells_time, "clock_getres": tells_step}
    if os.uname().machine == "aarch64":
        prefixes = ["__kernel_"]
        checks["rt_sigreturn"] = bool  # it cannot be called
    else:
        prefixes = ["__vdso_", ""]
        checks.update(time=tells_time, getcpu=tells_processor)
    vdso = ctypes.CDLL("linux-vdso.so.1", os.RTLD_NOLOAD)
    append("ready")
    print([prefix + name for prefix in prefixes for name, works in checks.items()
           if not works(vdso[prefix + name])])


globals()[sys.argv[1]]()
