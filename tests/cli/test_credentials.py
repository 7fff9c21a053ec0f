#!/usr/bin/python3
"""Follows a credential in each place of a request through `init`, `replay-auth` and the reports."""

import base64
import re
import shlex
import shutil
import unittest
from typing import Any

import yaml
from support import ROOT, ProjectTest

SECRET = "planted-4417-zq"
NOTE = """--json '{"text": "hello"}'"""
CURLS = {
    "bearer": f"localhost:8000/notes --oauth2-bearer {SECRET} {NOTE}",
    "basic": f"localhost:8000/notes -u ann:{SECRET} {NOTE}",
    "cookie": f"localhost:8000/notes -b 'theme=dark; visit={SECRET}' {NOTE}",
    "header": f"localhost:8000/notes -H 'X-Shop: {SECRET}' {NOTE}",
    "query": f"'localhost:8000/notes?draft=0&access_token={SECRET}' {NOTE}",
    "body": f"localhost:8000/notes -d text=hello -d api_key={SECRET}",
}
REPORTS = ["--json", "out.json", "--junit", "out.xml", "--markdown", "out.md", "--html", "out.html",
           "--logs", "out.logs"]


class Credentials(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        shutil.copy(ROOT / "tests/cli/guarded_app.py", self.folder / "server.py")

    def init(self, run: str, curl: str, *options: str, status: int = 0) -> str:
        (self.folder / "idemrig.yaml").unlink(missing_ok=True)
        return self.idemrig("init", "--run", run, *options, "--", "curl", *shlex.split(curl),
                            status=status)

    def draft(self, curl: str, run: str = "false", *options: str) -> Any:
        """The file for a server that never starts, in which nothing planted may be left."""
        self.assert_clean(self.init(run, curl, *options, status=3))
        return yaml.safe_load(self.read("idemrig.yaml"))

    def assert_clean(self, console: str) -> None:
        files = [path for path in self.folder.rglob("*") if path.is_file() and path.suffix != ".py"]
        texts = {path.name: path.read_text() for path in files} | {"console": console}
        encoded = base64.b64encode(f"ann:{SECRET}".encode()).decode()
        for name, text in texts.items():
            self.assertNotRegex(text, f"planted-|answered-|{encoded[8:]}", name)

    def test_each_place_is_hidden_and_left_out_of_an_anonymous_retry(self) -> None:
        self.environment["WANTED"] = SECRET
        for place, curl in CURLS.items():
            with self.subTest(place):
                self.environment.pop("LOOKS_UP_FIRST", None)
                run = f"PLACE={place} DATA={{{{dir}}}} /usr/bin/python3 server.py"
                console = self.init(run, curl)
                self.assertIn("{{env.WANTED}}", self.read("idemrig.yaml"))
                self.assertNotIn("export", console)
                console += self.idemrig("check", "--only", "replay-auth", "--strict", *REPORTS)
                self.assert_clean(console)
                self.environment["LOOKS_UP_FIRST"] = "1"
                console = self.idemrig("check", "--only", "replay-auth", *REPORTS, status=1)
                self.assertIn("isolated", console)
                self.assert_clean(console)

    def test_a_secret_in_an_answer_reaches_no_report_or_baseline(self) -> None:
        self.environment.update(WANTED=SECRET, PLACE="bearer")
        self.init("DATA={{dir}} /usr/bin/python3 server.py", CURLS["bearer"])
        self.environment["REPLAY_STATUS"] = "200 OK"
        console = self.idemrig("check", "--only", "replay", *REPORTS,
                               "--write-baseline", "out.yaml")
        self.assert_clean(console)
        self.assertIn('"client_secret":"[masked]"',
                      self.load("out.json")["scenarios"][1]["findings"][0]["message"])

    def test_a_typed_credential_gets_a_variable_that_makes_the_file_work(self) -> None:
        (self.folder / "start.py").write_text(
            f"import os, runpy\nos.environ['WANTED'] = '{SECRET}'\n"
            "runpy.run_path('server.py', run_name='__main__')\n")
        run = "PLACE=basic DATA={{dir}} /usr/bin/python3 start.py"
        console = self.init(run, f"http://ann:{SECRET}@localhost:8000/notes {NOTE}")
        self.assert_clean(console)
        [name] = re.findall(r"export (\w+)=", console)
        self.assertIn(f"{name} is not set", self.idemrig("check", status=2))
        self.environment[name] = SECRET
        self.idemrig("check", "--only", "replay")

    def test_a_typed_credential_reaches_the_file_from_no_place(self) -> None:
        encoded = base64.b64encode(f"ann:{SECRET}".encode()).decode()
        others = [f"localhost/n -H 'Authorization: Basic {encoded}' {NOTE}",
                  f"localhost/n -u {SECRET}: {NOTE}",
                  f"http://:{SECRET}@localhost/n {NOTE}",
                  f"""localhost/n --json '{{"text": "a", "login": {{"password": "{SECRET}"}}}}'""",
                  """localhost/n --json '{"text": "a", "pin": 481516}'""",
                  f"localhost/n -d 'tag=a&tag=b&token={SECRET}'",
                  f"localhost/n -H 'Content-Type: text/xml' -d '<n><token>{SECRET}</token></n>'"]
        for curl in [*CURLS.values(), *others]:
            with self.subTest(curl):
                self.assertIn("{{env.IDEMRIG_", str(self.draft(curl)["write"]))

    def test_commands_keep_all_but_their_credentials(self) -> None:
        self.environment.update(MAILER="planted-1 x", PYTHON="/usr/bin/python3", MODE="on")
        run = ("DB=pg://app:planted-8000-a@db/app M='planted-1 x' MODE=on TOKEN=$TOKEN "
               "SMS=planted-0c5e81d9a47b3f26 /usr/bin/python3 -m nothing "
               "--api-key planted-3 -p 8000")
        target = self.draft(f"localhost:8000/n {NOTE}", run,
                            "--service", "cache=false --requirepass planted-4")
        self.assertEqual(target["server"]["run"],
                         "DB=pg://app:{{env.IDEMRIG_PG_PASSWORD}}@db/app M='{{env.MAILER}}' "
                         "MODE=on TOKEN=$TOKEN SMS={{env.IDEMRIG_SMS_SECRET}} /usr/bin/python3 "
                         "-m nothing --api-key {{env.IDEMRIG_API_KEY}} -p {{port}}")

    def test_a_variable_is_found_however_the_request_spells_it(self) -> None:
        self.environment["SIGNING_KEY"] = "planted-a+b/c="
        write = self.draft("'localhost/n?s=planted-a%2Bb%2Fc%3D&order=9f2c' -d text=a "
                           "-d s=planted-a+b/c= -H 'X-Order-Id: 9f2c41d07ab35e86'")["write"]
        self.assertEqual(write, {"request": "POST /n?s={{env.SIGNING_KEY}}&order=9f2c",
                                 "headers": {"X-Order-Id": "9f2c41d07ab35e86"},
                                 "form": {"text": "{{marker}}", "s": "{{env.SIGNING_KEY}}"}})

    def test_errors_quote_no_credential(self) -> None:
        for curl in [f"localhost --proxy-user=ann:{SECRET}",
                     f"localhost -H 'Bearer {SECRET}: x'",
                     f"""localhost --json '{{"a" "{SECRET}"}}'"""]:
            self.assert_clean(self.init("false", curl, status=2))
        self.write("bad.py", f"server: {{run: x, env: {{DB_PASSWORD: {SECRET}}}, rn: y}}\n")
        console = self.idemrig("check", "bad.py", status=2)
        self.assertIn("DB_PASSWORD: [masked]", console)


if __name__ == "__main__":
    unittest.main()
