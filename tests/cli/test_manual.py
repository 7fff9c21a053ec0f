#!/usr/bin/python3
"""Runs the manual's commands, and holds its tables against the program."""

import re
import shlex
import unittest
from pathlib import Path

from support import IDEMRIG, ROOT, ProjectTest

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

# Stands in for the command: it narrows each check to keep the test short, and notes each status.
WRAPPER = f"""#!/bin/sh
[ "$1" != check ] || set -- "$@" --only replay,stale-writer-completed
{shlex.quote(IDEMRIG)} "$@"
echo "$1 $?" >>statuses
"""


def commands(page: Path, program: str) -> list[str]:
    blocks = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", page.read_text()))
    return [line for line in blocks.replace("\\\n", "").splitlines()
            if line.startswith(program + " ")]


def options(text: str) -> set[str]:
    return set(re.findall(r"--[a-z][a-z-]+", text))


class Manual(ProjectTest):
    def follow(self, page: str) -> list[str]:
        self.write("statuses", "")
        self.run_program("sh", "-c", "\n".join(commands(ROOT / "docs" / page, "idemrig")))
        return self.read("statuses").splitlines()

    def test_a_new_server_gets_under_a_gate(self) -> None:
        self.write("idemrig", WRAPPER)
        (self.folder / "idemrig").chmod(0o755)
        self.environment["PATH"] = f"{self.folder}:/usr/bin:/bin"
        self.assertEqual(self.follow("getting-started.md"),
                         ["init 0", "check 1", "explain 0", "check 0", "check 0", "schema 0"])
        self.assertEqual(self.follow("ci.md"),
                         ["check 0", "check 0", "check 0", "check 1", "merge 0"])

    def test_every_command_shown_has_only_real_options(self) -> None:
        lines = [line for page in PAGES for line in commands(page, "idemrig")]
        self.assertGreater(len(lines), 10)
        for line in lines:
            _, command, *rest = shlex.split(line, comments=True)
            self.idemrig(command, "--help", *rest)

    def test_every_make_target_shown_exists(self) -> None:
        rules = self.run_program("make", "-C", ROOT, "--print-data-base", "--dry-run", "clean")
        lines = [line for page in PAGES for line in commands(page, "make")]
        self.assertGreater(len(lines), 2)
        for line in lines:
            for word in shlex.split(line, comments=True)[1:2]:
                self.assertTrue(word.startswith("-") or f"\n{word}:" in rules, line)

    def test_the_options_in_the_manual_are_those_in_the_help(self) -> None:
        manual = (ROOT / "docs/commands.md").read_text()
        sections = dict(re.findall(r"(?ms)^## (\w+)\n(.*?)(?=^## )", manual))
        names = re.findall(r"(?m)^  idemrig (\w+)", self.idemrig("--help"))
        self.assertIn("check", names)
        for name in names:
            self.assertIn(f"| `idemrig {name}", manual)
            offered = re.findall(r"(?m)^  (--\S+)", self.idemrig(name, "--help"))
            rows = re.findall(r"(?m)^\| (`--[^|]*)", sections.get(name, ""))
            self.assertEqual(options(" ".join(rows)), set(offered), name)

    def test_the_page_of_scenarios_is_current(self) -> None:
        self.idemrig("list", "--markdown", "scenarios.md")
        self.assertTrue(self.read("scenarios.md") == (ROOT / "docs/scenarios.md").read_text(),
                        "docs/scenarios.md is out of date: run `make docs`")

    def test_the_changelog_has_this_version(self) -> None:
        version = self.idemrig("--version").split()[1]
        self.assertIn(f"\n## {version}\n", (ROOT / "CHANGELOG.md").read_text())


if __name__ == "__main__":
    unittest.main()
