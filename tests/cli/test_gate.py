#!/usr/bin/python3
"""Shards, baselines and the reports that CI systems read."""

import unittest
from xml.etree import ElementTree

from support import KEYLESS, TARGET, TOOLS, ProjectTest, outcomes

SOME = ["--only", "replay,reuse,key-absent,replay-restart,purge"]


class Shards(ProjectTest):
    def run_shards(self, count: int, *options: str, status: int = 0) -> list[str]:
        names = [f"{index}.json" for index in range(1, count + 1)]
        for index, name in enumerate(names, 1):
            self.idemrig("check", "--shard", f"{index}/{count}", "--json", name, *options,
                         status=status)
        return names

    def test_merged_shards_equal_the_whole_run(self) -> None:
        self.write("idemrig.yaml", TARGET)
        self.idemrig("check", *SOME, "--json", "whole.json")
        names = self.run_shards(3, *SOME)
        self.idemrig("merge", *reversed(names), "--json", "merged.json")
        whole, merged = self.load("whole.json"), self.load("merged.json")
        self.assertEqual(outcomes(merged), outcomes(whole))
        self.assertEqual(merged.keys(), whole.keys())
        for name in names:
            self.assertLess(len(self.load(name)["scenarios"]), len(whole["scenarios"]))
        self.idemrig("merge", *names, "--strict", status=3)

    def test_a_blocker_blocks_in_every_shard(self) -> None:
        self.write("idemrig.yaml", KEYLESS)
        only = ["--only", "replay,reuse,kill-takeover,stale-writer-*"]
        self.idemrig("check", *only, "--json", "whole.json", status=1)
        names = self.run_shards(2, *only, status=1)
        self.idemrig("merge", *names, "--json", "merged.json", status=1)
        merged = outcomes(self.load("merged.json"))
        self.assertEqual(merged, outcomes(self.load("whole.json")))
        self.assertIn(("stale-writer-pending", "blocked", []), merged)

    def test_only_a_complete_set_is_merged(self) -> None:
        self.write("idemrig.yaml", TARGET)
        first, second = self.run_shards(2, "--only", "replay")
        self.idemrig("check", "--only", "replay", "--shard", "2/2", "--seed", "5", "--json", "x")
        self.write("other.json", "{}")
        for names, message in [([first], "shard 2/2 is missing"),
                               ([first, first, second], "shard 1/2 is repeated"),
                               ([first, "x"], "different seeds"),
                               ([first, "other.json"], "other.json was not written by --shard"),
                               ([first, "server.py"], "cannot read server.py as JSON")]:
            self.assertIn(message, self.idemrig("merge", *names, status=2))
        for shard in ["0/2", "3/2", "2", "1/0", "/2", "a/b"]:
            self.assertIn("K/N", self.idemrig("check", "--shard", shard, status=2))


class Baselines(ProjectTest):
    def gate(self, status: int, *options: str) -> str:
        return self.idemrig("check", "--only", "replay,replay-restart", "--baseline", "known.yaml",
                            *options, status=status)

    def test_known_findings_pass_until_they_are_fixed(self) -> None:
        self.write("idemrig.yaml", KEYLESS)
        self.write("known.yaml", "known: [{scenario: replay, rule: at-most-once, reason: ours}]")
        self.assertIn("same-answer", self.gate(1))

        self.idemrig("check", "--only", "replay", "--write-baseline", "known.yaml")
        self.assertIn("reason: ours", self.read("known.yaml"))
        self.assertIn("1 known to fail, 1 blocked", self.gate(3))

        self.idemrig("check", "--only", "replay,replay-restart", "--write-baseline", "known.yaml")
        self.assertIn("1 known to fail, 1 accepted as unchecked", self.gate(0))
        self.gate(3, "--strict")

        self.write("idemrig.yaml", TARGET)
        self.assertRegex(self.gate(1), "replay, at-most-once.*: the scenario now passes")

    def test_an_entry_must_name_a_scenario_but_need_not_be_selected(self) -> None:
        self.write("idemrig.yaml", TARGET)
        self.write("known.yaml", "known: [{scenario: burst, rule: dialect, reason: ours}]")
        self.gate(0)
        self.write("known.yaml", "known: [{scenario: brust, rule: dialect, reason: ours}]")
        self.assertIn("no such scenario", self.gate(1, "--junit", "junit.xml"))
        self.assertIn('<failure type="stale"', self.read("junit.xml"))

    def test_a_bad_baseline_is_refused_before_the_run(self) -> None:
        self.write("idemrig.yaml", TARGET)
        self.write("known.yaml", "known:\n  - {scenario: replay, rule: dialect}\n")
        self.assertRegex(self.gate(2), r"^known.yaml:2:\d+: .*reason")
        self.idemrig("check", "--write-baseline", "idemrig.yaml", status=2)
        self.assertEqual(self.read("idemrig.yaml"), TARGET)


class Reports(ProjectTest):
    def check(self, target: str, status: int) -> dict[str, list[str]]:
        """What the JUnit report says of each scenario."""
        self.write("idemrig.yaml", target)
        self.idemrig("check", "--only", "replay,replay-restart,purge", "--junit", "junit.xml",
                     "--markdown", "summary.md", status=status)
        self.run_program("xmllint", "--noout", "--schema", TOOLS / "jenkins-junit.xsd", "junit.xml")
        cases = ElementTree.parse(self.folder / "junit.xml").iter("testcase")
        return {case.attrib["name"]: [child.tag for child in case] for case in cases}

    def test_verdicts_are_kept_apart(self) -> None:
        self.assertEqual(self.check(KEYLESS, 1), {"control": [], "replay": ["failure"],
                                                  "replay-restart": ["skipped"],
                                                  "purge": ["skipped"]})
        self.assertIn("1 passed, 1 failed, 1 skipped, 1 blocked", self.read("summary.md"))
        self.assertIn("| FAIL | replay | at-most-once", self.read("summary.md"))

    def test_a_server_that_never_starts_is_an_error(self) -> None:
        cases = self.check(TARGET.replace("server.py", "missing.py"), 3)
        self.assertEqual(cases["control"], ["error"])
        self.assertIn("missing.py", self.read("summary.md"))

    def test_a_path_that_cannot_be_written_is_refused_before_the_run(self) -> None:
        self.write("idemrig.yaml", TARGET.replace("run: ", "run: touch started; "))
        for option in ["--json", "--junit", "--markdown", "--html", "--write-baseline"]:
            self.assertIn("no/such", self.idemrig("check", option, "no/such", status=2))
        self.idemrig("check", "--json", "same", "--html", "same", status=2)
        self.assertFalse((self.folder / "started").exists())

    def test_a_proof_is_shown_and_changes_no_verdict(self) -> None:
        self.write("idemrig.yaml", TARGET)
        output = self.idemrig("check", "--only", "replay", "--prove")
        self.assertRegex(output, r"\nproved +replay: at-most-once, by ")
        self.assertIn("\n2 passed in", output)

    def test_an_old_report_is_replaced_and_never_written_over(self) -> None:
        self.write("idemrig.yaml", TARGET)
        self.write("report.html", "old")
        with open(self.folder / "report.html") as old:
            output = self.idemrig("check", "--only", "control", "--html", "report.html")
            self.assertEqual(old.read(), "old")
        self.assertTrue(self.read("report.html").endswith("</html>\n"))
        self.assertNotIn("\x1b", output)


if __name__ == "__main__":
    unittest.main()
