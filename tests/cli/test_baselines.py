#!/usr/bin/python3
"""What a baseline lets through, what it does not, and how each report shows that."""

import shutil
import unittest
from typing import Any
from xml.etree import ElementTree

import yaml

from results import ResultTest, failed, finding, scenario, undecided
from support import KEYLESS, ROOT, TOOLS

PASSED = scenario("replay", "pass")

MAILER = f"""\
lease: 60s
retention: 24h
server:
  run: PORT={{{{port}}}} DIR={{{{dir}}}} /usr/bin/python3 -BS '{ROOT}/tests/subjects/mailer.py'
write: {{request: POST /notes, json: {{text: "{{{{marker}}}}"}}}}
effects: {{notes: {{request: GET /notes}}, mails: {{file: "{{{{dir}}}}/outbox"}}}}
"""


class BaselineTest(ResultTest):
    def entries(self, section: str, *members: str) -> list[tuple[Any, ...]]:
        listed = yaml.safe_load(self.read("base.yaml")).get(section, [])
        return [tuple(entry.get(member) for member in members) for entry in listed]


class KnownFindings(BaselineTest):
    def test_known_mails_do_not_hide_new_notes_on_a_real_server(self) -> None:
        self.write("idemrig.yaml", MAILER)
        check = ["check", "--only", "replay"]
        self.environment["TRAITS"] = "MailsOnReplay"
        self.idemrig(*check, "--write-baseline", "base.yaml")
        self.assertIn(("at-most-once", "mails"), self.entries("known", "rule", "about"))
        self.idemrig(*check, "--baseline", "base.yaml")
        self.environment["TRAITS"] = "MailsOnReplay,CopiesOnReplay"
        self.assertRegex(self.idemrig(*check, "--baseline", "base.yaml", status=1),
                         r"FAIL  replay +at-most-once: .*notes")

    def test_a_new_fault_under_a_known_rule_fails(self) -> None:
        old = [finding("held", about="mails"), finding("held", "dialect")]
        self.rewrite(0, failed("a", *old))
        self.assertNotIn("hunter2", self.read("base.yaml"))
        self.gate(0, failed("a", *old))
        for new in [finding("held", about="notes"), finding("killed", about="mails"),
                    finding("held", "dialect", about="status"),
                    finding("raced", about="notes", chance=True)]:
            self.assertIn("1 failed", self.gate(1, failed("a", *old, new)))

    def test_an_entry_is_stale_once_its_own_place_is_mended(self) -> None:
        self.rewrite(0, failed("a", finding("held"), finding("killed", about="notes")))
        self.assertIn("STALE  a, at-most-once (notes), killed: ",
                      self.gate(1, failed("a", finding("held"))))
        self.rewrite(0, failed("a", finding("held")))
        self.assertEqual(self.entries("known", "place"), [("held",)])

    def test_a_broad_entry_is_narrowed_and_keeps_its_reason_and_position(self) -> None:
        self.write("base.yaml", "known:\n- {scenario: b, rule: at-most-once, reason: ours}\n"
                                "- {scenario: c, rule: fenced, reason: untried}")
        result = [failed("a", finding("x")), failed("b", finding("y"), finding("z", about="n")),
                  undecided("c", "hang")]
        self.rewrite(3, *result)
        self.assertEqual(self.entries("known", "scenario", "about", "place", "reason"),
                         [("b", None, "y", "ours"), ("b", "n", "z", "ours"),
                          ("c", None, None, "untried"), ("a", None, "x", "not yet fixed")])
        written = self.read("base.yaml")
        self.rewrite(3, *result)
        self.assertEqual(self.read("base.yaml"), written)

    def test_a_finding_that_needs_luck_never_makes_the_gate_flake(self) -> None:
        self.rewrite(0, failed("burst", finding("here", chance=True)))
        self.gate(0, scenario("burst", "pass"))
        self.gate(0, failed("burst", finding("there", chance=True)))
        self.gate(1, failed("burst", finding("there")))
        self.rewrite(0, scenario("burst", "pass"))
        self.assertEqual(self.entries("known", "place", "sometimes"), [("here", True)])

    def test_an_entry_stands_when_its_fault_shows_only_by_chance(self) -> None:
        self.write("base.yaml", "known: [{scenario: a, rule: at-most-once, place: x, reason: R}]")
        self.gate(0, failed("a", finding("y", chance=True)))
        self.rewrite(0, failed("a", finding("y", chance=True)))
        self.assertEqual(self.entries("known", "place", "sometimes", "reason"), [("y", True, "R")])

    def test_an_entry_stands_when_its_place_may_not_have_been_tried(self) -> None:
        self.rewrite(0, failed("a", finding("x"), finding("y")))
        partly = failed("a", finding("x"), code="budget", undecided="2 trials are left")
        self.assertNotIn("STALE", self.gate(3, partly))
        self.rewrite(3, partly)
        self.assertEqual(self.entries("known", "place"), [("x",), ("y",)])

    def test_the_new_finding_is_not_crowded_out(self) -> None:
        old = [finding(f"old {index}") for index in range(9)]
        self.rewrite(0, failed("a", *old))
        self.assertEqual(self.gate(0, failed("a", *old)).count("known  a"), 1)
        output = self.gate(1, failed("a", *old, finding("first", message="fresh"),
                                     finding("second", about="notes")), options="--junit j.xml")
        self.assertEqual([line.strip() for line in output.splitlines() if "timeline of" in line],
                         ["A  timeline of first"])
        self.assertIn("also:   at-most-once (notes), second: ", output)
        self.assertIn("known:  9 more findings", output)
        self.assertIn('message="at-most-once: fresh"', self.read("j.xml"))


