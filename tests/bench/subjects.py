"""The subjects that are timed and soaked, and the verdicts that follow from how each is built."""

from dataclasses import dataclass, field

from tests.bench.runs import Command, Run


def scenario_of(name: str) -> str:
    return name.rpartition("/")[2]


@dataclass(frozen=True)
class Subject:
    """
    Lists of scenarios are separated by spaces. One that is in none may pass or skip, as the target
    has the settings for it or not; or be blocked, if some are. `orders/replay` is a scenario on one
    of several writes, and goes before the plain `replay`.
    """

    target: str
    passes: str
    fails: str = ""
    blocked: str = ""
    env: dict[str, str] = field(default_factory=dict)
    only: str = ""  # the scenarios to run; by default, all
    search: str = ""  # options with which `explore` runs in place of `check`

    def check(self, seed: int) -> Command:
        only = ["--only", ",".join(map(scenario_of, self.only.split()))] if self.only else []
        return Command(["explore" if self.search else "check", self.target, "--seed", str(seed),
                        *only, *self.search.split()], self.env)

    def faults_of(self, run: Run) -> list[str]:
        """Each way in which a run of `check` differs from what is declared."""
        lists = {"pass": self.passes, "fail": self.fails, "blocked": self.blocked}
        chosen = ["control", *map(scenario_of, self.only.split())]
        declared = {name: verdict for verdict, names in lists.items() for name in names.split()
                    if not self.only or scenario_of(name) in chosen}
        others = ["pass", "skip", *(["blocked"] if self.blocked else [])]
        results = run.results()
        faults = [f"{name}: no verdict" for name in declared
                  if name not in [*results, *map(scenario_of, results)]]
        for name, result in results.items():
            wanted = declared.get(name, declared.get(scenario_of(name)))
            allowed = [wanted] if wanted else others
            if result["verdict"] not in allowed:
                faults.append(f"{name}: {result['verdict']}, not {' or '.join(allowed)}: "
                              f"{result['reason']}")
        if run.status != int("fail" in declared.values()):
            faults.append(f"exit status {run.status}")
        return faults


def notes(passes: str, fails: str = "", trait: str = "", server: str = "server.py") -> Subject:
    """A server in tests/subjects, under these scenarios and no others."""
    return Subject("tests/bench/notes.idemrig.yaml", passes, fails,
                   env={"SERVER": server, "TRAITS": trait}, only=f"{passes} {fails}")


LEASED = "fixtures/subjects/leased"
LEDGER = "fixtures/subjects/ledger"
NODE = "examples/node-libraries/idemrig.yaml"

# What any correct server passes; then one that commits its claim first; then one with a lease.
SOUND = "control replay reuse refusal-release in-flight burst kill-anywhere"
CLAIMS = f"{SOUND} kill-takeover"
WORKERS = "worker-kill worker-failure worker-stale"
STALE_WRITERS = "stale-writer-completed stale-writer-pending"
CORE = f"{CLAIMS} {STALE_WRITERS}"

RACES = "claim-race reuse-in-flight keys-independent disconnect failure-release"
LEASES = f"{CORE} {RACES} stale-release takeover-race replay-restart expiry expiry-race"
REFERENCE = (
    f"{LEASES} replay-headers replay-shapes replay-other replay-before-guard replay-after-delete "
    "replay-auth reuse-route reuse-query equivalent-request key-carriers key-absent key-distinct "
    "key-invalid tenant-scope claim-ack-lost lease-boundary purge export capability")
PARTIES = ("unknown-same-editor unknown-editor-gone unknown-restart unknown-stale-writer "
           "downstream-distinct downstream-kill downstream-lost-answer")
CLIENT = ("control client-key-sent client-server-error client-lost-answer client-timeout "
          "client-refusal client-in-flight client-bounded client-new-key client-given-key")
STORE = ("control store-claim store-complete store-replay store-mismatch store-scope "
         "store-key-distinct store-release store-lease-boundary store-takeover store-rollback "
         "store-stale-writer-pending store-stale-writer-completed store-retention store-sweep")

SUBJECTS = {
    "leased": Subject(f"{LEASED}/idemrig.yaml", f"{REFERENCE} {PARTIES}"),
    "leased-postgres": Subject(f"{LEASED}/postgres.idemrig.yaml", f"{REFERENCE} outage"),
    "ledger": Subject(f"{LEDGER}/idemrig.yaml",
                      f"{CLAIMS} {RACES} expiry mcp-age dead-claim failed-start first-line-wins"),
    "go-journal": Subject("examples/go-journal/idemrig.yaml", f"{LEASES} tenant-scope"),
    "python-sqlite": Subject("examples/python-sqlite/idemrig.yaml", f"{LEASES} tenant-scope"),
    "python-store": Subject("examples/python-store/idemrig.yaml", STORE),
    "curl-retry": Subject("examples/curl-retry/idemrig.yaml", CLIENT),
    "stripe-node": Subject("examples/stripe-node/idemrig.yaml", f"{CLIENT} client-key-leak"),
    "mcp-sdk": Subject("examples/mcp-sdk/idemrig.yaml", f"{SOUND} claim-race mcp-reuse"),
    # It compares no payloads, commits twice and has no token.
    "powertools": Subject(
        NODE, env={"SERVER": "powertools.js"},
        passes="control replay refusal-release replay-headers tenant-scope in-flight burst "
               "claim-race kill-takeover expiry",
        fails=f"reuse replay-shapes reuse-in-flight kill-anywhere failure-release {STALE_WRITERS} "
              "stale-release kill-again sigterm explore",
        blocked="near-miss"),
    # It checks and then inserts, drops headers, answers reuse with 417, and has no scope or lease.
    "express-idempotency": Subject(
        NODE, env={"SERVER": "express-idempotency.js"},
        passes="control replay in-flight expiry",
        fails="burst claim-race reuse-in-flight expiry-race replay-headers reuse tenant-scope "
              "kill-takeover kill-anywhere outage failure-release claim-ack-lost sigterm "
              "explore",
        blocked=STALE_WRITERS),
    "java-redis": Subject("examples/java-redis/idemrig.yaml", f"{CORE} expiry outage"),
}

# Each takes minutes.
SLOW_SUBJECTS = {
    "shop": Subject("examples/shop/idemrig.yaml", f"{CORE} expiry tenant-scope"),
    "temporal": Subject("examples/temporal/idemrig.yaml",
                        "control replay reuse kill-anywhere", only="replay reuse kill-anywhere"),
}
