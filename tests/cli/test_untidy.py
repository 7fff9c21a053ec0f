#!/usr/bin/python3
"""Untidy files in awkward places give what tidy ones give. tests/unit/typed_forms.c has more."""

import shutil
import unittest
from pathlib import Path
from typing import Any

import yaml
from support import ROOT, TARGET, ProjectTest, outcomes

AWKWARD = "it's \"my\" café $HOME; *"
LOGS = f"logs of {AWKWARD}"

UNTIDY_TARGET = """\
---
lease:\t30 s   # as pasted
retention: 60m
server:
    run: /usr/bin/python3 server.py
    env: {"PORT":\t"{{port}}", "DATA": "{{dir}}"}
write:
    <<: {headers: {Accept: &any "*/*", X-Accept: *any}}
    request: post /notes
    json: {text: "{{marker}}"}
effects: {run: "cat {{dir}}/notes.jsonl"}
"""

MUTANT = """\
description: It never finds a record.
killed_by: [replay]
edits:
  - file: server.py
    find: |
      LOCK_EX)
              if record.exists():
    replace: |
      LOCK_EX)
              if False:
"""


class Untidy(ProjectTest):
    def move_house(self) -> Path:
        """Moves the project and $TMPDIR, which is returned, to folders with awkward names."""
        old = self.folder
        self.folder, temporary = old / AWKWARD, old / f"tmp {AWKWARD}"
        self.folder.mkdir()
        temporary.mkdir()
        shutil.copy(old / "server.py", self.folder)
        self.environment["TMPDIR"] = str(temporary)
        return temporary

    def write_as_on_windows(self, name: str, text: str, encoding: str = "utf-8-sig") -> None:
        (self.folder / name).write_text(text, encoding=encoding, newline="\r\n")

    def check(self, target: str) -> Any:
        self.idemrig("check", target, "--only", "replay,stale-writer-completed", "--jobs", "1",
                     "--json", f"{target}.json", "--logs", LOGS, status=1)
        return outcomes(self.load(f"{target}.json"))

    def test_check(self) -> None:
        self.write("tidy.yaml", TARGET)
        tidy = self.check("tidy.yaml")
        self.assertEqual([verdict for _, verdict, _ in tidy], ["pass", "pass", "fail"])
        temporary = self.move_house()
        self.write_as_on_windows(f"{AWKWARD}.yaml", UNTIDY_TARGET, "utf-16")
        self.assertEqual(self.check(f"{AWKWARD}.yaml"), tidy)
        self.assertIn("POST /notes", self.read(f"{LOGS}/world-1/001-server.log"))
        self.assertEqual(list(temporary.iterdir()), [])

    def test_a_named_mutant_in_a_checkout_with_crlf(self) -> None:
        temporary = self.move_house()
        self.write_as_on_windows("server.py", self.read("server.py"))
        self.write_as_on_windows("idemrig.yaml", UNTIDY_TARGET + "only: replay\n"
                                 "mutate: {build: 'true', mutants: my mutants}\n")
        (self.folder / "my mutants").mkdir()
        self.write_as_on_windows(f"my mutants/{AWKWARD}.yaml", MUTANT)
        self.idemrig("mutate", "--jobs", "1", "--logs", LOGS, "--json", "out.json")
        [mutant] = self.load("out.json")["files"]["server.py"]["mutants"]
        self.assertEqual([mutant["id"], mutant["status"], mutant["killedBy"]],
                         [AWKWARD, "Killed", ["replay"]])
        self.assertEqual(list(temporary.iterdir()), [])

    def test_generated_mutants(self) -> None:
        temporary = self.move_house()
        shutil.copytree(ROOT / "tests/projects/quota", self.folder, dirs_exist_ok=True)
        self.write_as_on_windows("src/quota.c", self.read("src/quota.c"))
        self.write_as_on_windows("idemrig.yaml", self.read("idemrig.yaml") + "  timeout: 1 m\n")
        output = self.idemrig("mutate", "--generated", "--only", "*:quota_take:comparison:*",
                              "--jobs", "1", "--logs", LOGS)
        self.assertIn("Detected 2 of 2", output)
        self.assertEqual(list(temporary.iterdir()), [])

    def test_explain(self) -> None:
        scenario = "title: Café\nwhy: W\nfix: F\nsteps:\n  - {send: Ann}\n"
        self.write("idemrig.yaml", TARGET + "scenarios: mine.yaml\n")
        self.write("mine.yaml", scenario)
        tidy = self.idemrig("explain", "mine")
        self.write_as_on_windows("mine.yaml", scenario)
        self.assertEqual(self.idemrig("explain", "mine"), tidy)
        self.write_as_on_windows("mine.yaml", scenario, "utf-16")
        self.assertIn('"send": "Ann"', self.idemrig("explain", "mine"))

    def init(self, *curl: str, status: int = 3) -> str:
        """The server never starts, so the first draft is what is written."""
        (self.folder / "idemrig.yaml").unlink(missing_ok=True)
        return self.idemrig("init", "--run", "false", "--", "curl", "localhost/notes", *curl,
                            status=status)

    def drafted_write(self, *curl: str) -> Any:
        self.init(*curl)
        return yaml.safe_load(self.read("idemrig.yaml"))["write"]

    def test_init_reads_untidy_bodies(self) -> None:
        self.move_house()
        self.write_as_on_windows(AWKWARD, '{\n\t"text": "a",\n\t"n": "\\ud83d\\ude00"\n}\n')
        self.assertEqual(self.drafted_write("-X", "post", "--json", f"@{AWKWARD}"),
                         {"request": "post /notes", "headers": {"Accept": "application/json"},
                          "json": {"text": "{{marker}}", "n": "😀"}})
        self.write_as_on_windows("form", "text=a&n=1\n")
        self.assertEqual(self.drafted_write("-d", "@form")["form"],
                         {"text": "{{marker}}", "n": "1"})

    def test_init_names_what_is_wrong_with_a_body(self) -> None:
        for body, encoding, cause in [('{"a": 1, "a": 2}', "utf-8", "duplicate object key"),
                                      ('{"a": 1,\n}', "utf-8", "not JSON: line 2"),
                                      ("{“a”: 1}", "utf-8", "not JSON: line 1"),
                                      ('{"a": 1}', "utf-16", "save it as UTF-8"),
                                      ("[" * 100000, "utf-8", "depth"),
                                      (" " * (1 << 20) + "{}", "utf-8", "larger than the limit")]:
            (self.folder / "body").write_text(body, encoding=encoding)
            self.assertIn(cause, self.init("--json", "@body", status=2))
            self.assertFalse((self.folder / "idemrig.yaml").exists())


if __name__ == "__main__":
    unittest.main()
