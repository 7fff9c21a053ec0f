#!/usr/bin/python3
"""The JSON of a real run, in the viewer that the mutation-testing-report-schema comes with."""

import json
import re
import shutil
import unittest

from browser import Browser
from support import ROOT, ProjectTest

VIEWER = ROOT / "tests/report-schema/node_modules/mutation-testing-elements"
PAGE = """<!doctype html><meta charset="utf-8"><script src="viewer.js"></script>
<mutation-test-report-app></mutation-test-report-app>"""
TEXT = "element => element.textContent.trim()"
CLICK = "element => element.dispatchEvent(new MouseEvent('click', {bubbles: true}))"


class Viewer(ProjectTest):
    def show(self, name: str) -> Browser:
        shutil.copy(VIEWER / "dist/mutation-test-elements.js", self.folder / "viewer.js")
        self.write("page.html", PAGE)
        browser = self.enterContext(Browser.launched())
        asked_for = browser.open(self.folder / "page.html")
        self.assertEqual([address for address in asked_for if not address.startswith("file:")], [])
        browser.evaluate("document.querySelector('mutation-test-report-app').report = "
                         f"JSON.parse({json.dumps(self.read(name))})")
        return browser

    def test_it_shows_the_score_the_mutants_and_their_killers(self) -> None:
        shutil.copytree(ROOT / "tests/projects/quota", self.folder, dirs_exist_ok=True)
        self.write("idemrig.yaml", self.read("idemrig.yaml") + "  timeout: 1m\n")
        output = self.idemrig("mutate", "--generated", "--only", "*_left:*,*_refund:*",
                              "--jobs", "1", "--json", "report.json", status=1)
        [(detected, total)] = re.findall(r"Detected (\d+) of (\d+)", output)
        mutants = self.load("report.json")["files"]["src/quota.c"]["mutants"]
        browser = self.show("report.json")

        all_files = browser.map_deep("tbody tr:first-child td", TEXT)
        self.assertEqual(all_files[2], f"{100 * int(detected) / int(total):.2f}")
        self.assertEqual(all_files[-3:],
                         [detected, str(int(total) - int(detected)), str(len(mutants))])

        browser.map_deep("tbody a[href$='quota.c']", "link => link.click()")
        browser.map_deep("input[value=Killed]", "box => box.click()")
        killed = browser.map_deep(".mutant-dot.Killed", "dot => dot.dataset.mutantId")
        self.assertCountEqual(killed,
                              [each["id"] for each in mutants if each["status"] == "Killed"])
        [uncovered, *_] = browser.map_deep(".mutant-dot.NoCoverage", "dot => dot.dataset.mutantId")
        self.assertIn("quota_refund", uncovered)

        browser.map_deep(f".mutant-dot[data-mutant-id={json.dumps(killed[0])}]", CLICK)
        [summary] = browser.map_deep("mte-drawer [slot=summary]", TEXT)
        self.assertRegex(summary, r"Killed by:\s+tells_what_is_left")


if __name__ == "__main__":
    unittest.main()
