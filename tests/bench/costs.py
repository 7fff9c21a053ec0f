"""What a correct check costs, divided between the harness and its subject with meter.c."""

import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from tests.bench.runs import TOOLS, Command, run
from tests.bench.subjects import Subject

MB_PER_KIB = 1024 / 1e6
MOST_MB = 50


class Cost(NamedTuple):
    wall_s: float
    subject_s: float
    harness_s: float
    summed_mb: float  # the peaks of its processes, each with all that it shares
    harness_mb: float  # likewise, but with libraries and the pages of a fork counted once


def measure(subject: Subject, seed: int) -> tuple[Cost, Any]:
    """Also gives the report. A run that goes wrong ends the benchmark: its time means nothing."""
    plain = subject.check(seed)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        meter = {"LD_PRELOAD": str(TOOLS / "meter.so"), "METER": str(folder / "meter")}
        done = run(Command(plain.arguments, plain.env | meter), folder)
        if faults := subject.faults_of(done) + done.litter:
            output = (folder / "output.txt").read_text()
            sys.exit("\n".join([output, *faults, f"rerun: {plain}"]))
        pids, reaped_us, peaks_kib, files_kib, relatives_kib = zip(
            *(map(int, line.split()) for line in (folder / "meter").read_text().splitlines()))

    # A worker is the subreaper of its world, so what it has reaped is the subject and all of it.
    subject_s = sum(us for pid, us in zip(pids, reaped_us) if pid != done.pid) / 1e6
    if not subject_s or done.pid not in pids:
        sys.exit("A process of idemrig ended without calling exit(), so the meter missed it.")
    once_kib = sum(peaks_kib) - sum(files_kib) + max(files_kib) - sum(relatives_kib)
    return Cost(done.wall_s, subject_s, done.processor_s - subject_s,
                sum(peaks_kib) * MB_PER_KIB, once_kib * MB_PER_KIB), done.report


def median_cost(costs: list[Cost]) -> Cost:
    return Cost._make(map(median, zip(*costs)))
