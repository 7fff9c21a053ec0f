"""
What `make bench-released` times: each command and each driver, on something small and something
large. A subject that both builds are given comes from the earlier commit's tree, if it is there.
"""

import json
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from tests.bench.earlier import EARLIER_PROGRAM, EARLIER_TREE
from tests.bench.runs import ROOT, Command
from tests.bench.subjects import LEASED, LEDGER, NODE

SEED = ["--seed", "1"]
POWERTOOLS = {"SERVER": "powertools.js"}
PYTHON_SQLITE = "examples/python-sqlite/idemrig.yaml"

# Two ways to spend five seconds before a server listens, as Rails and Spring do.
WAITING = "sleep 5"
COMPUTING = "/usr/bin/python3 -c 'import time\nwhile time.process_time() < 5: sum(range(10**6))'"


class Workload(NamedTuple):
    # Given an empty folder, it lays out there what the command needs.
    prepare: Callable[[Path], Command]
    is_new: bool = False  # the earlier commit cannot do it
    least_ratio: float | None = None  # a check with this target is also timed whole
    statuses: tuple[int, ...] = (0, 1)


def old(path: str) -> str:
    return str(EARLIER_TREE / path)


def given(command: str, target: str, *options: str, **env: str) -> Callable[[Path], Command]:
    return lambda _: Command([command, target, *SEED, *options], env)


def slow_boot(delay: str) -> Callable[[Path], Command]:
    """Powertools, whose write has four steps."""
    def prepare(folder: Path) -> Command:
        target = yaml.safe_load(Path(old(NODE)).read_text())
        script = Path(old(NODE)).with_name("powertools.js")
        target["server"]["run"] = f"{delay}; exec node {shlex.quote(str(script))}"
        (folder / "idemrig.yaml").write_text(json.dumps(target))
        return Command(["check", str(folder / "idemrig.yaml"), *SEED], {})
    return prepare


def from_curl(run: str, *options: str) -> Callable[[Path], Command]:
    curl = ["curl", "localhost:3000/notes", "-H", "Idempotency-Key: 1", "--json", '{"text": "hi"}']
    return lambda folder: Command(
        ["init", str(folder / "idemrig.yaml"), "--run", run, *options, "--", *curl],
        {"OURS": str(ROOT), "EARLIER": str(EARLIER_TREE)})


def describe_api(routes: int) -> Any:
    """Each route has a write, a list, and ten schemas of fifty members that refer to each other."""
    def schema(name: str) -> Any:
        return {"$ref": f"#/components/schemas/{name}"}

    def holding(content: Any) -> Any:
        return {"description": "A note.", "content": {"application/json": {"schema": content}}}

    key = {"name": "Idempotency-Key", "in": "header", "schema": {"type": "string"}}
    paths, schemas = {}, {}
    for route in range(routes):
        note = schema(f"Part{route}x0")
        paths[f"/notes-{route}"] = {
            "get": {"responses": {"200": holding({"type": "array", "items": note})}},
            "post": {"parameters": [key], "requestBody": holding(note),
                     "responses": {"201": holding(note)}}}
        for part in range(10):
            members = {f"member{number}": {"type": "integer", "description": "A number. " * 8}
                       for number in range(48)}
            schemas[f"Part{route}x{part}"] = {
                "type": "object", "required": ["text"],
                "properties": {"text": {"type": "string"}, **members,
                               "next": schema(f"Part{route}x{(part + 1) % 10}")}}
    return {"openapi": "3.1.0", "info": {"title": "Notes", "version": "1"}, "paths": paths,
            "components": {"schemas": schemas}}


def from_openapi(routes: int) -> Callable[[Path], Command]:
    def prepare(folder: Path) -> Command:
        (folder / "api.json").write_text(json.dumps(describe_api(routes), indent=1))
        run = 'DIR={{dir}} TALLY={{dir}} /usr/bin/python3 -BS "$OURS/tests/subjects/knobs.py"'
        return Command(["init", str(folder / "idemrig.yaml"), "--run", run,
                        "--openapi", str(folder / "api.json")],
                       {"OURS": str(ROOT), "ROUTES": str(routes)})
    return prepare