class SavedFiles(BaselineTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(ROOT / "tests/cli/saved/format-1.baseline.yaml", self.folder / "base.yaml")

    def test_format_1_opens_and_is_narrowed(self) -> None:
        self.write("idemrig.yaml", KEYLESS)
        reasons = set(self.entries("known", "rule", "reason"))
        self.idemrig("check", "--only", "replay", "--baseline", "base.yaml")
        self.idemrig("check", "--only", "replay", "--write-baseline", "base.yaml")
        self.assertEqual(set(self.entries("known", "rule", "reason")), reasons)
        self.assertNotIn((None,), self.entries("known", "place"))

    def test_a_result_without_codes_or_places_merges(self) -> None:
        merge = ["merge", str(ROOT / "tests/cli/saved/shard-without-codes.json")]
        self.assertIn("1 failed, 1 blocked", self.idemrig(*merge, status=1))
        self.assertIn("1 known to fail, 1 blocked",
                      self.idemrig(*merge, "--baseline", "base.yaml", status=3))
        self.idemrig(*merge, "--write-baseline", "base.yaml")
        self.assertEqual(self.entries("accepted", "scenario", "code"),
                         [("replay-restart", "blocked")])


class AcceptedScenarios(BaselineTest):
    def accept(self, name: str, code: str) -> None:
        self.write("base.yaml", f"accepted: [{{scenario: {name}, code: {code}, reason: <ours>}}]")

    def test_only_the_named_code_is_accepted_and_no_finding_is(self) -> None:
        self.accept("a", "no-ptrace")
        self.gate(0, PASSED, undecided("a", "no-ptrace"))
        self.gate(0, PASSED, scenario("a", "pass"))
        self.gate(3, PASSED, undecided("a", "no-ptrace"), options="--strict")
        self.gate(3, PASSED, undecided("a", "hang"))
        self.assertIn("lists `a` as accepted, but there is no such scenario",
                      self.gate(3, PASSED, undecided("b", "no-ptrace")))
        self.gate(1, PASSED, failed("a", finding("x"), code="no-ptrace", undecided="no holds"))

    def test_a_run_that_judged_nothing_is_not_green(self) -> None:
        self.accept("a", "no-ptrace")
        self.assertIn("no scenario that you selected was judged",
                      self.gate(3, undecided("a", "no-ptrace")))
        self.accept("control", "down")
        self.assertIn("no baseline can accept that",
                      self.gate(3, undecided("control", "down"), PASSED))
        self.rewrite(3, failed("control", finding("x")), undecided("a", "blocked"))
        self.assertEqual(self.entries("accepted", "scenario"), [("control",)])

    def test_only_lasting_causes_are_accepted_unasked(self) -> None:
        lasting = [undecided("a", "no-ptrace"), undecided("b", "blocked"),
                   failed("c", finding("x"), code="real-clock", undecided="no jumps")]
        passing = [undecided(code, code) for code in ["hang", "down", "budget", "fault-missed"]]
        self.rewrite(3, *lasting, *passing)
        self.assertEqual(self.entries("accepted", "scenario"), [("a",), ("c",)])
        self.assertRegex(self.rewrite(0, *lasting), r"ACCEPTED AS UNCHECKED.*\n  b: .*\n$")
        self.rewrite(0, scenario("a", "pass"))
        self.assertEqual(self.entries("accepted", "scenario"), [("a",), ("c",), ("b",)])

    def test_the_lines_that_an_undecided_run_ends_with_accept_it(self) -> None:
        self.rewrite(0, failed("a", finding("x")))
        result = [failed("a", finding("x"), code="hang", undecided="it hung"),
                  undecided("b", "budget")]
        output = self.gate(3, *result)
        self.assertIn("undecided  a: in part undecided: it hung [hang]", output)
        self.assertIn("budget (1 scenario): give a larger --budget", output)
        self.write("base.yaml", self.read("base.yaml") + output[output.index("accepted:"):])
        self.gate(0, *result)


class Reports(BaselineTest):
    def test_every_report_shows_what_went_unchecked(self) -> None:
        self.write("base.yaml", "known: [{scenario: c, rule: at-most-once, reason: R}]\n"
                                "accepted: [{scenario: a, code: attached, reason: its own pod}]")
        console = self.gate(
            1, undecided("a", "attached"), scenario("b", "pass", reason="in part: no second route"),
            failed("c", finding("x"), code="budget", undecided="two trials are left"),
            failed("d", finding("y", "available", log="panic\n<b>\x1b[2J")),
            options="--junit j.xml --markdown m.md --html p.html")
        self.run_program("xmllint", "--noout", "--schema", TOOLS / "jenkins-junit.xsd", "j.xml")
        for report in [console, *map(self.read, ["j.xml", "m.md", "p.html"])]:
            for part in ["accepted as unchecked: its own pod", "attached", "no second route",
                         "two trials are left", "budget", "panic\n"]:
                self.assertIn(part, report)
            self.assertNotIn("\x1b", report)
            self.assertEqual("<b>\\x1b" in report, report is console)
        [suite] = ElementTree.parse(self.folder / "j.xml").getroot()
        self.assertEqual([suite.get(count) for count in ["failures", "errors", "skipped"]],
                         ["1", "1", "1"])
        self.assertEqual([child.tag for case in suite.iter("testcase") for child in case],
                         ["skipped", "system-out", "error", "failure"])

    def test_shards_that_disagree_lose_no_finding(self) -> None:
        self.merge([failed("a", finding("x", "dialect"), finding("x", "dialect", about="status"))],
                   [failed("a", finding("y"), code="budget", undecided="one is left")],
                   [failed("a", finding("y"), finding("z"))], [undecided("a", "hang")],
                   options="--json all.json", status=1)
        merged = self.load("all.json")["scenarios"][1]
        self.assertEqual([each["place"] for each in merged["findings"]], ["y", "z", "x", "x"])
        self.assertEqual(merged["code"], "budget")


if __name__ == "__main__":
    unittest.main()
