"""Times a check of each reference and example against its floor: the subject's processor time."""

from collections import Counter
from dataclasses import replace

from tests.bench.costs import MOST_MB, measure, median_cost
from tests.bench.subjects import CORE, SLOW_SUBJECTS, SUBJECTS, Subject
from tests.bench.tables import against, choose, print_heading, print_row, read_options

MOST_TIMES_THE_FLOOR = 1.5
CORE_ROW = "leased-core"
CORE_MOST_S = 2
CORE_ROUNDS = 5

ROWS = {CORE_ROW: replace(SUBJECTS["leased"], passes=CORE, only=CORE), **SUBJECTS, **SLOW_SUBJECTS}


def print_check(name: str, subject: Subject, rounds: int, cores: int) -> None:
    costs, reports = zip(*(measure(subject, seed) for seed in range(1, rounds + 1)))
    cost = median_cost(list(costs))
    floor_s = cost.subject_s / cores
    verdicts = Counter(scenario["verdict"] for scenario in reports[0]["scenarios"])
    print_row(
        name,
        ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()),
        against(cost.wall_s, CORE_MOST_S, "{:.2f} s") if name == CORE_ROW
        else f"{cost.wall_s:.2f} s",
        f"{floor_s:.2f} s",
        against(cost.wall_s / floor_s, MOST_TIMES_THE_FLOOR, "{:.2f}"),
        f"{cost.harness_s:.2f} s",
        f"{cost.summed_mb:.0f} MB",
        against(cost.harness_mb, MOST_MB, "{:.0f} MB"))


def main() -> None:
    options = read_options(__doc__, rounds=None)
    names = choose(ROWS, options)
    print_heading(f"A check (cores: {options.cores})", "Subject", "Verdicts", "Wall time", "Floor",
                  "Wall / floor", "Harness CPU", "Summed peaks", "Harness memory")
    for name in names:
        rounds = options.rounds or (CORE_ROUNDS if name == CORE_ROW else 1)
        print_check(name, ROWS[name], rounds, options.cores)


if __name__ == "__main__":
    main()
