"""Checks servers whose timers use the store of their requests, six at a time on each core."""

import random
import sys
import tempfile
from pathlib import Path

from tests.bench.runs import BUILD
from tests.bench.subjects import Subject, notes
from tests.bench.tables import choose, print_heading, read_options
from tests.soak.mix import Case
from tests.soak.soak import COLUMNS, print_share, soak

LANES_PER_CORE = 6
STALE, RACE = "stale-writer-completed", "claim-race"


def faulty(traits: str, scenario: str) -> Subject:
    return notes("control", scenario, traits, "blind_spots.py")


def correct(traits: str) -> Subject:
    return notes(f"control {STALE} {RACE}", "", traits, "blind_spots.py")


# Each with its number of runs.
MIX = {
    "thread-no-token": (faulty("Ticks,NoToken", STALE), 60),
    "thread-check-then-insert": (faulty("Ticks,CheckThenInsert,NoToken", RACE), 50),
    "thread-two-commits": (faulty("Ticks,NotesApart", "kill-anywhere"), 40),
    "loop-no-token": (faulty("TicksBetweenRequests,NoToken", STALE), 60),
    "loop-check-then-insert": (faulty("TicksBetweenRequests,CheckThenInsert,NoToken", RACE), 60),
    "sqlite-no-token": (faulty("Ticks,OnSqlite,NoToken", STALE), 30),
    "thread-correct": (correct("Ticks"), 45),
    "loop-correct": (correct("TicksBetweenRequests"), 45),
    "sqlite-correct": (correct("Ticks,OnSqlite"), 10),
}


def main() -> None:
    options = read_options(__doc__, seed=1)
    deal = random.Random(options.seed)
    names = choose(MIX, options)
    cases = [Case(name, MIX[name][0], MIX[name][0].check(deal.randrange(10**9)), False)
             for name in names for _ in range(MIX[name][1])]
    deal.shuffle(cases)
    folder = Path(tempfile.mkdtemp(prefix="crowded-", dir=BUILD))
    outcomes = soak(cases, LANES_PER_CORE * options.cores, folder)
    print_heading(f"A crowded machine (cores: {options.cores}, seed {options.seed})", *COLUMNS)
    for name in names:
        print_share(name, [each for each in outcomes if each.case.name == name])
    if any(each.faults or each.litter for each in outcomes):
        sys.exit(f"The bad runs are kept in {folder}.")
    folder.rmdir()


main()
