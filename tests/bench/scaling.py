"""Checks one subject at two sizes, to see that time and memory grow no faster than the work."""

import tempfile
from array import array
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.bench.costs import Cost, measure, median_cost
from tests.bench.subjects import CORE, notes
from tests.bench.tables import against, choose, print_heading, print_row, read_options

PLAIN = {"STEPS": "1", "ROWS": "0", "PADDING": "0"}


class Knob(NamedTuple):
    variable: str  # of tests/subjects/knobs.py
    size: int
    work: str  # the member of Work that it drives


KNOBS = {
    "steps": Knob("STEPS", 4, "steps"),
    "rows": Knob("ROWS", 2000, "answered_mb"),
    "answer-bytes": Knob("PADDING", 200_000, "answered_mb"),
}


class Work(NamedTuple):
    trials: float
    requests: float
    steps: float
    answered_mb: float


def measure_at(knob: Knob, size: int, seed: int) -> tuple[Cost, Work]:
    with tempfile.TemporaryDirectory() as folder:
        env = {**PLAIN, knob.variable: str(size), "SERVER": "knobs.py", "TALLY": folder}
        cost, report = measure(replace(notes(passes=CORE), env=env), seed)
        tallies = [array("q", file.read_bytes()) for file in Path(folder).iterdir()]
    requests, steps, answered = map(sum, zip(*filter(None, tallies)))
    trials = sum(scenario["trials"] for scenario in report["scenarios"])
    return cost, Work(trials, requests, steps, answered / 1e6)


def print_size(name: str, size: int, samples: list[tuple[Cost, Work]]) -> tuple[Cost, Work]:
    costs, works = zip(*samples)
    cost, work = median_cost(list(costs)), Work._make(map(median, zip(*works)))
    print_row(name, f"{size:,}", f"{work.trials:,.0f}", f"{work.requests:,.0f}",
              f"{work.steps:,.0f}", f"{work.answered_mb:.1f} MB", f"{cost.wall_s:.2f} s",
              f"{cost.harness_s:.2f} s", f"{cost.harness_mb:.0f} MB")
    return cost, work


def print_knob(name: str, knob: Knob, rounds: int) -> None:
    sizes = knob.size, 10 * knob.size
    pairs = [[measure_at(knob, size, seed) for size in sizes] for seed in range(1, rounds + 1)]
    (small, less), (large, more) = (
        print_size(name, size, list(samples)) for size, samples in zip(sizes, zip(*pairs)))
    growth = Work(*(after / before for before, after in zip(less, more)))
    allowed = getattr(growth, knob.work)
    print_row(name, "growth", *(f"{times:.1f}×" for times in growth),
              against(large.wall_s / small.wall_s, allowed, "{:.1f}×"),
              against(large.harness_s / small.harness_s, allowed, "{:.1f}×"),
              against(large.harness_mb / small.harness_mb, allowed, "{:.1f}×"))


def main() -> None:
    options = read_options(__doc__, rounds=3)
    names = choose(KNOBS, options)
    print_heading(f"Ten times the work (cores: {options.cores}, median of {options.rounds})",
                  "Knob", "Size", "Trials", "Requests", "Added steps", "Answered", "Wall time",
                  "Harness CPU", "Harness memory")
    for name in names:
        print_knob(name, KNOBS[name], options.rounds)


if __name__ == "__main__":
    main()
