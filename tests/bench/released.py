"""Times this build and an earlier commit in turns, on the same subjects, and compares verdicts."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.bench.earlier import EARLIER, EARLIER_PROGRAM, EARLIER_TREE, build_earlier
from tests.bench.runs import BUILD, ROOT, Command, Run, run
from tests.bench.subjects import LEASED
from tests.bench.tables import against, choose, print_heading, print_row, read_options
from tests.bench.workloads import WORKLOADS, Workload

MOST_TIMES_THE_EARLIER_WHOLE = 1.5
NODE_EXAMPLES = ("node-libraries", "mcp-sdk", "stripe-node")


class WentWrong(Exception):
    """The time of such a run means nothing."""


class Turn(NamedTuple):
    command: str
    run: Run
    boots: int


def take_turn(workload: Workload, program: Path, *options: str) -> Turn:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        arguments, env = workload.prepare(folder)
        if arguments[0] in ("check", "explore"):
            options += ("--logs", str(folder / "logs"))  # each start of a server has a log
        command = Command([*arguments, *options], env)
        done = run(command, folder, program)
        if done.status not in workload.statuses or done.litter:
            raise WentWrong("\n".join([(folder / "output.txt").read_text(), *done.litter,
                                       f"{program} exited with {done.status}: {command}"]))
        return Turn(arguments[0], done, len(list(folder.glob("logs/*/*-server.log"))))


def disagreements(earlier: Run, ours: Run) -> list[str]:
    """Which mutants are generated has changed, and more scenarios may now detect one."""
    verdicts, detections = ours.verdicts(), ours.detections()
    return [*(f"{name}: {verdict} → {verdicts.get(name)}"
              for name, verdict in earlier.verdicts().items() if verdicts.get(name) != verdict),
            *(f"{name}: detected → missed" for name, was_detected in earlier.detections().items()
              if was_detected and detections.get(name) is False)]


class Figures(NamedTuple):
    items: float  # scenarios or mutants
    wall_s: float
    processor_s: float
    boots: float


def medians(turns: list[Turn]) -> Figures:
    return Figures._make(map(median, zip(*(
        (len(done.verdicts() or done.detections()), done.wall_s, done.processor_s, boots)
        for _, done, boots in turns))))


def print_figures(name: str, sides: list[Figures], ratio: str) -> None:
    forms = ("{:.0f}", "{:.2f} s", "{:.2f} s", "{:.0f}")
    print_row(name, *(" → ".join(map(form.format, column)) if any(column) else ""
                      for form, column in zip(forms, zip(*sides))), ratio)


def compare(name: str, workload: Workload, rounds: int) -> list[str]:
    """Prints the workload's rows, and returns how the builds disagree."""
    if workload.is_new:
        print_figures(name, [medians([take_turn(workload, BUILD / "idemrig")
                                      for _ in range(rounds)])], "")
        return []

    earlier, ours, whole = [], [], []
    for _ in range(rounds):
        earlier.append(take_turn(workload, EARLIER_PROGRAM))
        is_check = earlier[-1].command == "check"
        same = ["--only", ",".join(earlier[-1].run.verdicts())] if is_check else []
        ours.append(take_turn(workload, BUILD / "idemrig", *same))
        if workload.least_ratio:
            whole.append(take_turn(workload, BUILD / "idemrig"))

    before, after = medians(earlier), medians(ours)
    ratio, least = before.wall_s / after.wall_s, workload.least_ratio
    shown = f"{ratio:.2f}×"
    if least:
        shown = f"{shown} (≥ {least})" if ratio >= least else f"**{shown}** (< {least})"
    print_figures(name, [before, after], f"{shown} as fast")
    if whole:
        after = medians(whole)
        print_figures(f"{name}, whole", [before, after], against(
            after.wall_s / before.wall_s, MOST_TIMES_THE_EARLIER_WHOLE, "{:.2f}×") + " as long")
    return sorted({f"{name}: the builds disagree on {line}" for turn in ours + whole
                   for line in disagreements(earlier[0].run, turn.run)})


def share_node_modules() -> None:
    """The earlier examples need no package that today's lack."""
    for example in NODE_EXAMPLES:
        link = EARLIER_TREE / "examples" / example / "node_modules"
        link.unlink(missing_ok=True)
        link.symlink_to(ROOT / "examples" / example / "node_modules")


def main() -> None:
    options = read_options(__doc__, rounds=1)
    names = choose(WORKLOADS, options)
    build_earlier("all")
    subprocess.run(["make", "-sC", EARLIER_TREE / LEASED / "store-adapter"], check=True)
    share_node_modules()
    os.environ["CCACHE_DISABLE"] = "1"  # or the second build of a mutant would cost nothing
    print_heading(f"{EARLIER} → this build (cores: {options.cores}, median of {options.rounds})",
                  "Workload", "Scenarios or mutants", "Wall time", "Processor time", "Boots",
                  "Ratio of wall times")
    faults = []
    for name in names:
        try:
            faults += compare(name, WORKLOADS[name], options.rounds)
        except WentWrong as fault:
            faults.append(f"{name}: {fault}")
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
