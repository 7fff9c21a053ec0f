#!/usr/bin/python3
"""A target with `writes`: which of them are named, and how each report and option knows them."""

import re
import shlex
import shutil
import unittest
from typing import Any
from xml.etree import ElementTree

import yaml

from support import ROOT, TOOLS, ProjectTest

API = """\
lease: 60s
retention: 24h
server:
  run: /usr/bin/python3 -BS whole_api.py
  env: {PORT: "{{port}}", DIR: "{{dir}}"}
"""

OWN_WAYS = """\
  exports:
    request: POST /exports?key={{key}}
    json: {text: "{{marker}}"}
    effects: GET /exports
    lease: 10m
    answers: {reused: {status: 400}}
  replies:
    before: {request: POST /replies/threads, capture: {thread: /id}}
    request: POST /replies?thread={{thread}}
    json: {text: "{{marker}}"}
    effects: GET /replies?thread={{thread}}
    refused: {json: {text: ""}}
"""

GRAPHQL = """\
  graphql:
    request: POST /graphql
    json: {query: "mutation { addNote { id } }", variables: {text: "{{marker}}"}}
    effects: {request: POST /graphql, json: {query: "{ notes { text } }"}}
"""

KILL, HOLD = "kill-anywhere", "stale-writer-completed"


def posting(name: str) -> str:
    return f'request: POST /{name}, json: {{text: "{{{{marker}}}}"}}'


def writes(*names: str) -> str:
    return "writes:\n" + "".join(f"  {name}: {{{posting(name)}, effects: GET /{name}}}\n"
                                 for name in names)


def verdicts(result: Any) -> dict[tuple[str, str], str]:
    return {(each.get("write", "write"), each["id"]): each["verdict"]
            for each in result["scenarios"]}


def having(verdict: str, result: Any) -> set[tuple[str, str]]:
    return {name for name, given in verdicts(result).items() if given == verdict}


class ApiTest(ProjectTest):
    """Of the server's routes, refunds and payouts fail a hold, and coupons a kill as well."""

    def setUp(self) -> None:
        super().setUp()
        for name in ["whole_api", "surfaces", "faults", "notes", "journal", "web"]:
            shutil.copy(ROOT / f"tests/subjects/{name}.py", self.folder)
        self.environment["TRAITS"] = ""

    def check(self, only: str, *options: str, status: int = 0) -> tuple[str, Any]:
        output = self.idemrig("check", "--only", only, "--json", "result.json", *options,
                              status=status)
        return output, self.load("result.json")


class Verdicts(ApiTest):
    def test_exactly_the_faulty_writes_are_named_in_every_report(self) -> None:
        self.write("idemrig.yaml", API + writes("orders", "refunds", "payouts", "coupons"))
        output, result = self.check(f"{KILL},{HOLD}", "--junit", "junit.xml", "--markdown",
                                    "summary.md", "--html", "page.html", status=1)
        faults = {("refunds", HOLD), ("payouts", HOLD), ("coupons", HOLD), ("coupons", KILL)}
        self.assertEqual(having("fail", result), faults)
        self.assertEqual(len(having("pass", result)), 12 - len(faults))
        learned = result["learned"]["writes"]
        self.assertGreater(len(learned["coupons"]["steps"]), len(learned["orders"]["steps"]))

        self.assertRegex(output, r"\nwrite +verdict +record-apart +no-fence .*\n"
                                 r"orders +pass +3\nrefunds +FAIL +1 +2\n")
        self.assertRegex(output, r"\n +seen: .* \(on refunds, payouts")

        self.run_program("xmllint", "--noout", "--schema", TOOLS / "jenkins-junit.xsd", "junit.xml")
        cases = ElementTree.parse(self.folder / "junit.xml").iterfind(".//testcase[failure]")
        self.assertEqual({(case.attrib["classname"], case.attrib["name"]) for case in cases},
                         {(f"idemrig.yaml: {name}", scenario) for name, scenario in faults})

        self.assertEqual(set(re.findall(r"\| FAIL \| (\w+)/([\w-]+) \|", self.read("summary.md"))),
                         faults)
        page = self.read("page.html")
        self.assertEqual(set(re.findall(r'<section id="scenario-(\w+)/([\w-]+)"', page)), faults)

    def test_a_rerun_line_checks_its_own_write_alone(self) -> None:
        self.write("idemrig.yaml", API + writes("orders", "refunds"))
        output, _ = self.check(HOLD, status=1)
        [rerun] = re.findall(r"rerun: +idemrig (.*)", output)
        self.idemrig(*shlex.split(rerun), "--json", "again.json", status=1)
        self.assertEqual(verdicts(self.load("again.json")),
                         {("refunds", "control"): "pass", ("refunds", HOLD): "fail"})
        _, result = self.check(HOLD, "--write", "ord*")
        self.assertEqual(having("pass", result), {("orders", "control"), ("orders", HOLD)})
        self.assertIn("matches no write", self.idemrig("check", "--write", "drafts", status=2))

    def test_a_write_whose_control_fails_does_not_stop_the_others(self) -> None:
        self.write("idemrig.yaml", API + writes("returns", "orders"))
        output, result = self.check("replay", status=3)
        self.assertEqual(verdicts(result),
                         {("returns", "control"): "inconclusive", ("returns", "replay"): "blocked",
                          ("orders", "control"): "pass", ("orders", "replay"): "pass"})
        self.assertIn("closed for repairs", output)

    def test_each_write_has_its_own_settings_and_calls(self) -> None:
        target = API + writes("orders") + OWN_WAYS
        self.write("idemrig.yaml", target)
        _, result = self.check("reuse,refusal-release,kill-takeover")
        self.assertEqual(having("skip", result),
                         {("orders", "refusal-release"), ("exports", "refusal-release")})
        self.assertEqual(len(having("pass", result)), 10)

        self.write("idemrig.yaml", re.sub(r"    (lease|answers):.*\n", "", target))
        _, result = self.check("reuse,kill-takeover", "--write", "exports", status=1)
        self.assertEqual(having("fail", result),
                         {("exports", "reuse"), ("exports", "kill-takeover")})

    def test_a_write_may_have_another_profile(self) -> None:
        target = API + writes("orders") + GRAPHQL
        self.write("idemrig.yaml", target + "    profile: graphql\n")
        _, result = self.check("reuse")
        self.assertEqual(len(having("pass", result)), 4)
        self.write("idemrig.yaml", target)
        _, result = self.check("reuse", status=1)
        self.assertEqual(having("fail", result), {("graphql", "reuse")})

    def test_write_may_stand_beside_writes(self) -> None:
        self.write("idemrig.yaml", API + writes("orders") +
                   f"write: {{{posting('refunds')}}}\neffects: GET /refunds\n")
        output, result = self.check(HOLD, status=1)
        self.assertEqual(having("fail", result), {("write", HOLD)})
        self.assertIn(("orders", HOLD), having("pass", result))
        self.assertRegex(output, r"\nwrite +FAIL .*\norders +pass ")
        self.assertIn("--write write ", output)

    def test_what_no_scenario_sends_is_listed_as_unused(self) -> None:
        target = API + f"""\
write: {{{posting('orders')}}}
effects: GET /orders
routes:
  refunds: {{request: POST /refunds}}
  payouts: {{request: POST /payouts}}
calls: {{peek: GET /orders}}
scenarios: own.yaml
"""
        self.write("idemrig.yaml", target)
        self.write("own.yaml",
                   "{title: t, why: w, fix: f, steps: [{send: A, route: routes.payouts}]}")
        output, _ = self.check("own")
        [unused] = re.findall(r"(?m)^unused .*", output)
        self.assertEqual(re.findall(r"\w+\.\w+", unused), ["routes.refunds", "calls.peek"])


