"""One run of idemrig: its result, what it cost, and what it left behind."""

import ctypes
import json
import os
import resource
import select
import shlex
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("IDEMRIG_BUILD", ROOT / "build"))
TOOLS = BUILD / "tests/bench"

PR_SET_CHILD_SUBREAPER = 36
LONGEST_RUN_S = 1800  # only turns a hang into a failure


class Command(NamedTuple):
    arguments: list[str]
    env: dict[str, str]

    def __str__(self) -> str:
        """To paste into a shell at the repository's root."""
        settings = [f"{name}={shlex.quote(value)}" for name, value in self.env.items()]
        program = os.path.relpath(BUILD / "idemrig", ROOT)
        return " ".join([*settings, shlex.join([program, *self.arguments])])


@dataclass
class Run:
    pid: int
    status: int
    wall_s: float
    processor_s: float  # of idemrig and all that came of it
    report: Any  # empty if none was written
    litter: list[str]

    def results(self) -> dict[str, Any]:
        """By scenario. One of several writes is named as in `orders/replay`."""
        return {"/".join(filter(None, [each.get("write"), each["id"]])): each
                for each in self.report.get("scenarios", [])}

    def verdicts(self) -> dict[str, str]:
        return {name: result["verdict"] for name, result in self.results().items()}

    def detections(self) -> dict[str, bool]:
        """By mutant. A named one counts even if only a scenario that it does not name is red."""
        return {mutant["id"]: mutant["status"] in ("Killed", "Timeout") or bool(mutant["killedBy"])
                for file in self.report.get("files", {}).values() for mutant in file["mutants"]}


def processor_s_reaped() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def wait_for(process: "subprocess.Popen[bytes]") -> int:
    """Popen's own time limit polls, which would add up to 50 ms to the time."""
    with open(os.pidfd_open(process.pid), "rb") as ending:
        if not select.select([ending], [], [], LONGEST_RUN_S)[0]:
            process.kill()
    return process.wait()


def end_orphans() -> list[str]:
    """Kills and names our children. Those of each one killed become ours in turn."""
    names = []
    while children := Path("/proc/thread-self/children").read_text().split():
        names.append(f"{children[0]} {Path('/proc', children[0], 'comm').read_text().strip()}")
        os.kill(int(children[0]), signal.SIGKILL)
        os.waitpid(int(children[0]), 0)
    return names


def run(command: Command, folder: Path, program: Path = BUILD / "idemrig") -> Run:
    """Writes output.txt and report.json in `folder`. The caller must have no other children."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError("cannot become a subreaper")
    report = folder / "report.json"
    reporting = [] if command.arguments[0] == "init" else ["--json", str(report)]
    with tempfile.TemporaryDirectory() as private, open(folder / "output.txt", "wb") as output:
        os.chmod(private, 0o755)  # PostgreSQL runs as nobody
        used_s, started = processor_s_reaped(), time.monotonic()
        process = subprocess.Popen(
            [program, *command.arguments, *reporting],
            cwd=ROOT, env={**os.environ, **command.env, "TMPDIR": private},
            stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        status = wait_for(process)
        wall_s, used_s = time.monotonic() - started, processor_s_reaped() - used_s
        litter = [f"left the process {name}" for name in end_orphans()]
        litter += [f"left {name} in $TMPDIR" for name in os.listdir(private)]
    result = json.loads(report.read_bytes()) if report.exists() else {}
    return Run(process.pid, status, wall_s, used_s, result, litter)
