#!/usr/bin/python3
"""The shards, baselines and set-aside files of commit d0025ae open with nothing left out.

tests/earlier/record.sh says what the archive holds. tests/unit/earlier_files.c has the rest.
"""

import shutil
import unittest
from typing import Any

import yaml
from support import ROOT, ProjectTest

SERVER_SHARDS = ["written/server-1.json", "written/server-2.json"]
BASELINE = "written/baseline.yaml"


def values(tree: Any, place: str = "") -> set[tuple[str, Any]]:
    """Each value in a JSON document, with the way to it."""
    if not isinstance(tree, dict | list):
        return {(place, tree)}
    parts = tree.items() if isinstance(tree, dict) else enumerate(tree)
    return {value for name, part in parts for value in values(part, f"{place}/{name}")}


class EarlierFiles(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        self.run_program("tar", "-xf", ROOT / "tests/earlier/d0025ae.tar.xz")

    def known(self) -> set[tuple[str, str, str]]:
        return {(entry["scenario"], entry["rule"], entry["reason"])
                for entry in yaml.safe_load(self.read(BASELINE))["known"]}

    def test_shards_merge_to_all_that_they_merged_to_then(self) -> None:
        for name, status in [("server", 1), ("client", 1), ("named", 0), ("generated", 1)]:
            with self.subTest(name):
                self.idemrig("merge", f"written/{name}-1.json", f"written/{name}-2.json",
                             "--json", f"{name}.json", "--html", f"{name}.html", status=status)
                then = values(self.load(f"written/{name}.json"))
                self.assertGreater(len(then), 100)
                self.assertEqual(then - values(self.load(f"{name}.json")), set())

    def test_each_entry_of_a_baseline_lets_a_saved_finding_through(self) -> None:
        self.assertIn("5 known to fail",
                      self.idemrig("merge", *SERVER_SHARDS, "--baseline", BASELINE))
        entries = yaml.safe_load(self.read(BASELINE))["known"]
        self.assertEqual(len(entries), 8)
        for entry in entries:
            self.write("less.yaml", yaml.safe_dump(
                {"format": 1, "known": [other for other in entries if other is not entry]}))
            self.idemrig("merge", *SERVER_SHARDS, "--baseline", "less.yaml", status=1)

    def test_each_entry_of_a_baseline_matches_a_finding_of_a_new_check(self) -> None:
        """Writing the file afresh drops an entry that matches none, and its reason with it."""
        then = self.known()
        self.idemrig("check", "tests/cli/notes.yaml", "--write-baseline", BASELINE,
                     "--only", ",".join(sorted({scenario for scenario, _, _ in then})))
        self.assertIn("format: 2", self.read(BASELINE))
        self.assertEqual(then - self.known(), set())

    def test_each_entry_of_a_set_aside_file_still_names_a_mutant(self) -> None:
        shutil.copytree(ROOT / "build/library", self.folder / "build/library")
        self.environment["CFLAGS"] = "-O0 -Wno-error"
        for folder in ["leased", "leased/store-adapter", "ledger"]:
            self.run_program("make", "-C", f"fixtures/subjects/{folder}")
        files = sorted(self.folder.glob("fixtures/subjects/*/*set-aside.yaml"))
        self.assertEqual(len(files), 8)
        for file in files:
            with self.subTest(file.relative_to(self.folder)):
                # Entries are held against the mutants before any is selected, so none need run.
                mutate = ["mutate", str(file.with_name(file.name.replace("set-aside", "idemrig"))),
                          "--generated", "--only", "nothing"]
                self.assertIn("`nothing` matches no mutant", self.idemrig(*mutate, status=2))
                text = file.read_text()
                last = list(yaml.safe_load(text))[-1]
                file.write_text(text.replace(last, last + "0"))
                self.assertRegex(self.idemrig(*mutate, status=2), f"(?s)stale entry.*{last}0")


if __name__ == "__main__":
    unittest.main()
