"""Mutants judged by a cmocka program, as this build tries them and as an earlier commit does."""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.bench.earlier import EARLIER, EARLIER_PROGRAM, EARLIER_TREE, build_earlier
from tests.bench.runs import BUILD, Command, Run, run
from tests.bench.tables import choose, print_heading, print_row, read_options

LEAST_RATIO = 3.6
RETRIES = 10

# Both builds mutate the earlier commit's sources, so that the case stays the same as ours change.
SOURCES = [f"harness/judge/{name}.c" for name in ("rules", "history", "claim_rules")]
OTHERS = [
    "tests/unit/claim_rules.c", "harness/judge/meaning.c", "harness/drivers/exchange.c",
    *(f"tests/support/{name}.c" for name in ("story", "values", "typed_files")),
    *(f"harness/base/{name}.c" for name in ("json", "list", "memory", "text", "error", "duration")),
    *(f"harness/input/{name}.c" for name in ("document", "source", "yaml_tree", "yaml_scalar")),
]
FLAGS = ["-std=c11", "-D_GNU_SOURCE", "-I.", "-O0", "-ffunction-sections"]
MAKEFILE = f"""CFLAGS = {" ".join(FLAGS)}
claim_rules: {" ".join(name[:-1] + "o" for name in SOURCES + OTHERS)}
\t$(CC) -o $@ $^ -Wl,--gc-sections -lcmocka -ljansson -lyaml -lm
"""
TARGET = f"mutate: {{build: make -j2, sources: [{', '.join(SOURCES)}], tests: ./claim_rules}}\n"

# The earlier commit copies the project for each mutant, so the ratio grows with the project.
ROWS = {"folders": "the folders that hold what the test needs", "files": "only the files it needs"}


def lay_out(row: str, tree: Path, project: Path) -> None:
    rules = subprocess.check_output(["cc", "-MM", *FLAGS, *SOURCES, *OTHERS], cwd=tree, text=True)
    needed = {Path(word) for word in rules.split() if word.endswith((".c", ".h"))}
    if row == "folders":
        needed = {each.relative_to(tree) for path in needed
                  for each in (tree / path.parent).glob("*.[ch]")}
    for path in needed:
        (project / path.parent).mkdir(parents=True, exist_ok=True)
        shutil.copy(tree / path, project / path)
    (project / "Makefile").write_text(MAKEFILE)
    (project / "idemrig.yaml").write_text(TARGET)


def mutate(program: Path, project: Path, *options: str) -> Run:
    command = Command(["mutate", str(project / "idemrig.yaml"), "--jobs", "2", *options], {})
    with tempfile.TemporaryDirectory() as folder:
        done = run(command, Path(folder), program)
        if done.status not in (0, 1) or done.litter:
            sys.exit("\n".join([Path(folder, "output.txt").read_text(), *done.litter]))
    return done


def find_disagreements(programs: list[Path], project: Path, first: list[Run]) -> list[str]:
    """A use after free is detected by luck, so mutants that differ are tried again."""
    runs, names = first, list(first[0].detections())
    for retries_left in reversed(range(1 + RETRIES)):
        before, after = map(Run.detections, runs)
        names = [name for name in names if before[name] != after.get(name)]
        if not names or not retries_left:
            break
        runs = [mutate(program, project, "--only", ",".join(names)) for program in programs]
    return names


def compare(earlier: list[Run], ours: list[Run], clock: str) -> list[str]:
    before, after = (statistics.median(1000 * getattr(done, clock) / len(done.detections())
                                       for done in runs) for runs in (earlier, ours))
    ratio = f"{before / after:.1f}×"
    return [f"{before:.1f} → {after:.1f} ms",
            ratio if before / after >= LEAST_RATIO else f"**{ratio}** (< {LEAST_RATIO})"]


def main() -> None:
    options = read_options(__doc__, rounds=3)
    build_earlier()
    os.environ["CCACHE_DISABLE"] = "1"  # builds count, so a cache must not hide them
    programs = [EARLIER_PROGRAM, BUILD / "idemrig"]
    print_heading(f"Own tests against {EARLIER}, builds included (cores: {options.cores})",
                  "The project holds", "Mutants", "Detected", "Wall, a mutant", "Ratio",
                  "Processor, a mutant", "Ratio")
    for row in choose(ROWS, options):
        earlier, ours = [], []
        with tempfile.TemporaryDirectory() as project:
            lay_out(row, EARLIER_TREE, Path(project))
            for _ in range(options.rounds):
                earlier.append(mutate(programs[0], Path(project)))
                ours.append(mutate(programs[1], Path(project)))
            differing = find_disagreements(programs, Path(project), [earlier[0], ours[0]])
        before, after = earlier[0].detections(), ours[0].detections()
        print_row(ROWS[row], f"{len(before)} → {len(after)}",
                  f"{sum(before.values())} → {sum(after.values())}",
                  *compare(earlier, ours, "wall_s"), *compare(earlier, ours, "processor_s"))
        if differing:
            sys.exit("\n".join(["Only one of the two builds detects:", *differing]))


if __name__ == "__main__":
    main()
