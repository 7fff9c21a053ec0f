#!/usr/bin/python3
"""`init` on a whole API, from its OpenAPI file, and on stores by name and from a Compose file."""

import re
import shutil
import socket
import unittest
from typing import Any

import yaml
from support import ROOT, ProjectTest

RUN = "DATA={{dir}} /usr/bin/python3 api_server.py"
TOKEN = "7f3k9q2m5x8w1z4c"


def groups(output: str) -> dict[str, list[str]]:
    """The names that init lists under each heading, by the heading's first three words."""
    found = re.findall(r"(?m)^(\w+ \w+ ?\w*).*:\n((?:  \S+ +[A-Z]+ /.*\n)+)", output)
    return {heading: re.findall(r"(?m)^  (\S+)", lines) for heading, lines in found}


class ApiTest(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        for name in ("api_server.py", "api_server.yaml"):
            shutil.copy(ROOT / "tests/cli" / name, self.folder)
        self.environment["IDEMRIG_TOKEN"] = TOKEN

    def init(self, *options: str, status: int = 0, run: str = RUN) -> str:
        return self.idemrig("init", "--openapi", "api_server.yaml", "--run", run, *options,
                            status=status)

    def target(self) -> Any:
        return yaml.safe_load(self.read("idemrig.yaml"))

    def failing(self, only: str, status: int) -> set[str]:
        self.idemrig("check", "--only", only, "--json", "result.json", status=status)
        results = self.load("result.json")["scenarios"]
        self.assertEqual([each for each in results if each["verdict"] == "inconclusive"], [])
        return {each["write"] for each in results if each["verdict"] == "fail"}


class OpenApi(ApiTest):
    def test_a_check_of_the_draft_names_just_the_faulty_route(self) -> None:
        output = self.init(status=3)
        self.assertEqual(groups(output), {
            "These work": ["customers", "orders", "orders-likes", "feedback", "transfers",
                           "tickets", "put-payments-id", "greetings"],
            "These ignore their": ["orders-refunds"],
            "These could not": ["pings", "reports", "imports"],
            "These only set": ["put-orders-labels"]})
        for reason in ("POST /pings: it succeeds, but no GET shows its marker",
                       'POST /reports: it is refused: 403 {"error": "administrators only"}',
                       "import.yaml, and a remote reference is never fetched"):
            self.assertIn(reason, output)
            self.assertIn(reason, self.read("idemrig.yaml"))

        target = self.target()
        writes = target["writes"]
        self.assertEqual(set(target), {"profile", "key", "server", "writes"})
        self.assertEqual(target["key"], {"header": "Idempotency-Key", "quoted": False})
        self.assertEqual(writes["customers"]["json"],
                         {"email": "{{op.uuid}}@example.com", "name": "{{marker}}"})
        self.assertEqual(writes["customers"]["effects"]["next"],
                         {"cursor": "/next_cursor", "query": "after"})
        self.assertEqual([call["request"] for call in writes["orders-refunds"]["before"]],
                         ["POST /shop/customers", "POST /shop/orders"])
        self.assertEqual(writes["orders-likes"]["effects"]["number"], "/likes")
        self.assertEqual(writes["transfers"]["key"], {"json": "/idempotency_key"})
        self.assertEqual(writes["tickets"]["key"], {"json": "/request_id"})
        self.assertEqual(writes["put-payments-id"]["request"], "PUT /shop/payments/{{key}}")
        self.assertEqual(writes["orders"]["refused"],
                         {"json": {"currency": "eur", "note": "{{marker}}"}})
        self.assertNotIn(TOKEN, self.read("idemrig.yaml"))
        self.assertFalse((self.folder / "ran").exists())
        self.assertEqual(self.failing("replay,reuse", status=1), {"orders-refunds"})

    def test_a_comment_works_once_it_is_finished(self) -> None:
        self.init("--write", "pings", status=3)
        query = """sqlite3.connect(sys.argv[1]).execute('SELECT * FROM rows').fetchall()"""
        self.write("rows.py", f"import sqlite3, sys\nprint({query})\n")
        count = '{run: "/usr/bin/python3 rows.py {{dir}}/api.db"}'
        text = re.sub(r"(?m)^  # ", "  ", self.read("idemrig.yaml"))
        self.write("idemrig.yaml", text.replace("  pings:\n", f"  pings:\n    effects: {count}\n"))
        self.assertEqual(self.failing("replay", status=0), set())

    def test_one_faulty_route_does_not_cost_the_others_their_profile(self) -> None:
        self.environment["FLAW"] = "stripe"
        self.init("--write", "orders-refunds,feedback")
        self.assertEqual(self.target()["profile"], "stripe")

    def test_keys_that_instances_do_not_share_stay_a_fault(self) -> None:
        self.environment["FLAW"] = "own-keys"
        self.assertIn("a retry at another instance is applied again",
                      self.init("--write", "feedback"))
        self.assertNotIn("instances", self.target()["server"])

    def test_a_server_that_shares_nothing_gets_one_instance(self) -> None:
        self.environment["FLAW"] = "own-data"
        self.assertEqual(groups(self.init("--write", "feedback")), {"These work": ["feedback"]})
        self.assertEqual(self.target()["server"]["instances"], 1)

    def test_a_missing_credential_is_named_and_a_wrong_one_is_masked(self) -> None:
        del self.environment["IDEMRIG_TOKEN"]
        output = self.init("--write", "feedback", status=3)
        self.assertIn("IDEMRIG_TOKEN is not exported, and it is refused: 401", output)
        self.assertIn("export IDEMRIG_TOKEN=", output)

        (self.folder / "idemrig.yaml").unlink()
        wrong = TOKEN[::-1]
        output = self.init("--write", "feedback", "--header", f"authorization: Bearer {wrong}",
                           "--show-secrets", status=3)
        self.assertIn(f"Bearer {wrong} is unknown", output)
        self.assertIn("is unknown", self.read("idemrig.yaml"))
        self.assertNotIn(wrong, self.read("idemrig.yaml"))

    def test_a_server_that_does_not_start_leaves_the_first_guesses(self) -> None:
        output = self.init("--write", "orders", run="echo no such table; false", status=3)
        self.assertIn("no such table", output)
        self.assertIn("Drafted, but not tried:\n  orders", output)
        self.assertEqual(self.target()["writes"]["orders"]["effects"]["request"], "GET /v1/orders")

    def test_a_remote_reference_is_never_fetched(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.setblocking(False)
            address = f"http://127.0.0.1:{listener.getsockname()[1]}"
            text = self.read("api_server.yaml").replace("https://schemas.invalid", address)
            self.write("api_server.yaml", text.replace("https://api.example.com", address))
            self.assertIn("never fetched", self.init("--write", "imports", status=3))
            self.assertRaises(BlockingIOError, listener.accept)

    def test_bad_input_writes_nothing(self) -> None:
        text = self.read("api_server.yaml")
        self.write("lost.yaml", text.replace("schemas/Customer", "schemas/Client"))
        for words, message in [("--openapi lost.yaml", "lost.yaml:11:65: this $ref names"),
                               ("--openapi missing.yaml", "cannot read missing.yaml"),
                               ("--openapi api_server.yaml --write ordres", "mean `orders`?"),
                               ("--openapi api_server.yaml --header A", "`Name: value`"),
                               ("--openapi api_server.yaml -- curl x", "did not expect `curl`"),
                               ("--header A:b -- curl x", "--header goes with --openapi"),
                               ("--service pg -- curl x", "takes mongodb, mysql, postgres, redis"),
                               ("--compose api_server.yaml -- curl x", "expected `services`")]:
            self.assertIn(message, self.idemrig("init", "--run", "false", *words.split(), status=2))
        self.assertFalse((self.folder / "idemrig.yaml").exists())

    def test_a_broken_reference_that_no_write_needs_is_only_named(self) -> None:
        self.write("api_server.yaml", self.read("api_server.yaml") + "    Old: {$ref: gone.yaml}\n")
        self.assertRegex(self.init("--write", "orders", run="false", status=3),
                         r"api_server.yaml:\d+:17: this \$ref .* No write needs it")


class Stores(ApiTest):
    def test_the_stores_of_a_compose_file_are_started_and_found(self) -> None:
        self.write("compose.yaml", """
            services:
              app: {build: ., environment: {CACHE: "redis://:hunter2-pw@cache:6379/1"}}
              cache: {image: "redis:7"}
            """)
        # The server starts only once `prepare` has reached the store through that variable.
        self.init("--write", "feedback", "--prepare", 'redis-cli -u "$CACHE" set ready yes',
                  run=f'test "$(redis-cli -u "$CACHE" get ready)" = yes && {RUN}')
        target = self.target()
        self.assertEqual(target["services"], {"cache": {"use": "redis"}})
        self.assertEqual(target["server"]["env"]["CACHE"], "{{cache.url}}/1")
        self.assertNotIn("hunter2", self.read("idemrig.yaml"))

    def test_a_store_by_name_takes_the_place_of_the_compose_file(self) -> None:
        self.write("compose.yaml", "services: [")
        self.assertIn("`--compose none`", self.init(status=2))
        self.init("--write", "feedback", "--service", "redis", "--service", "other=redis",
                  run="echo {{other.port}}; false", status=3)
        target = self.target()
        self.assertEqual(target["services"], {"redis": {"use": "redis"}, "other": {"use": "redis"}})
        self.assertEqual(target["server"]["env"],
                         {"REDIS_URL": "{{redis.url}}", "PORT": "{{port}}"})


if __name__ == "__main__":
    unittest.main()
