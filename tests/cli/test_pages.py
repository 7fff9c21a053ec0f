#!/usr/bin/python3
"""The HTML pages of real runs, in Chromium."""

import json
import re
import unittest

from browser import Browser
from results import ResultTest, failed, finding, undecided
from support import TARGET

# For each arrow of the first diagram: its text, and the lanes on which it is seen to start and end.
ENDS_OF_ARROWS = """{
    const diagram = document.querySelector(".sequence");
    const laneAt = x => [...diagram.querySelectorAll(".lane")].find(
        lane => Math.abs(lane.getBoundingClientRect().x - x) < 2)?.textContent;
    [...diagram.querySelectorAll(".request, .answer, .call")].map(arrow => {
        const box = arrow.getBoundingClientRect();
        return [arrow.textContent, laneAt(box.left), laneAt(box.right)];
    })
}"""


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
        headline, design, *_ = browser.texts("h2")
        self.assertRegex(headline, r"faults? explains? 1 failed scenario")
        self.assertEqual(design, "The design, as observed")
        self.assertIn("double write, after a pause", browser.texts(".cause .gravity")[0])
        self.assertEqual(browser.texts(".cause dt")[0], "Fix")
        self.assertIn("--only stale-writer-completed", browser.texts(".cause dd code")[-1])
        self.assertLessEqual({"A", "B", "instance 1", "instance 2", "files"},
                             set(browser.texts(".cause .lane")))
        self.assertIn("applied twice", browser.texts(".cause .aside strong"))
        self.assertEqual(browser.texts("details[open]"), [])
        self.assertIn("write notes.jsonl", browser.texts(".steps tr:has(.harm) code"))
        self.assertNotIn("lock lock", browser.texts(".steps tr:has(.harm) code"))

        for _ in range(len(browser.texts(".contents a")) + 2):  # past those, and the diagram
            browser.press("Tab")
        browser.press("Enter")
        self.assertEqual(browser.evaluate("document.querySelector('[open] > :target').id"),
                         "scenario-stale-writer-completed")

    def test_each_event_is_drawn_between_its_lanes(self) -> None:
        timeline = [
            {"actor": "A", "text": "first", "instances": [1]},
            {"actor": "A", "text": "claim", "store": "<img src=x>"},
            {"actor": "B", "text": "retry", "instances": [2], "answer": "201"},
            {"log": True, "text": "<img src=x>" + "x" * 150, "instances": [2], "more": 3},
            {"actor": "B", "text": "job", "worker": "mailer", "store": "db", "fault": "kill"},
            {"actor": "A", "text": "late", "store": "db", "source": {"file": "a.py", "line": 7}}]
        self.merge([failed("a", finding("here", timeline=timeline))], options="--html page.html",
                   status=1)
        browser = self.open_page()
        self.assertEqual(browser.evaluate(ENDS_OF_ARROWS), [
            ["first", "A", "instance 1"], ["A claim", "instance 1", "<img src=x>"],
            ["retry", "B", "instance 2"], ["201", "B", "instance 2"], ["B job", "mailer", "db"],
            ["A late a.py:7", "instance 1", "db"]])
        self.assertEqual(browser.texts(".unexplained .printed small"), ["+3 lines"])

        self.addCleanup(browser.call, "Emulation.clearDeviceMetricsOverride")
        browser.call("Emulation.setDeviceMetricsOverride", width=360, height=800,
                     deviceScaleFactor=1, mobile=False)
        self.assertEqual(browser.evaluate(
            "[document.documentElement, document.querySelector('.scroll')]"
            ".map(each => each.scrollWidth - each.clientWidth)"), [0, 0])
        self.assertIn("mailer → db", browser.evaluate(
            "getComputedStyle(document.querySelector('.fault-kill'), '::before').content"))

    def test_only_the_first_new_finding_of_a_rule_starts_unfolded(self) -> None:
        self.rewrite(0, failed("a", finding("old")), undecided("b", "attached"))
        self.gate(1, failed("a", finding("old"), finding("new"), finding("newer"),
                            finding("new", "available", log="<img src=x>\npanic")),
                  undecided("b", "attached"), options="--html page.html")
        browser = self.open_page()
        self.assertEqual(browser.texts(".unexplained > .scroll .request"), ["timeline of new"])
        self.assertEqual(browser.texts(".unexplained details:not([open]) .request"),
                         ["timeline of newer", "timeline of old"])
        self.assertEqual(browser.texts("main > section > .log"), ["<img src=x>\npanic"])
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
