#!/usr/bin/python3
"""`init` on each HTTP example, and the schema that editors use."""

import json
import shlex
import unittest
from typing import Any

import jsonschema
import yaml
from support import ROOT, ProjectTest

REDIS = 'redis=redis-server --bind 127.0.0.1 --port {{port}} --dir {{dir}} --save ""'
NOTE = """curl -sS localhost:8000/notes -H 'Idempotency-Key: "k"' -H 'Authorization: Bearer one'
          -H 'Content-Type: application/json' -d '{"text": "hello"}'"""


class Init(ProjectTest):
    def init(self, run: str, curl: str, *options: str, status: int = 0) -> Any:
        self.idemrig("init", "--run", run, *options, "--", *shlex.split(curl), status=status)
        return yaml.safe_load(self.read("idemrig.yaml"))

    def enter_example(self, name: str) -> None:
        for path in (ROOT / "examples" / name).iterdir():
            if path.name != "idemrig.yaml":
                (self.folder / path.name).unlink(missing_ok=True)
                (self.folder / path.name).symlink_to(path)

    def assert_proposed(self, target: Any, **expected: str) -> None:
        self.assertEqual({name: target.get(name) for name in expected}, expected)

    def add_lines(self, example: str, *settings: str) -> None:
        """The edit that a person would make: a line for each setting that init cannot guess."""
        known = yaml.safe_load((ROOT / "examples" / example / "idemrig.yaml").read_text())
        lines = [f"{name}: {json.dumps(known[name])}\n" for name in settings]
        self.write("idemrig.yaml", self.read("idemrig.yaml") + "".join(lines))

    def test_python(self) -> None:
        self.enter_example("python-sqlite")
        target = self.init("DATABASE={{dir}}/notes.db /usr/bin/python3 server.py", NOTE)
        self.assert_proposed(target, profile="ietf", lease="30s", retention="24h")

    def test_go(self) -> None:
        self.enter_example("go-journal")
        target = self.init("build/server -port 8000 -journal {{dir}}/journal.jsonl",
                           "curl http://localhost:8000/v1/customers --oauth2-bearer one "
                           "-H 'Idempotency-Key: k' --data-urlencode 'name=Ada L'")
        self.assert_proposed(target, profile="stripe", lease="20s", retention="24h")
        self.assertEqual(target["write"]["form"], {"name": "{{marker}}"})

    def test_java(self) -> None:
        self.enter_example("java-redis")
        target = self.init("REDIS_PORT={{redis.port}} java @jvm.options -jar build/server.jar",
                           "curl localhost/checkout_sessions -H 'Authorization: Bearer one' "
                           """--json '{"currency": "usd", "reference": "r"}'""", "--service", REDIS)
        self.assert_proposed(target, profile="acp", retention="24h")

    def test_node(self) -> None:
        self.enter_example("node-libraries")
        target = self.init("DATA_DIR={{dir}} REDIS_PORT={{redis.port}} node powertools.js", NOTE,
                           "--service", REDIS)
        self.assertEqual(target["effects"]["request"], "GET /notes")

    def test_shop_needs_its_database_its_migrations_and_a_login(self) -> None:
        self.enter_example("shop")
        database = "DATABASE_URL={{postgres.url}} "
        self.init(database + "gunicorn --bind 127.0.0.1:8000 --timeout 0 shop.web:app",
                  "curl localhost:8000/orders -H 'Authorization: Bearer {{ada}}' "
                  """-H 'Idempotency-Key: "k"' --json '{"product": "tea", "note": "n"}'""",
                  status=3)
        self.add_lines("shop", "services", "setup")
        prepare = f"prepare: {database}/usr/bin/python3 -m shop.migrate\n"
        self.write("idemrig.yaml", self.read("idemrig.yaml") + prepare)
        self.idemrig("check", "--only", "replay")

    def test_a_credential_from_the_environment_stays_there(self) -> None:
        self.environment["API_TOKEN"] = "not-for-the-file"
        target = self.init("false", "curl localhost/n -H 'Authorization: Bearer not-for-the-file' "
                           """--json '{"text": "a", "odd": "true", "op_key": "k", "n": "é: #"}'""",
                           status=3)
        self.assertEqual(target["key"], {"json": "/op_key"})
        self.assertEqual(target["write"], {
            "request": "POST /n",
            "headers": {"Authorization": "Bearer {{env.API_TOKEN}}", "Accept": "application/json"},
            "json": {"text": "{{marker}}", "odd": "true", "n": "é: #"}})

    def test_bad_input_writes_nothing(self) -> None:
        for words, message in [("-- curl", "exactly one URL"),
                               ("-- curl -T a localhost", "does not read curl's -T"),
                               ("-- curl -F a=b -d c localhost", "-F or -d, but not both"),
                               ("-- curl -F a=@x,y localhost", "one text or file"),
                               ("-- curl -F a=1 -F b=2 -F a=3 localhost", "next to each other"),
                               ("-- curl -b missing localhost", "cannot read missing"),
                               ("-- curl ftp://localhost/n -d a=b", "not for HTTP"),
                               ("-- curl localhost -d @missing", "cannot read missing"),
                               ("curl -X POST localhost", "put -- before `curl`"),
                               ("server.py -- curl localhost", "never overwrites")]:
            self.assertIn(message, self.idemrig("init", "--run", "false", *words.split(), status=2))
        self.assertEqual([path.name for path in self.folder.iterdir()], ["server.py"])


class Schema(ProjectTest):
    def test_a_standard_validator_agrees_with_idemrig(self) -> None:
        schema = json.loads(self.idemrig("schema"))
        jsonschema.Draft202012Validator.check_schema(schema)
        validator = jsonschema.Draft202012Validator(schema)
        paths = [*ROOT.glob("examples/*/*idemrig.yaml"), *ROOT.glob("fixtures/*/*/*idemrig.yaml")]
        targets = [yaml.safe_load(path.read_text()) for path in paths]
        servers = [target for target in targets if {"server", "write"} <= target.keys()]
        self.assertGreater(len(servers), 5)
        for target in servers:
            validator.validate(target)
            for mistake in [{"leese": "1s"}, {"reuse": "maybe"}, {"other_query": "a b"}]:
                self.assertFalse(validator.is_valid(target | mistake), mistake)


if __name__ == "__main__":
    unittest.main()
