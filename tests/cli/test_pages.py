#!/usr/bin/python3
"""The HTML pages of real runs, in Chromium."""

import json
import re
import unittest

from browser import Browser
from results import ResultTest, failed, finding, undecided
from support import TARGET


class Pages(ResultTest):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = cls.enterClassContext(Browser.launched())

    def open_page(self) -> Browser:
        """Opens page.html, and checks what holds for every page."""
        browser = self.browser
        page = self.folder / "page.html"
        self.assertEqual(browser.open(page), [page.as_uri()])
        self.assertEqual(browser.texts("script, img"), [])
        for scheme, is_dark in [("light", False), ("dark", True)]:
            browser.prefer(scheme)
            paper, ink = (self.brightness(browser, part) for part in ["backgroundColor", "color"])
            self.assertGreater(ink - paper if is_dark else paper - ink, 150)
        return browser

    def brightness(self, browser: Browser, part: str) -> float:
        colour = browser.evaluate(f"getComputedStyle(document.body).{part}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    def test_check(self) -> None:
        self.write("<img src=x>.yaml", TARGET)
        self.idemrig("check", "<img src=x>.yaml", "--only", "replay,stale-writer-completed",
                     "--html", "page.html", status=1)
        browser = self.open_page()
        self.assertEqual(browser.texts("h1 code"), ["<img src=x>.yaml"])
        self.assertEqual(browser.texts(".tally"), ["2 passed, 1 failed"])
        self.assertLessEqual({"A", "B", "server"}, set(browser.texts(".lane")))
        self.assertIn("applied twice", browser.texts(".aside strong"))
        self.assertIn("write notes.jsonl", browser.texts(".steps tr:has(.harm) code"))
        self.assertNotIn("lock lock", browser.texts(".steps tr:has(.harm) code"))

        browser.press("Tab")
        browser.press("Tab")
        browser.press("Enter")
        self.assertEqual(browser.texts(":target h3"), ["stale-writer-completed"])

    def test_only_the_first_new_finding_of_a_rule_starts_unfolded(self) -> None:
        self.rewrite(0, failed("a", finding("old")), undecided("b", "attached"))
        self.gate(1, failed("a", finding("old"), finding("new"), finding("newer"),
                            finding("new", "available", log="<img src=x>\npanic")),
                  undecided("b", "attached"), options="--html page.html")
        browser = self.open_page()
        self.assertEqual(browser.texts("section > .scroll .request"), ["timeline of new"])
        self.assertEqual(browser.texts("section details:not([open]) .request"),
                         ["timeline of newer", "timeline of old"])
        self.assertEqual(browser.texts("section > .log"), ["<img src=x>\npanic"])
        self.assertEqual(browser.texts("summary.accepted"), ["1 accepted as unchecked"])

    def test_mutate(self) -> None:
        self.write("idemrig.yaml",
                   TARGET + "only: [replay]\nmutate: {build: 'true', mutants: mutants}\n")
        (self.folder / "mutants").mkdir()
        for name, find, replace in [("caught", "if record.exists():", "if False:"),
                                    ("harmless", "return None", "return None  # <img src=x>")]:
            self.write(f"mutants/{name}.yaml", json.dumps({
                "description": "<img src=x>", "killed_by": ["replay"],
                "edits": [{"file": "server.py", "find": find, "replace": replace}]}))
        self.idemrig("mutate", "--html", "page.html", status=1)
        browser = self.open_page()
        self.assertEqual(browser.texts(".tally"), ["1 detected, 1 missed, 0 not judged"])
        self.assertEqual(browser.texts(".matrix tbody th"), ["harmless", "caught"])
        self.assertEqual(browser.evaluate("document.querySelector('.red').title"), "replay")
        [line] = browser.texts(".covered.missed")
        self.assertIn("return None", line)
        self.assertEqual(browser.texts("p:has(> .fail) code"),
                         ["control", "control:8 expect", "control:9 expect", "replay:8 expect"])

        for key in ["Tab", "Tab", "Enter"]:
            browser.press(key)
        self.assertEqual(browser.texts(":target[open] summary"), ["Survived harmless"])


if __name__ == "__main__":
    unittest.main()
