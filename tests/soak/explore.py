"""Holds the search to the named mutants: those that only it finds, and those that it should too."""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

from tests.bench.runs import BUILD, ROOT, Command, run
from tests.bench.tables import choose, print_heading, print_row, read_options

LEASED = "fixtures/subjects/leased"

# By folder: the mutants whose fault is a race, a crash or a missing fence, and that scripts kill.
SCRIPTED = {
    LEASED: """check-then-insert claim-per-request claims-share-a-gate failure-releases-by-key
        failure-spoils-key in-flight-runs keys-cleared-at-start never-takes-over
        record-outside-transaction rerun-never-lapses state-only-guard takeover-never-lapses
        takeover-without-claim takeover-without-lease-check unguarded-completion
        unguarded-release""",
    "examples/go-journal": "claim-never-lapses no-token-check shared-lock takeover-records-apart",
    "examples/java-redis": "get-then-set no-token-check release-without-token",
    "examples/python-sqlite": "check-then-insert no-token-check state-only-guard",
    "examples/shop": "charge-outside-transaction no-token-check",
}


def mutants_in(folder: str) -> dict[str, Any]:
    paths = [*(ROOT / folder).glob("mutants/*"), *(ROOT / folder).glob("mutants-explore/*")]
    return {path.stem: yaml.safe_load(path.read_text()) for path in sorted(paths)}


def build_copy(folder: str, edits: list[Any], root: Path) -> Path:
    """The target of a copy that has the edits."""
    copy = root / folder
    shutil.copytree(ROOT / folder, copy, symlinks=True)
    shutil.copytree(ROOT / "harness/include", root / "harness/include")
    for edit in edits:
        source = copy / edit["file"]
        source.write_text(source.read_text().replace(edit["find"], edit["replace"]))
    command = yaml.safe_load((copy / "idemrig.yaml").read_text())["mutate"].get("build", "true")
    subprocess.run(command, shell=True, cwd=copy, check=True, stdout=subprocess.DEVNULL)
    return copy / "idemrig.yaml"


def failures(target: Path, *options: str) -> list[str]:
    """The scenarios that fail. Unless a budget is to blame, an undecided run ends the soak."""
    done = run(Command(["check", str(target), *options], {}), target.parent)
    if done.status not in (0, 1) and "--budget" not in options:
        sys.exit((target.parent / "output.txt").read_text())
    return [each["id"] for each in done.report["scenarios"] if each["verdict"] == "fail"]


def with_scenarios(target: Path, kept: Path) -> Path:
    settings = {**yaml.safe_load(target.read_text()), "scenarios": str(kept)}
    target.write_text(json.dumps(settings))
    return target


def try_own(folder: str, name: str, mutant: Any, rounds: int) -> bool:
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        root = Path(scratch)
        mutated = build_copy(folder, mutant["edits"], root / "mutated")
        failed = failures(mutated, "--save", str(root / "kept"))
        saved = ",".join(path.stem for path in root.glob("kept/*"))
        red, is_clean = 0, False
        if saved:
            with_scenarios(mutated, root / "kept")
            red = sum(len(failures(mutated, "--only", saved)) == saved.count(",") + 1
                      for _ in range(rounds))
            plain = with_scenarios(build_copy(folder, [], root / "plain"), root / "kept")
            is_clean = not failures(plain, "--only", saved)
    print_row(Path(folder).name, name, ", ".join(failed) or "nothing", saved.replace(",", ", "),
              f"{red} of {rounds}", "passes" if is_clean else "does not pass")
    return failed == ["explore"] and red == rounds and is_clean


def try_scripted(folder: str, name: str, mutant: Any) -> bool:
    with tempfile.TemporaryDirectory(dir=BUILD) as scratch:
        target = build_copy(folder, mutant["edits"], Path(scratch))
        # A search goes on after a finding, so it is first given little time.
        is_killed = any("explore" in failures(target, "--only", "explore", "--budget", budget)
                        for budget in ("2s", "10s", "60s", "4m"))
    print_row(Path(folder).name, name, "killed" if is_killed else "survived")
    return is_killed


def main() -> None:
    options = read_options(__doc__, rounds=20)
    every = {f"{Path(folder).name}/{name}": (folder, name, mutant)
             for folder in SCRIPTED for name, mutant in mutants_in(folder).items()}
    chosen = [every[name] for name in choose(every, options)]
    print_heading("Mutants that only the search finds", "Subject", "Mutant",
                  "A default check fails", "Saved", "It fails", "Unmutated, it")
    own = [try_own(folder, name, mutant, options.rounds) for folder, name, mutant in chosen
           if mutant["killed_by"] == ["explore"]]
    print_heading("Races, crashes and fences, by the search alone", "Subject", "Mutant", "Verdict")
    others = [try_scripted(folder, name, mutant) for folder, name, mutant in chosen
              if name in SCRIPTED[folder].split()]
    print(f"\n{sum(own)} of {len(own)}, and {sum(others)} of {len(others)}.")
    sys.exit(not all(own) or sum(own + others) < 0.95 * len(own + others))


if __name__ == "__main__":
    main()
