#!/usr/bin/python3
"""The statements and source lines of findings, and SARIF."""

import shutil
import socket
import unittest
from typing import Any

from results import Json, ResultTest, failed, finding, undecided
from support import ROOT, TARGET, TOOLS, ProjectTest

REFERENCE = ROOT / "fixtures/subjects/leased"

ON_POSTGRES = """\
lease: 30s
services: {db: {use: postgres}}
server:
  run: exec /usr/bin/python3 app/server.py
  env: {PORT: "{{port}}", STORE_URL: "{{db.url}}"}
write: {request: POST /notes, json: {text: "{{marker}}"}}
effects: {request: GET /notes}
"""


def line_of(text: str, part: str) -> int:
    return text[:text.index(part)].count("\n") + 1


def place_of(location: Json) -> tuple[str, int]:
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def findings_in(value: Any) -> list[Json]:
    if isinstance(value, dict) and "timeline" in value:
        return [value]
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [found for part in parts for found in findings_in(part)]


def load_sarif(test: ProjectTest) -> Any:
    """Its one run, once it has passed the published schema."""
    test.run_program("/usr/bin/python3", "-m", "jsonschema", TOOLS / "sarif-2.1.0-rtm.5.json",
                     "--instance", "out.sarif")
    run, = test.load("out.sarif")["runs"]
    return run


class Sources(ProjectTest):
    def test_python_on_postgresql_is_told_its_statements_and_their_lines(self) -> None:
        (self.folder / "app").mkdir()
        shutil.copy(ROOT / "tests/cli/postgres_server.py", self.folder / "app/server.py")
        self.write("idemrig.yaml", ON_POSTGRES)
        output = self.idemrig("check", "--only", "kill-anywhere", "--json", "result.json",
                              "--sarif", "out.sarif", status=1)
        result, server = self.load("result.json"), self.read("app/server.py")

        prepared, _, write, *_, answer = result["learned"]["steps"]
        self.assertEqual(prepared["name"], "a call to db")
        self.assertRegex(prepared["statement"], r"^db: INSERT INTO claims AS held .* interval \?$")
        self.assertEqual((write["name"], write["protocol"]), ("db: INSERT INTO notes", "postgres"))
        self.assertEqual(write["statement"],
                         "db: INSERT INTO notes (text, pin) VALUES (?, ?) RETURNING id")
        self.assertEqual(answer.keys() & {"statement", "protocol"}, set())
        self.assertIn("killed before db: UPDATE claims SET answer = ? WHERE id = ?", output)
        self.assertNotIn("271828", output + self.read("out.sarif") + str(result["learned"]))

        twice = next(each for each in findings_in(result) if each["rule"] == "at-most-once")
        line = line_of(server, "INSERT INTO notes")
        self.assertEqual(twice["source"],
                         {"file": "app/server.py", "line": line, "function": "add_note"})
        self.assertEqual([event["source"]["line"] for event in twice["timeline"]
                          if "source" in event],
                         [line_of(server, "INSERT INTO claims"), line,
                          line_of(server, "UPDATE claims")])
        self.assertIn(("app/server.py", line),
                      [place_of(each["locations"][0]) for each in load_sarif(self)["results"]])

    def test_a_native_finding_names_the_function_that_writes_and_fetches_nothing(self) -> None:
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        listener.setblocking(False)
        self.environment["DEBUGINFOD_URLS"] = f"http://127.0.0.1:{listener.getsockname()[1]}"
        self.idemrig("mutate", str(REFERENCE / "idemrig.yaml"), "--only", "state-only-guard",
                     "--shard", "1/1", "--json", "result.json")
        fenced = next(each for each in findings_in(self.load("result.json"))
                      if each["rule"] == "fenced")
        source = fenced["source"]
        frames = [source, *source["callers"]]
        self.assertEqual([frame["function"] for frame in frames[:4]],
                         ["commit", "commit_with_answer", "apply_and_commit", "run_transaction"])
        self.assertEqual((source["file"], source["line"]),
                         ("keys.c", line_of((REFERENCE / "keys.c").read_text(), "db_commit(db)")))
        claim = next(event for event in fenced["timeline"] if "(the claim)" in event["text"])
        self.assertEqual(claim["source"]["function"], "take")
        self.assertRaises(BlockingIOError, listener.accept)


