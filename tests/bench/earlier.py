"""The earlier commit that the benchmarks compare this build with, and building it."""

import subprocess
import sys

from tests.bench.runs import BUILD, ROOT

EARLIER = "d0025ae"
EARLIER_TREE = BUILD / EARLIER
EARLIER_PROGRAM = EARLIER_TREE / "build/idemrig"


def build_earlier(*more_goals: str) -> None:
    if not (EARLIER_TREE / "Makefile").exists():
        archive = subprocess.run(["git", "archive", EARLIER], cwd=ROOT, stdout=subprocess.PIPE)
        if archive.returncode:
            sys.exit(f"This needs a clone that has the commit {EARLIER}.")
        EARLIER_TREE.mkdir(exist_ok=True)
        subprocess.run(["tar", "-x"], cwd=EARLIER_TREE, input=archive.stdout, check=True)
    subprocess.run(["make", "-j2", "build/idemrig", "build/idemrig-sites", *more_goals],
                   cwd=EARLIER_TREE, check=True, stdout=subprocess.DEVNULL)
