"""The cost of the supervisor and its clock: the same programs bare and supervised, turn about."""

import json
import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from statistics import median
from typing import IO, NamedTuple

from tests.bench.runs import ROOT, TOOLS
from tests.bench.tables import against, choose, print_heading, print_row, read_options

WARM_UP_WRITES = 20
TIMED_WRITES = 100
POLL_S = 0.0002
LONGEST_WAIT_S = 30
AHEAD_S = 3600  # as in supervise.c

# Seconds, by what was timed.
Times = dict[str, float]


class Server(NamedTuple):
    command: str  # with $PORT and $DATA_DIR
    route: str
    most_times_its_start: float | None


SERVERS = {
    "leased": Server(
        'DATABASE="$DATA_DIR/leased.db" ACCOUNTS=fixtures/subjects/leased/accounts.json '
        "exec build/leased", "/documents/notes/insert", None),
    "node-express": Server(
        "exec node examples/node-libraries/express-idempotency.js", "/notes", 1.5),
    # With nothing to load, the supervisor's share of a start is at its largest.
    "node-empty": Server(
        "exec node -e \"http.createServer((_, answer) => answer.writeHead(201).end())"
        ".listen(process.env.PORT, '127.0.0.1')\"", "/", 1.5),
}


@contextmanager
def started(command: str, supervised: bool, **env: str) -> Iterator[tuple[float, IO[bytes]]]:
    """Yields the monotonic time at which it was started, and its output."""
    launcher = [str(TOOLS / "supervise")] if supervised else ["/bin/sh", "-c"]
    began = time.monotonic()
    with subprocess.Popen([*launcher, command], cwd=ROOT, env=os.environ | env,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout
        try:
            yield int(process.stdout.readline()) / 1e9 if supervised else began, process.stdout
        finally:
            process.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def await_listener(port: int) -> None:
    deadline = time.monotonic() + LONGEST_WAIT_S
    while time.monotonic() < deadline:
        with socket.socket() as caller:
            if caller.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(POLL_S)
    sys.exit("The server did not start.")


def time_write(server: Server, port: int) -> float:
    """With a new key on a new connection, as idemrig sends one."""
    headers = {"Idempotency-Key": str(uuid.uuid4()), "Authorization": "Bearer ada-at-acme",
               "Content-Type": "application/json"}
    body = json.dumps({"after": "top", "text": "hello"})
    began = time.monotonic()
    with closing(HTTPConnection("127.0.0.1", port, timeout=LONGEST_WAIT_S)) as connection:
        connection.request("POST", server.route, body, headers)
        answer = connection.getresponse()
        text = answer.read()
    if answer.status != 201:
        sys.exit(f"A write was answered with {answer.status} {text!r}")
    return time.monotonic() - began


def time_server(server: Server, supervised: bool) -> Times:
    port = free_port()
    with (tempfile.TemporaryDirectory() as folder,
          started(server.command, supervised, PORT=str(port), DATA_DIR=folder) as (began, _)):
        await_listener(port)
        start_s = time.monotonic() - began
        writes = [time_write(server, port) for _ in range(WARM_UP_WRITES + TIMED_WRITES)]
    return {"start": start_s, "write": median(writes[WARM_UP_WRITES:])}


def time_clock(way: str, supervised: bool) -> Times:
    with started(f"exec {shlex.quote(str(TOOLS / 'readings'))} {way}", supervised) as (_, output):
        cost_ns, seen = map(float, output.readline().split())
    if round((seen - time.time()) / AHEAD_S) != supervised:
        sys.exit("The readings came from the wrong clock.")
    return {"reading": cost_ns / 1e9}


ROWS: dict[str, Callable[[bool], Times]] = {
    **{name: partial(time_server, server) for name, server in SERVERS.items()},
    **{f"clock-{way}": partial(time_clock, way) for way in ("libc", "syscall")},
}


def show(seconds: float) -> str:
    unit, scale = (("ms", 1e3) if abs(seconds) >= 1e-3 else
                   ("µs", 1e6) if abs(seconds) >= 1e-6 else ("ns", 1e9))
    return f"{seconds * scale:.1f} {unit}"


def print_overhead(name: str, rounds: int) -> None:
    ROWS[name](False)  # brings its files into memory, for both ways alike
    pairs = [(ROWS[name](False), ROWS[name](True)) for _ in range(rounds)]
    for what in pairs[0][0]:
        bare, supervised = (median(times[what] for times in way) for way in zip(*pairs))
        target = SERVERS[name].most_times_its_start if what == "start" else None
        ratio = supervised / bare
        print_row(name, what, show(bare), show(supervised), show(supervised - bare),
                  against(ratio, target, "{:.2f}") if target else f"{ratio:.2f}")


def main() -> None:
    options = read_options(__doc__, rounds=11)
    names = choose(ROWS, options)
    print_heading(f"The supervisor (cores: {options.cores}, median of {options.rounds})",
                  "Program", "One", "Bare", "Supervised", "Added", "Ratio")
    for name in names:
        print_overhead(name, options.rounds)


if __name__ == "__main__":
    main()
