#!/usr/bin/python3
"""Runs the manual's commands, and holds its links, targets and tables against the program."""

import re
import shlex
import unittest
from pathlib import Path

import yaml

from support import IDEMRIG, ROOT, ProjectTest

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "examples/README.md",
         *sorted(ROOT.glob("examples/*/README.md"))]

# Stands in for the command: it narrows a whole check to keep the test short, and notes each status.
# It leaves out `burst`, whose findings come by chance.
WRAPPER = f"""#!/bin/sh
case "$*" in
*--only*) set -- "$@" --skip burst ;;
check*) set -- "$@" --only replay,stale-writer-completed ;;
esac
{shlex.quote(IDEMRIG)} "$@"
echo "$1 $?" >>statuses
"""

# Stands in for the Express server that the first pages check, which needs packages from npm.
NODE = """#!/bin/sh
DATA=$DATA_DIR exec python3 server.py
"""

# A block of YAML is a whole target, and not a few settings of one, if it has one of these sets.
WHOLE_TARGETS = [{"server", "write", "effects"}, {"prepare", "write", "effects"},
                 {"server", "writes"}, {"client"}, {"editor", "effects"}, {"store"}]


def blocks(page: Path, language: str) -> list[str]:
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def commands(page: Path, program: str) -> list[str]:
    return [line for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
            if line.startswith(program + " ")]


def targets(page: Path) -> list[str]:
    return [block for block in blocks(page, "yaml")
            if isinstance(settings := yaml.safe_load(block), dict)
            and any(names <= settings.keys() for names in WHOLE_TARGETS)]


def prose(page: Path) -> str:
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def links(page: Path) -> list[tuple[Path, str]]:
    """The file and the anchor of each link within the repository."""
    return [((page.parent / path).resolve() if path else page, anchor)
            for path, anchor in re.findall(r"\]\(([^)#:\s]*)(?:#([^)]+))?\)", prose(page))]


def anchors(page: Path) -> set[str]:
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", prose(page))}


def options(text: str) -> set[str]:
    return set(re.findall(r"--[a-z][a-z-]+", text))


class Manual(ProjectTest):
    def follow(self, page: str) -> list[str]:
        self.write("statuses", "")
        self.run_program("sh", "-c", "\n".join(commands(ROOT / "docs" / page, "idemrig")))
        return self.read("statuses").splitlines()

    def test_a_new_server_gets_under_a_gate(self) -> None:
        for name, script in {"idemrig": WRAPPER, "node": NODE}.items():
            self.write(name, script)
            (self.folder / name).chmod(0o755)
        self.environment["PATH"] = f"{self.folder}:/usr/bin:/bin"
        self.assertEqual(self.follow("getting-started.md"), ["init 0", "check 0", "check 1"])
        self.assertEqual(self.follow("reading-a-report.md"), ["check 1", "explain 0"])
        self.assertEqual(self.follow("gate.md"), ["check 0"] * 4)
        self.assertEqual(self.follow("ci.md"),
                         ["check 0", "check 0", "check 0", "check 1", "merge 0"])

    def test_every_link_leads_somewhere(self) -> None:
        broken = [f"{page.relative_to(ROOT)}: {path.name}#{anchor}"
                  for page in PAGES for path, anchor in links(page)
                  if not path.exists() or (anchor and anchor not in anchors(path))]
        self.assertEqual(broken, [])

    def test_the_index_lists_every_page(self) -> None:
        index = ROOT / "docs/README.md"
        listed = {path for path, _ in links(index)}
        self.assertEqual(set(ROOT.glob("docs/*.md")) - listed, {index})

    def test_every_target_shown_loads(self) -> None:
        for page in PAGES:
            shown = targets(page)
            self.assertTrue(shown or not page.name.startswith("recipe-"), page)
            for target in shown:
                with self.subTest(page=page.name, target=target):
                    for variable in re.findall(r"{{env\.(\w+)}}", target):
                        self.environment[variable] = "example"
                    self.write("shown.yaml", target)
                    self.idemrig("list", "shown.yaml")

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
