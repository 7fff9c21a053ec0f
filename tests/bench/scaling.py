"""Checks one subject at two sizes: ten times the work should take at most ten times as long."""

import json
import shlex
import tempfile
from array import array
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.bench.costs import MOST_MB, Cost, measure, median_cost
from tests.bench.runs import ROOT
from tests.bench.subjects import CORE, Subject
from tests.bench.tables import against, choose, print_heading, print_row, read_options

MOST_GROWTH = 10


class Size(NamedTuple):
    """The first four are the knobs of tests/subjects/knobs.py."""

    steps: int = 1
    rows: int = 0
    padding: int = 0
    routes: int = 0  # each is one of `writes`; with none, the target has a plain `write`
    twentieths: int = 0  # of the schedules with two faults, which are played in place of Core


# The member of Size that grows, with its two values.
KNOBS = {
    "routes": ("routes", 2, 20),
    "steps": ("steps", 4, 40),
    "rows": ("rows", 2000, 20_000),
    "answer-bytes": ("padding", 200_000, 2_000_000),
    # Every shard plays the schedules with fewer faults, so a twentieth is about a tenth.
    "schedules": ("twentieths", 1, 20),
}


class Work(NamedTuple):
    trials: float
    requests: float
    steps: float
    answered_mb: float


def lay_out(size: Size, folder: Path) -> Subject:
    def posting(name: str) -> dict[str, object]:
        return {"request": f"POST /{name}", "json": {"text": "{{marker}}"}}

    def others(name: str) -> dict[str, object]:
        return {"effects": f"GET /{name}", "refused": {"json": {"text": ""}}}

    names = [f"notes-{number}" for number in range(size.routes)]
    writes: dict[str, object] = {"write": posting("notes"), **others("notes")}
    if names:
        writes = {"writes": {name: posting(name) | others(name) for name in names}}
    script = shlex.quote(str(ROOT / "tests/subjects/knobs.py"))
    (folder / "tally").mkdir()
    (folder / "idemrig.yaml").write_text(json.dumps({
        "lease": "60s", "retention": "24h", "expires": True, "fenced": True, **writes,
        "server": {"run": f"/usr/bin/python3 -BS {script}",
                   "env": {"PORT": "{{port}}", "DIR": "{{dir}}"}}}))
    env = {"STEPS": str(size.steps), "ROWS": str(size.rows), "PADDING": str(size.padding),
           "ROUTES": str(size.routes), "TALLY": str(folder / "tally")}
    if size.twentieths:
        return Subject(str(folder / "idemrig.yaml"), "control explore", env=env,
                       search=f"--faults 2 --shard 1/{20 // size.twentieths}")
    return Subject(str(folder / "idemrig.yaml"), CORE, env=env, only=CORE)


def measure_at(size: Size, seed: int) -> tuple[Cost, Work]:
    with tempfile.TemporaryDirectory() as folder:
        cost, report = measure(lay_out(size, Path(folder)), seed)
        tallies = [array("q", file.read_bytes()) for file in Path(folder, "tally").iterdir()]
    requests, steps, answered = map(sum, zip(*filter(None, tallies)))
    trials = sum(scenario["trials"] for scenario in report["scenarios"])
    return cost, Work(trials, requests, steps, answered / 1e6)


def print_size(name: str, size: int, samples: list[tuple[Cost, Work]]) -> tuple[Cost, Work]:
    costs, works = zip(*samples)
    cost, work = median_cost(list(costs)), Work._make(map(median, zip(*works)))
    print_row(name, f"{size:,}", f"{work.trials:,.0f}", f"{work.requests:,.0f}",
              f"{work.steps:,.0f}", f"{work.answered_mb:.1f} MB", f"{cost.wall_s:.2f} s",
              f"{cost.harness_s:.2f} s", f"{cost.summed_mb:.0f} MB",
              against(cost.harness_mb, MOST_MB, "{:.0f} MB"))
    return cost, work


def print_knob(name: str, rounds: int) -> None:
    member, *sizes = KNOBS[name]
    pairs = [[measure_at(Size(**{member: size}), seed) for size in sizes]
             for seed in range(1, rounds + 1)]
    (small, less), (large, more) = (
        print_size(name, size, list(samples)) for size, samples in zip(sizes, zip(*pairs)))
    print_row(name, "growth", *(f"{after / before:.1f}×" for before, after in zip(less, more)),
              against(large.wall_s / small.wall_s, MOST_GROWTH, "{:.1f}×"),
              against(large.harness_s / small.harness_s, MOST_GROWTH, "{:.1f}×"),
              f"{large.summed_mb / small.summed_mb:.1f}×",
              f"{large.harness_mb / small.harness_mb:.1f}×")


def main() -> None:
    options = read_options(__doc__, rounds=3)
    names = choose(KNOBS, options)
    print_heading(f"Ten times the work (cores: {options.cores}, median of {options.rounds})",
                  "Knob", "Size", "Trials", "Requests", "Added steps", "Answered", "Wall time",
                  "Harness CPU", "Summed peaks", "Harness memory")
    for name in names:
        print_knob(name, options.rounds)


if __name__ == "__main__":
    main()
