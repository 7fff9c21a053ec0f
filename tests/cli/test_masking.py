#!/usr/bin/python3
"""Plants credentials and hostile text in a run, and searches every output for them."""

import os
import re
import unittest
from xml.etree import ElementTree

from support import ProjectTest

HOSTILE = b"<img src=x>]]>\x1b[2J\x07\xff\xef\xbf\xbf|[a](b)"
PLANTED = ["tenant-planted", "cookie-planted", "from-the-environment"]

TARGET = """\
server:
  run: /usr/bin/python3 server.py
  env: {PORT: "{{port}}", DATA: "{{dir}}"}
tenants: [Bearer tenant-planted]
write:
  request: POST /notes
  headers:
    {Authorization: "{{tenant}}", Cookie: id=cookie-planted, X-Api-Key: "{{env.PLANTED}}"}
  json: {text: "{{marker}}"}
effects: {request: GET /notes}
"""
REPORTS = ["result.json", "junit.xml", "summary.md", "report.html"]


class Outputs(ProjectTest):
    def check(self, target: str, *options: str, status: int = 1) -> dict[str, str]:
        """Every output of a run in which the server repeats what it should not."""
        self.environment.update(CHATTER=os.fsdecode(HOSTILE), PLANTED=PLANTED[2])
        self.write("idemrig.yaml", target)
        for option, name in zip(["--json", "--junit", "--markdown", "--html"], REPORTS):
            options += (option, name)
        console = self.idemrig("check", "--only", "reuse", "--logs", "logs", *options,
                               status=status)
        logs = [path.read_text(errors="replace") for path in self.folder.glob("logs/*/*")]
        return {"console": console, "logs": "".join(logs)} | {n: self.read(n) for n in REPORTS}

    def assert_masked(self, outputs: dict[str, str], *secrets: str) -> None:
        for name, text in outputs.items():
            with self.subTest(name):
                self.assertRegex(text, r"\[tenant 1\\?\]")
                self.assertEqual([secret for secret in secrets if secret in text], [])

    def assert_harmless(self, outputs: dict[str, str]) -> None:
        for name in ["console", "junit.xml", "summary.md", "report.html"]:
            self.assertIn("img src=x", outputs[name], name)
            self.assertNotRegex(outputs[name], "[\x00-\x09\x0b-\x1f\uffff]", name)
        self.assertNotIn("<img", outputs["report.html"])
        outside_pre = re.sub(r"(?s)<pre>[^<]*</pre>", "", outputs["summary.md"])
        self.assertNotRegex(outside_pre, r"(?<!\\)(<img|\|\\?\[a|\[a\])")
        words = "".join(ElementTree.fromstring(outputs["junit.xml"]).itertext())
        self.assertIn("<img src=x>]]>", words)

    def test_a_finding_that_quotes_the_server(self) -> None:
        outputs = self.check(TARGET)
        self.assert_masked(outputs, *PLANTED)
        self.assert_harmless(outputs)

    def test_a_log_that_explains_a_failed_start(self) -> None:
        dying = """printf '%s Bearer tenant-planted %s' "$CHATTER" {{env.PLANTED}}; exit 1"""
        outputs = self.check(TARGET.replace("/usr/bin/python3 server.py", dying), status=3)
        self.assert_masked(outputs, *PLANTED)
        self.assert_harmless(outputs)

    def test_a_token_that_only_a_worker_knows(self) -> None:
        login = "setup: {request: POST /login, capture: {jwt: /jwt}}\n"
        target = TARGET.replace("[Bearer tenant-planted]", '["Bearer {{jwt}}"]')
        outputs = self.check(target + login)
        self.assert_masked(outputs, "issued-")
        self.assertIn("logged in with [tenant 1]", outputs["logs"])

    def test_what_a_server_prints_of_its_environment(self) -> None:
        self.environment.update(MAIL_TOKEN="inherited-one", BROKER="amqp://:inherited-two@mq/jobs",
                                SSH_AUTH_SOCK="/tmp/ssh-k2/agent.41", XDG_SESSION_TYPE="wayland")
        dying = ("echo Bearer tenant-planted $MAIL_TOKEN $BROKER $STORE ${STORE##*:} "
                 "$SSH_AUTH_SOCK $XDG_SESSION_TYPE; exit 1")
        target = TARGET.replace("/usr/bin/python3 server.py", dying).replace(
            "env: {", 'env: {STORE: "pg://app:set-in-target@db", ')
        outputs = self.check(target, status=3)
        self.assert_masked(outputs, "inherited-", "set-in-target")
        self.assertIn("amqp://:[masked]@mq/jobs pg://app:[masked]@db [masked]@db "
                      "/tmp/ssh-k2/agent.41 wayland", outputs["logs"])

    def test_the_secrets_are_there_to_be_masked(self) -> None:
        outputs = self.check(TARGET, "--show-secrets")
        for name, text in outputs.items():
            self.assertIn(PLANTED[0], text, name)
        self.assertIn(PLANTED[1], outputs["logs"])


if __name__ == "__main__":
    unittest.main()