def shards(count: int, copies: int) -> Callable[[Path], Command]:
    """
    The earlier commit checks a faulty client. Each of `count` shards then holds `copies` of every
    scenario's result, under new ids.
    """
    def prepare(folder: Path) -> Command:
        source = folder / "whole.json"
        subprocess.run([EARLIER_PROGRAM, "check", "--shard", "1/1", "--json", source,
                        old("examples/curl-retry/key-per-attempt.idemrig.yaml")],
                       stdout=subprocess.DEVNULL)
        whole = json.loads(source.read_text())
        control, *others = whole["scenarios"]
        if not any(each["findings"] for each in others):
            sys.exit("The faulty client gave no finding to merge.")
        parts = [[{**each, "id": f"{each['id']}-{shard}-{copy}"}
                  for copy in range(copies) for each in others] for shard in range(count)]
        ids = [control["id"], *(each["id"] for part in parts for each in part)]
        paths = [folder / f"shard-{index}.json" for index in range(1, count + 1)]
        for index, (path, part) in enumerate(zip(paths, parts), 1):
            label = {"index": index, "count": count, "whole": ids, "chosen": ids}
            path.write_text(json.dumps({**whole, "scenarios": [control, *part], "shard": label}))
        return Command(["merge", *map(str, paths)], {})
    return prepare


REDIS = "redis=redis-server --bind 127.0.0.1 --port {{port}} --dir {{dir}} --save ''"

WORKLOADS = {
    "check-leased": Workload(given("check", old(f"{LEASED}/idemrig.yaml")), least_ratio=2),
    "check-powertools": Workload(given("check", old(NODE), **POWERTOOLS), least_ratio=2),
    "check-python-sqlite": Workload(given("check", old(PYTHON_SQLITE)), least_ratio=2),
    "check-boot-waits": Workload(slow_boot(WAITING), least_ratio=3),
    "check-boot-computes": Workload(slow_boot(COMPUTING), least_ratio=3),

    # The rows above are the small and the large subjects of the HTTP driver.
    "mcp-http-small": Workload(given("check", old(f"{LEASED}/mcp.idemrig.yaml"))),
    "mcp-http-large": Workload(given("check", old("examples/mcp-sdk/http.idemrig.yaml"))),
    "mcp-stdio-small": Workload(given("check", old(f"{LEDGER}/idemrig.yaml"))),
    "mcp-stdio-large": Workload(given("check", old("examples/mcp-sdk/idemrig.yaml"))),
    "command-small": Workload(given("check", "tests/bench/tally.idemrig.yaml", TRAITS=""),
                              is_new=True),
    "command-large": Workload(given("check", "examples/grpc/idemrig.yaml"), is_new=True),
    "store-small": Workload(given("check", old(f"{LEASED}/store.idemrig.yaml"))),
    "store-large": Workload(given("check", old(f"{LEASED}/store-postgres.idemrig.yaml"))),
    "client-small": Workload(given("check", old("examples/curl-retry/idemrig.yaml"))),
    "client-large": Workload(given("check", old("examples/stripe-node/idemrig.yaml"))),
    "editor-small": Workload(given("check", old(f"{LEASED}/editor.idemrig.yaml"))),
    "editor-large": Workload(given("check", "tests/bench/editor.idemrig.yaml")),

    "init-small": Workload(from_curl(
        'DIR={{dir}} /usr/bin/python3 -BS "$EARLIER/tests/subjects/server.py"'), statuses=(0,)),
    "init-large": Workload(from_curl(
        "DATA_DIR={{dir}} REDIS_PORT={{redis.port}} "
        'node "$EARLIER/examples/node-libraries/powertools.js"', "--service", REDIS
    ), statuses=(0,)),
    "init-psql": Workload(from_curl(
        'DATA={{dir}} STORE=postgres UNLISTED=1 '
        '/usr/bin/python3 "$OURS/tests/cli/habits_server.py"',
        "--service", "postgres"), is_new=True, statuses=(0,)),
    "init-openapi-small": Workload(from_openapi(3), is_new=True, statuses=(0,)),
    "init-openapi-large": Workload(from_openapi(200), is_new=True, statuses=(0,)),

    "explore-small": Workload(given("explore", old(f"{LEASED}/idemrig.yaml"), "--faults", "1"),
                              is_new=True),
    "explore-large": Workload(given("explore", old(NODE), "--faults", "1", **POWERTOOLS),
                              is_new=True),

    "mutate-named-small": Workload(given("mutate", old(f"{LEASED}/client.idemrig.yaml"))),
    "mutate-named-large": Workload(given("mutate", old(f"{LEASED}/idemrig.yaml"))),
    "mutate-generated-small": Workload(
        given("mutate", old(f"{LEASED}/client.idemrig.yaml"), "--generated")),
    "mutate-generated-large": Workload(
        given("mutate", old(f"{LEASED}/idemrig.yaml"), "--generated")),

    "merge-small": Workload(shards(2, 1), statuses=(1,)),
    "merge-large": Workload(shards(32, 10), statuses=(1,)),
}