class Sarif(ResultTest):
    def sarif(self, *scenarios: Json, options: str = "", status: int = 1) -> Any:
        self.merge(list(scenarios), options=f"--sarif out.sarif {options}", status=status)
        return load_sarif(self)

    def test_a_real_check_has_a_rule_for_each_cause(self) -> None:
        self.write("idemrig.yaml", TARGET)
        self.idemrig("check", "--only", "kill-anywhere", "--json", "result.json",
                     "--sarif", "out.sarif", status=1)
        run, causes = load_sarif(self), self.load("result.json")["causes"]
        rules = run["tool"]["driver"]["rules"]
        self.assertEqual([rule["id"] for rule in rules], [cause["id"] for cause in causes])
        self.assertEqual(rules[0]["shortDescription"]["text"], causes[0]["summary"])
        first = run["results"][0]
        self.assertEqual((first["level"], first["ruleId"]), ("error", causes[0]["id"]))
        self.assertEqual(place_of(first["locations"][0]), ("idemrig.yaml", 1))
        self.assertTrue(run["invocations"][0]["executionSuccessful"])

    def test_levels_follow_severity(self) -> None:
        run = self.sarif(failed("a", finding("p"), finding("q", "recovers"),
                                finding("r", "dialect")))
        rules = run["tool"]["driver"]["rules"]
        self.assertEqual([(rules[each["ruleIndex"]]["id"], each["level"])
                          for each in run["results"]],
                         [("at-most-once", "error"), ("recovers", "warning"), ("wording", "note")])

    def test_a_fingerprint_is_that_of_the_place_and_not_of_the_line(self) -> None:
        def prints(*findings: Json) -> list[Json]:
            return [each["partialFingerprints"]
                    for each in self.sarif(failed("a", *findings))["results"]]

        here, there = prints(finding("here"), finding("there"))
        self.assertNotEqual(here, there)
        self.assertEqual(prints(finding("here", message="other", where="elsewhere",
                                        source={"file": "a.c", "line": 9})), [here])

    def test_what_a_baseline_lists_is_suppressed(self) -> None:
        self.write("base.yaml", "known: [{scenario: a, rule: at-most-once, reason: in hand}]\n")
        run = self.sarif(failed("a", finding("p")), failed("b", finding("p")),
                         options="--baseline base.yaml")
        self.assertEqual([each["suppressions"] for each in run["results"]],
                         [[{"kind": "external", "justification": "in hand"}], []])

    def test_text_stays_text(self) -> None:
        source = {"file": "a b/ü#.c", "line": 3, "callers": [{"file": "main.c", "line": 7}]}
        result, = self.sarif(failed("a", finding("p", message="[go](x) {0}", source=source)))[
            "results"]
        self.assertIn(r"\[go\](x) {{0}}", result["message"]["text"])
        self.assertEqual([place_of(frame["location"]) for frame in result["stacks"][0]["frames"]],
                         [("a%20b/%C3%BC%23.c", 3), ("main.c", 7)])

    def test_files_are_named_from_the_root_of_the_repository(self) -> None:
        (self.folder / ".git").mkdir()
        (self.folder / "api").mkdir()
        self.folder /= "api"
        run = self.sarif(failed("a", finding("p", source={"file": "a.c", "line": 3}), finding("q")))
        self.assertEqual([place_of(each["locations"][0]) for each in run["results"]],
                         [("api/a.c", 3), ("api/idemrig.yaml", 1)])

    def test_an_undecided_run_is_no_success(self) -> None:
        run = self.sarif(undecided("a", "no-ptrace"), status=3)
        invocation, = run["invocations"]
        self.assertEqual((run["results"], invocation["executionSuccessful"]), ([], False))
        self.assertIn("the reason of a",
                      invocation["toolExecutionNotifications"][0]["message"]["text"])


if __name__ == "__main__":
    unittest.main()