class Gate(ApiTest):
    def test_an_entry_holds_for_its_own_write_alone(self) -> None:
        self.write("idemrig.yaml", API + writes("refunds", "payouts"))
        self.check(HOLD, "--write", "refunds", "--write-baseline", "known.yaml")
        known = yaml.safe_load(self.read("known.yaml"))["known"]
        self.assertEqual({entry["write"] for entry in known}, {"refunds"})

        output, _ = self.check(HOLD, "--baseline", "known.yaml", status=1)
        self.assertRegex(output, r"\nrefunds +known .*\npayouts +FAIL ")

    def test_an_entry_is_stale_only_once_its_write_is_seen_mended(self) -> None:
        self.write("idemrig.yaml", API + writes("orders", "refunds"))
        self.write("known.yaml", f"""\
known: [{{scenario: {HOLD}, write: refunds, rule: at-most-once, reason: ours}}]""")
        self.environment["TRAITS"] = "refunds"
        self.check(HOLD, "--write", "orders", "--write-baseline", "known.yaml")
        self.assertIn("write: refunds", self.read("known.yaml"))

        _, result = self.check(HOLD, "--baseline", "known.yaml", status=1)
        self.assertEqual([(entry["write"], entry["why"]) for entry in result["baseline"]["stale"]],
                         [("refunds", "the scenario now passes")])

        self.write("idemrig.yaml", API + writes("orders"))
        output, _ = self.check("replay", "--baseline", "known.yaml", status=1)
        self.assertIn("there is no such write", output)

    def test_merged_shards_name_the_same_writes(self) -> None:
        self.write("idemrig.yaml", API + writes("orders", "refunds"))
        only = ["--only", f"reuse,{HOLD}"]
        self.idemrig("check", *only, "--shard", "1/2", "--json", "1.json")
        self.idemrig("check", *only, "--shard", "2/2", "--json", "2.json", status=1)
        self.idemrig("merge", "1.json", "2.json", "--json", "merged.json", status=1)
        merged = self.load("merged.json")
        self.assertEqual(having("fail", merged), {("refunds", HOLD)})
        self.assertEqual(len(having("pass", merged)), 5)

        self.idemrig("check", *only, "--shard", "2/2", "--json", "2.json", "--write", "orders")
        self.assertIn("different selections", self.idemrig("merge", "1.json", "2.json", status=2))


class Mutation(ApiTest):
    def test_a_mutant_is_killed_on_any_write_that_is_chosen(self) -> None:
        self.write("idemrig.yaml", API + writes("orders") + OWN_WAYS + "mutate: {mutants: m/}\n")
        (self.folder / "m").mkdir()
        self.write("m/unfenced-exports.yaml", f"""\
description: One route of three checks no token.
edits: [{{file: whole_api.py, find: "OwnWays(", replace: "OwnWays(NoToken, "}}]
killed_by: [{HOLD}]
""")
        self.assertRegex(self.idemrig("mutate", "--only", "*"), r"\nkilled +unfenced-exports ")
        self.assertRegex(self.idemrig("mutate", "--only", "*", "--write", "orders", status=1),
                         r"(?i)\nsurvived +unfenced-exports")


if __name__ == "__main__":
    unittest.main()
