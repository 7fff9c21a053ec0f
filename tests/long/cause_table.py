#!/usr/bin/python3
"""Holds the causes that named mutants state against those that were inferred for them.

It reads the reports that the long tests have left in the folder $MUTATION_REPORTS.
"""

import json
import os
import sys
from collections import Counter
from pathlib import Path

LEAST_MUTANTS = 350
LEAST_FIRST = 0.95
LEAST_ALONE = 0.90


def read_mutants(folder: Path) -> dict[tuple[str, str], tuple[str, list[str]]]:
    """The stated cause and the inferred ones, for each target and mutant."""
    mutants = {}
    for path in folder.glob("*.json"):
        report = json.loads(path.read_text())
        for file in report["files"].values():
            for mutant in file["mutants"]:
                if "statedCause" in mutant:
                    target = "/".join(Path(report["config"]["target"]).parts[-2:])
                    mutants[target, mutant["id"]] = mutant["statedCause"], mutant["causes"]
    return mutants


def main() -> None:
    mutants = read_mutants(Path(os.environ["MUTATION_REPORTS"]))
    stated = Counter(cause for cause, _ in mutants.values())
    first = Counter(cause for cause, found in mutants.values() if found[:1] == [cause])
    alone = Counter(cause for cause, found in mutants.values() if found == [cause])
    print(f"{'stated cause':26}{'mutants':>8}{'first':>8}{'alone':>8}")
    for cause, count in sorted(stated.items()):
        print(f"{cause:26}{count:8}{first[cause]:8}{alone[cause]:8}")
    for (target, name), (cause, found) in sorted(mutants.items()):
        if found != [cause]:
            print(f"{target} {name}: stated {cause}, inferred {', '.join(found) or 'nothing'}")
    if len(mutants) < LEAST_MUTANTS:
        sys.exit(f"Only {len(mutants)} mutants were run.")
    shares = first.total() / len(mutants), alone.total() / len(mutants)
    print(f"Of {len(mutants)}, {shares[0]:.1%} have their cause first and {shares[1]:.1%} alone.")
    if shares[0] < LEAST_FIRST or shares[1] < LEAST_ALONE:
        sys.exit(f"That is under {LEAST_FIRST:.0%} or {LEAST_ALONE:.0%}.")


if __name__ == "__main__":
    main()
