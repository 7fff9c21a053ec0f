"""What the benchmarks and the soak share on the command line: choosing rows, and printing them."""

import argparse
import os
import sys
from collections.abc import Iterable
from fnmatch import fnmatchcase


def read_options(about: str | None, **numbers: int | None) -> argparse.Namespace:
    """Each of `numbers` is a further option, with its default. From here on we keep to --cores."""
    usable = sorted(os.sched_getaffinity(0))
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--only", default="*", metavar="GLOB[,GLOB]")
    parser.add_argument("--skip", default="", metavar="GLOB[,GLOB]")
    parser.add_argument("--cores", type=int, default=min(len(usable), 4),
                        choices=range(1, len(usable) + 1))
    for name, default in numbers.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    os.sched_setaffinity(0, usable[-options.cores:])
    return options


def choose(names: Iterable[str], options: argparse.Namespace) -> list[str]:
    def matches(name: str, globs: str) -> bool:
        return any(fnmatchcase(name, glob) for glob in globs.split(","))

    names = list(names)
    chosen = [name for name in names
              if matches(name, options.only) and not matches(name, options.skip)]
    if not chosen:
        sys.exit(f"No row is chosen. There are: {', '.join(names)}")
    return chosen


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print("|" + "---|" * len(columns), flush=True)


def against(figure: float, target: float, form: str) -> str:
    """A figure that should be at most its target, with the target beside it."""
    shown, limit = form.format(figure), form.format(target)
    return f"{shown} (≤ {limit})" if figure <= target else f"**{shown}** (> {limit})"
