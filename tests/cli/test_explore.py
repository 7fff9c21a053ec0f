#!/usr/bin/python3
"""The search, as a user meets it: findings, saved schedules, shards and budgets."""

import unittest
from typing import Any

from support import ROOT, ProjectTest

TARGET = f"""\
lease: 60s
retention: 24h
fenced: true
server:
  run: PORT={{{{port}}}} DIR={{{{dir}}}} /usr/bin/python3 -BS {ROOT}/tests/subjects/server.py
write: {{request: POST /notes, json: {{text: "{{{{marker}}}}"}}}}
effects: {{request: GET /notes}}
"""
SAVED = "at-most-once-after-failed-call-freeze"


class Explore(ProjectTest):
    def serve(self, traits: str, more: str = "") -> None:
        self.environment["TRAITS"] = traits
        self.write("idemrig.yaml", TARGET + more)

    def search_in(self, report: str) -> Any:
        return next(each for each in self.load(report)["scenarios"] if each["id"] == "explore")

    def test_a_fault_in_a_clean_up_is_found_shrunk_and_kept(self) -> None:
        self.serve("ReleasesLate")
        output = self.idemrig("check", "--only", "explore", "--save", "kept/here", status=1)
        self.assertIn("after a failed call and a freeze", output)
        self.assertIn(f"Saved kept/here/{SAVED}.yaml", output)
        self.assertEqual(self.read(f"kept/here/{SAVED}.yaml").split("steps:\n")[1], """\
  - {send: A, until: "write journal", after_writes: 1}
  - {fail_step: A, until: "lock journal"}
  - {clock: past-lease}
  - {send: B, until: end}
  - {release: A, until: end}
  - {send: C, until: end}
""")
        self.serve("ReleasesLate", "scenarios: kept/here\n")
        self.assertIn("one key, 2 effects", self.idemrig("check", "--only", SAVED, status=1))
        # Without the clean-up there is no step to hold it at.
        self.serve("", "scenarios: kept/here\n")
        self.assertIn("none could stand in for it", self.idemrig("check", "--only", SAVED))

    def test_shards_find_what_the_whole_search_does(self) -> None:
        self.serve("NoToken")
        output = self.idemrig("explore", "--faults", "1", "--json", "whole.json", status=1)
        self.assertIn("rerun:  idemrig explore --faults 1", output)
        for part in "12":
            self.idemrig("explore", "--faults", "1", "--shard", f"{part}/2", "--json", part,
                         status=1)
        self.idemrig("merge", "1", "2", "--json", "merged.json", "--save", "kept", status=1)
        first, second, merged, whole = map(self.search_in, ["1", "2", "merged.json", "whole.json"])
        self.assertEqual(merged["trials"], first["trials"] + second["trials"])
        self.assertEqual(merged["trials"], whole["trials"])
        self.assertRegex(merged["explored"]["summary"], r"^all \d+ schedules with up to 1 fault")
        self.assertEqual(*({each["place"] for each in it["findings"]} for it in (merged, whole)))

        # A file that is there already is neither replaced nor written twice.
        self.write("kept/at-most-once-after-freeze.yaml", "mine")
        for _ in range(2):
            self.idemrig("merge", "1", "2", "--save", "kept", status=1)
        self.assertEqual(self.read("kept/at-most-once-after-freeze.yaml"), "mine")
        self.assertEqual(len(list(self.folder.glob("kept/at-most-once-after-freeze-?.yaml"))), 1)

    def test_schedules_that_could_not_be_followed_are_counted_apart(self) -> None:
        self.serve("Fidgets")
        output = self.idemrig("explore", "--faults", "1", "--jobs", "1", "--json", "result.json")
        search = self.search_in("result.json")
        self.assertGreater(search["explored"]["unfollowed"], 0)
        self.assertEqual(search["trials"], search["explored"]["followed"])
        self.assertIn(f"{search['explored']['unfollowed']} could not be followed", output)
        self.assertNotIn("explore: all", output)

    def test_a_search_that_gets_nowhere_is_no_pass(self) -> None:
        self.serve("")
        self.assertIn("[budget]", self.idemrig("explore", "--budget", "1ms", status=3))

    def test_a_pass_can_be_shown_to_go_red(self) -> None:
        self.serve("OneTransaction")
        output = self.idemrig("check", "--only", "explore", "--prove")
        self.assertRegex(output, r"explore: all \d+ schedules with up to 2 faults and a switch\n")
        self.assertRegex(output, r"proved +explore: at-most-once")

    def test_mistakes_are_refused_before_anything_starts(self) -> None:
        self.serve("")
        self.assertIn("--faults", self.idemrig("explore", "--faults", "9", status=2))
        self.assertIn("cannot keep", self.idemrig("explore", "--save", "server.py", status=2))
        self.serve("", "only: replay\n")
        self.assertIn("no scenario `explore`", self.idemrig("explore", status=2))


if __name__ == "__main__":
    unittest.main()
