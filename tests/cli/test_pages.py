#!/usr/bin/python3
"""The HTML pages of real runs, in Chromium."""

import re
import unittest

from browser import Browser
from support import TARGET, ProjectTest


class Pages(ProjectTest):
    def open_page(self) -> Browser:
        """Opens page.html, and checks what holds for every page."""
        browser = Browser(self.folder / "profile")
        self.addCleanup(browser.close)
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
        self.assertEqual(browser.texts(".lane")[:2], ["A", "B"])
        self.assertIn("applied twice", browser.texts(".aside strong"))
        self.assertIn("write notes.jsonl", browser.texts(".steps code"))

        browser.press("Tab")
        browser.press("Tab")
        browser.press("Enter")
        self.assertEqual(browser.texts(":target h3"), ["stale-writer-completed"])


if __name__ == "__main__":
    unittest.main()
