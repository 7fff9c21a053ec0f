"""How fast the search plays schedules, and how many its reductions save."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from tests.bench.runs import Command, run
from tests.bench.subjects import SUBJECTS
from tests.bench.tables import choose, print_heading, print_row, read_options

ROWS = ("leased", "go-journal", "java-redis")
LEAST_A_SECOND = 100


def search(name: str, *options: str) -> Any:
    command = Command([options[0], SUBJECTS[name].target, "--seed", "1", *options[1:]], {})
    with tempfile.TemporaryDirectory() as folder:
        done = run(command, Path(folder))
        if done.status or done.litter:
            output = Path(folder, "output.txt").read_text()
            sys.exit("\n".join([output, *done.litter, f"rerun: {command}"]))
    return next(each for each in done.report["scenarios"] if each["id"] == "explore")


def count_to_one_fault(levels: list[Any]) -> int:
    return sum(level["followed"] + level["unfollowed"] for level in levels if level["faults"] <= 1)


def main() -> None:
    options = read_options(__doc__)
    print_heading(f"The search (cores: {options.cores})", "Subject", "Schedules, 2 faults",
                  "With a boot", "A second", "Schedules, 1 fault", "At every step", "Reduction")
    for name in choose(ROWS, options):
        usual = search(name, "check", "--only", "explore")
        deep = search(name, "explore", "--faults", "2")["explored"]
        rate = usual["trials"] * options.cores / usual["seconds"]
        reduced, exhaustive = (count_to_one_fault(deep[levels])
                               for levels in ("levels", "levels_at_every_step"))
        booting = sum(level["followed"] for level in usual["explored"]["levels"] if level["boots"])
        is_slow = name == "leased" and rate < LEAST_A_SECOND
        print_row(name, usual["trials"], booting, f"**{rate:.0f}**" if is_slow else f"{rate:.0f}",
                  reduced, f"{exhaustive:,}", f"{exhaustive / reduced:.0f}×")


if __name__ == "__main__":
    main()
