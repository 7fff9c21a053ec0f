#!/usr/bin/python3
"""The catalogue of causes keeps to the words that its page lists, and every mutant names one."""

import re
import unittest
from pathlib import Path
from typing import Any, Iterator

import yaml

ROOT = Path(__file__).resolve().parents[2]
FILES = [yaml.safe_load(path.read_text()) for path in sorted(ROOT.glob("fixtures/causes/*.yaml"))]
CAUSES = [cause for file in FILES for cause in file.get("causes", [])]
GRADES = [grade for file in FILES for kind in ("severities", "likelihoods")
          for grade in file.get(kind, [])]
INTRICATE = {"id": "intricate", "of": FILES[0]["intricate"]}
PAGE = (ROOT / "docs/causes.md").read_text()
PHASES = "-unclaimed", "-claimed", "-written"


def quoted_in(*paths: str) -> set[str]:
    return {word for path in paths
            for word in re.findall(r'"([a-z_-]+)"', (ROOT / path).read_text())}


def vocabulary() -> dict[str, set[str]]:
    rows = re.findall(r"^\| `([a-z-]+)` \|(.*)\|$", PAGE.split("## The catalogue")[1], re.M)
    words = {facet: set(re.findall(r"`([a-z-]+)`", text)) for facet, text in rows}
    store = quoted_in("harness/store/action.c")
    words["rule"] = quoted_in("harness/judge/rule.c")
    words["symptom"] = quoted_in("harness/judge/symptom.c")
    words["wanted"] = quoted_in("harness/interpreter/action.c") | store
    words["after"] |= {word + phase for word in words["after"] for phase in PHASES}
    words["own"] = words["after"].copy()
    words["rival"] = words["after"] | words["got"]
    words["earlier"] |= words["got"] | {f"{call}-{outcome}" for call in store for outcome in store}
    words["after"] |= words["call"]
    words["by"] |= words["call"]
    words["got"] |= store
    words["call"] = store
    return words


def words_of(pattern: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for facet, value in pattern.items():
        if facet in ("not", "and"):
            yield from words_of(value)
        else:
            yield from ((facet, word) for word in (value if isinstance(value, list) else [value]))


class Catalogue(unittest.TestCase):
    def test_each_cause_is_whole_and_has_an_id_of_its_own(self) -> None:
        required = {"id", "summary", "why", "fix", "shown_by"}
        for cause in CAUSES:
            self.assertEqual(set(cause) - {"explains", "fixes", "spans_stores"}, required)
        self.assertEqual(len({cause["id"] for cause in CAUSES}), len(CAUSES))

    def test_patterns_use_only_known_words(self) -> None:
        known = vocabulary()
        for entry in CAUSES + GRADES + [INTRICATE]:
            patterns = [pattern for part in ("shown_by", "explains", "of")
                        for pattern in entry.get(part, [])]
            for pattern in patterns + [variant["when"] for variant in entry.get("fixes", [])]:
                for facet, word in words_of(pattern):
                    with self.subTest(entry["id"], facet=facet, word=word):
                        self.assertTrue(word in known[facet] | {"none"})

    def test_the_page_lists_the_grades_in_their_order(self) -> None:
        listed = re.findall(r"^\| `([a-z-]+)` \|", PAGE.split("## The design")[0], re.M)
        self.assertEqual(listed, [grade["id"] for grade in GRADES])

    def test_each_named_mutant_states_a_cause(self) -> None:
        paths = [path for folder in ("examples", "fixtures/subjects")
                 for path in ROOT.glob(f"{folder}/*/mutants*/*.yaml")]
        self.assertGreater(len(paths), 300)
        ids = {cause["id"] for cause in CAUSES}
        for path in paths:
            self.assertIn(yaml.safe_load(path.read_text()).get("cause"), ids, path)


if __name__ == "__main__":
    unittest.main()
