#!/usr/bin/python3
"""The first finding shows while the run goes on."""

import signal
import unittest

from running import Gate, Running
from support import KEYLESS, TARGET, ProjectTest

GATED = "scenarios: gated.yaml\ncalls: {wait: {run: read word < gate}}\ntimeout: 2m\n"
SCENARIO = """\
title: It fails at once, and ends when the test says
why: To show a finding early.
fix: none
cases:
  - steps: [{send: A}, {send: B, expect: replay, rule: same-answer}]
  - steps: [{call: calls.wait}, {send: A}]
"""


class FirstFinding(ProjectTest):
    def read_both_sides_of_the_gate(self, only: str, on_terminal: bool) -> tuple[str, str]:
        self.write("idemrig.yaml", KEYLESS + GATED)
        self.write("gated.yaml", SCENARIO)
        gate = Gate(self)
        check = Running(self, "check", "--only", only, on_terminal=on_terminal)
        early = check.until("applied twice" if on_terminal else "first finding.*\n")
        gate.let_through()
        status, late = check.finish()
        self.assertEqual(status, 1, late)
        self.assertRegex(late, r"FAIL +gated .* 2 trials")
        self.assertNotIn("first finding", late)
        self.assertNotIn("inconclusive", late)
        return early, late

    def test_a_pipe_gets_it_in_brief_before_its_scenario_ends(self) -> None:
        early, late = self.read_both_sides_of_the_gate("gated", on_terminal=False)
        self.assertIn("first finding gated, at-most-once: one key, 2 effects\n", early)
        self.assertEqual((early + late).count("<- applied twice"), 1)

    def test_a_terminal_gets_its_timeline(self) -> None:
        early, _ = self.read_both_sides_of_the_gate("gated,key-absent", on_terminal=True)
        self.assertRegex(early, r"(?s)The first finding.*gated +at-most-once.*POST /notes")

    def test_what_the_gate_lets_through_is_not_the_first_finding(self) -> None:
        self.write("idemrig.yaml", TARGET)
        check = ["check", "--only", "stale-writer-completed"]
        accepting = self.idemrig(*check, "--write-baseline", "known.yaml")
        self.assertRegex(accepting, r"first finding stale-writer-completed, .*\n +held before ")
        self.assertRegex(accepting, r"(?s)<- applied twice.*  fix: .*Wrote known.yaml")
        for option in ["--baseline", "--write-baseline"]:
            passing = self.idemrig(*check, option, "known.yaml")
            self.assertRegex(passing, r"known +stale-writer-completed .* trials")
            self.assertNotRegex(passing, "first finding|FAIL")
        self.assertNotIn("first finding", self.idemrig(*check, "--fail-on", "crash"))

    def test_a_run_that_is_stopped_shows_what_it_has_found(self) -> None:
        self.write("idemrig.yaml", KEYLESS + GATED)
        self.write("gated.yaml", SCENARIO)
        Gate(self)
        check = Running(self, "check", "--only", "replay,gated", "--write-baseline", "known.yaml")
        check.until("FAIL +replay .* trial")
        check.process.terminate()
        status, rest = check.finish()
        self.assertEqual(status, -signal.SIGTERM)
        self.assertRegex(rest, r"(?s)<- applied twice.*Stopped after 2 scenarios")
        self.assertFalse((self.folder / "known.yaml").exists())

    def test_a_proof_is_no_finding(self) -> None:
        self.write("idemrig.yaml", TARGET)
        self.assertNotIn("first finding", self.idemrig("check", "--only", "replay", "--prove"))


if __name__ == "__main__":
    unittest.main()
