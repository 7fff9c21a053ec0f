"""Runs idemrig over and over with every core busy, and fails on any run that goes wrong."""

import os
import random
import shutil
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import NamedTuple

from tests.bench.runs import BUILD, Command, run
from tests.bench.tables import against, choose, print_heading, print_row, read_options
from tests.soak.mix import MIX, Case, draw

COLUMNS = ["Subject", "Runs", "Of a few scenarios", "CPU", "Wrong or inconclusive",
           "Left something behind"]


class Outcome(NamedTuple):
    case: Case
    folder: Path
    verdicts: dict[str, str]
    faults: list[str]
    litter: list[str]
    processor_s: float


def play(case: Case, folder: Path) -> Outcome:
    """Runs in a lane: a process of its own, so that whatever it inherits is this run's."""
    folder.mkdir()
    logged = Command([*case.command.arguments, "--logs", str(folder / "logs")], case.command.env)
    done = run(logged, folder)
    return Outcome(case, folder, done.verdicts(), case.subject.faults_of(done), done.litter,
                   done.processor_s)


def changes_in(outcome: Outcome, earlier: list[Outcome]) -> list[str]:
    """Where a subject's declaration leaves a choice, every run must make the same one."""
    seen = {name: verdict for other in earlier
            if other.case.name == outcome.case.name and not other.faults
            for name, verdict in other.verdicts.items()}
    return [f"{name}: {verdict}, but {seen[name]} in an earlier run"
            for name, verdict in outcome.verdicts.items() if seen.get(name, verdict) != verdict]


def keep_if_bad(outcome: Outcome) -> None:
    if not outcome.faults and not outcome.litter:
        shutil.rmtree(outcome.folder)
        return
    lines = [*outcome.faults, *outcome.litter, f"rerun: {outcome.case.command}"]
    (outcome.folder / "faults.txt").write_text("\n".join(lines) + "\n")
    print(f"BAD  {outcome.case.name}, kept in {os.path.relpath(outcome.folder)}", *lines,
          sep="\n  ", flush=True)


def soak(cases: list[Case], lanes: int, folder: Path) -> list[Outcome]:
    outcomes: list[Outcome] = []
    pool = ProcessPoolExecutor(lanes)
    try:
        for future in as_completed([pool.submit(play, case, folder / f"run-{number}")
                                    for number, case in enumerate(cases, 1)]):
            outcome = future.result()
            outcome = outcome._replace(faults=outcome.faults or changes_in(outcome, outcomes))
            keep_if_bad(outcome)
            outcomes.append(outcome)
            if len(outcomes) % 10 == 0:
                print(f"{len(outcomes)} of {len(cases)} runs", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes


def print_share(name: str, outcomes: list[Outcome]) -> None:
    print_row(name, len(outcomes), sum(not each.case.is_whole for each in outcomes),
              f"{sum(each.processor_s for each in outcomes):.0f} s",
              against(sum(bool(each.faults) for each in outcomes), 0, "{}"),
              against(sum(bool(each.litter) for each in outcomes), 0, "{}"))


def print_table(outcomes: list[Outcome], seed: int, cores: int, wall_s: float) -> None:
    print_heading(f"The soak (cores: {cores}, seed {seed})", *COLUMNS)
    for name in MIX:
        if share := [each for each in outcomes if each.case.name == name]:
            print_share(name, share)
    print_share("all", outcomes)
    busy = sum(each.processor_s for each in outcomes) / (cores * wall_s)
    print(f"\nIt took {wall_s:.0f} s, and the runs kept the cores {busy:.0%} busy.")


def main() -> None:
    options = read_options(__doc__, runs=200, seed=random.randrange(10**6))
    if options.runs < 1:
        sys.exit("A soak needs at least one run.")
    cases = draw(choose(MIX, options), options.runs, options.seed)
    (BUILD / "soak").mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=f"seed-{options.seed}-", dir=BUILD / "soak"))
    print(f"{options.runs} runs from seed {options.seed}", flush=True)
    started = time.monotonic()
    # A run has a world for each core and yet often waits, so there are more runs than cores.
    outcomes = soak(cases, 2 * options.cores, folder)
    print_table(outcomes, options.seed, options.cores, time.monotonic() - started)
    if any(each.faults or each.litter for each in outcomes):
        sys.exit(f"The bad runs are kept in {os.path.relpath(folder)}.")
    folder.rmdir()


if __name__ == "__main__":
    main()
