#!/usr/bin/python3
"""What `init` learns of a server's habits, and the faults that it must not write down as habits."""

import re
import shlex
import shutil
import unittest
from typing import Any

import yaml
from support import ROOT, ProjectTest

NOTE = "localhost:8000/notes -H 'Idempotency-Key: k' -d text=hello"


class Learning(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(ROOT / "tests/cli/habits_server.py", self.folder / "server.py")

    def init(self, *options: str, curl: str = NOTE, status: int = 0, **habits: str) -> Any:
        (self.folder / "idemrig.yaml").unlink(missing_ok=True)
        variables = shlex.join(f"{name}={value}" for name, value in habits.items())
        run = "env DATA={{dir}} " + variables + " /usr/bin/python3 server.py"
        self.said = self.idemrig("init", "--run", run, *options, "--", "curl", *shlex.split(curl),
                                 status=status)
        self.assertEqual("it works" in self.said, status == 0, self.said)
        return yaml.safe_load(self.read("idemrig.yaml"))

    def rules_broken(self, scenarios: str, status: int) -> set[str]:
        self.idemrig("check", "--only", scenarios, "--json", "out.json", status=status)
        return {finding["rule"] for scenario in self.load("out.json")["scenarios"]
                for finding in scenario["findings"]}

    def test_in_flight_is_429_and_a_replay_is_200(self) -> None:
        target = self.init(IN_FLIGHT="429", REPLAY="200")
        self.assertEqual(target["answers"], {"in_flight": {"status": 429}})
        self.assertEqual(target["ignore"], ["status"])
        self.assertEqual(self.rules_broken("replay,reuse,in-flight", 0), set())

    def test_reuse_and_in_flight_are_both_409(self) -> None:
        target = self.init(IN_FLIGHT='409 {"error": "KEY is already in progress"}',
                           REUSED='409 {"error": {"code": "params_mismatch"}}')
        self.assertEqual(target["answers"], {
            "in_flight": {"status": 409, "matches": "is already in progress"},
            "reused": {"status": 409, "equals": {"/error/code": "params_mismatch"}}})
        self.assertNotIn("Seen already", self.said)

    def test_a_replay_is_409_by_design_and_a_duplicate_that_runs_is_still_found(self) -> None:
        target = self.init(REPLAY="409", IN_FLIGHT="runs")
        self.assertEqual(target["answers"], {"in_flight": [], "success": {"status": ["2xx", 409]}})
        self.assertIn("at-most-once", self.rules_broken("replay,in-flight,kill-anywhere", 1))
        self.assertEqual(self.load("out.json")["scenarios"][1]["verdict"], "pass")

    def test_the_replay_of_another_request_is_not_excused(self) -> None:
        target = self.init(REUSED="replays")
        self.assertFalse({"reuse", "answers"} & target.keys())
        self.assertTrue(self.rules_broken("reuse", 1))

    def test_a_redirect_is_a_success_if_the_write_shows(self) -> None:
        target = self.init(CREATED="303", REPLAY="303", UNLISTED="1")
        self.assertEqual(target["answers"], {"success": {"status": ["2xx", 303]}})
        self.init(CREATED="303", REPLAY="303", STORE="nowhere", status=3)

    def test_a_crash_is_not_a_wording(self) -> None:
        self.assertNotIn("answers", self.init(IN_FLIGHT="500 duplicate row", status=3))
        self.assertIn("how the server words an answer", self.said)

    def test_one_instance_only_if_two_cannot_be_judged(self) -> None:
        self.assertEqual(self.init(STORE="memory")["server"]["instances"], 1)
        self.assertEqual(self.init(EXCLUSIVE="1")["server"]["instances"], 1)
        self.assertNotIn("instances", self.init(KEYS="own", status=3)["server"])
        self.assertIn("will stop at `replay`", self.said)

    def test_effects_come_from_where_the_marker_went(self) -> None:
        """The instances do not share their keys, so the proposal must show a retry as a second."""
        for store, service, wanted in [("file", "", "{{dir}}/written.jsonl"),
                                       ("files", "", "entry-*.json"),
                                       ("sqlite", "", 'FROM "entries"'),
                                       ("redis-list", "redis", "LRANGE 'entries'"),
                                       ("redis-keys", "redis", "'entry:*'"),
                                       ("postgres", "postgres", "FROM public.entries"),
                                       ("mysql", "mysql", "FROM test.entries")]:
            with self.subTest(store):
                target = self.init(*(["--service", service] if service else []),
                                   STORE=store, UNLISTED="1", LOGS="1", KEYS="own", status=3)
                [effect] = target["effects"].get("entries", target["effects"]).values()
                self.assertIn(wanted, effect)
                self.assertIn("one key, 2 effects", self.said)

    def test_a_write_of_numbers_alone_gets_a_marker_that_its_limits_allow(self) -> None:
        start = "localhost:8000/notes -H 'Idempotency-Key: k' "
        target = self.init(curl=start + "-d size=0.5", BELOW="90", UNLISTED="1")
        self.assertEqual(target["marker"], {"type": "decimal", "min": 1, "max": 9, "places": 6})
        target = self.init(curl=start + """--json '{"user_id": 7, "size": 5}'""", BELOW="50000")
        self.assertEqual(target["write"]["json"], {"user_id": 7, "size": "{{marker}}"})
        self.assertEqual(target["marker"], {"type": "integer", "min": 10000, "max": 29999})
        self.init(curl=start + "-d size=5", BELOW="6", UNLISTED="1", status=3)
        self.assertRegex(self.said, "No write with a marker in it was taken.* 422 .*not a small")

    def test_another_table_that_a_write_adds_to_is_one_edit_away(self) -> None:
        target = self.init(STORE="sqlite", UNLISTED="1", IN_FLIGHT="runs")
        self.assertEqual(list(target["effects"]), ["entries"])
        self.assertEqual(re.findall(r"unchecked +(\w+)", self.said), ["receipts"])
        self.write("idemrig.yaml", self.read("idemrig.yaml").replace("# receipts:", "receipts:"))
        self.rules_broken("in-flight", 1)
        self.assertLessEqual({"entries", "receipts"}, {
            finding.get("about") for finding in self.load("out.json")["scenarios"][1]["findings"]})

    def test_a_second_tenant_is_one_edit_away(self) -> None:
        self.environment["API_TOKEN"] = "not-for-the-file"
        target = self.init(curl=NOTE + " -H 'Authorization: Bearer not-for-the-file'")
        self.assertEqual(target["tenants"], ["Bearer {{env.API_TOKEN}}"])
        self.assertEqual(target["effects"]["headers"], {"Authorization": "{{tenant}}"})
        self.write("idemrig.yaml", self.read("idemrig.yaml").replace('}}"]', '}}", Bearer two]'))
        self.assertIn("isolated", self.rules_broken("tenant-scope", 1))

    def test_the_record_of_a_key_is_no_effect(self) -> None:
        target = self.init(STORE="nowhere", UNLISTED="1", status=3)
        self.assertEqual(target["effects"], {"request": "GET /notes"})
        self.assertIn("looks like the record of a key", self.said)

    def test_origin_agrees_with_the_host_that_the_server_takes(self) -> None:
        curl = NOTE + " -H 'Origin: http://localhost:8000'"
        self.assertEqual(self.init(curl=curl, OWN_HOST="1")["write"]["headers"],
                         {"Origin": "http://127.0.0.1:{{port}}"})

    def test_the_server_has_the_last_word_on_the_scheme(self) -> None:
        self.run_program("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes",
                         "-subj", "/CN=a", "-keyout", "both.pem", "-out", "both.pem")
        self.assertEqual(self.init(CERTIFICATE="both.pem")["server"]["scheme"], "https")


if __name__ == "__main__":
    unittest.main()
