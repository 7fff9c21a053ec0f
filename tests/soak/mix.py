"""What the soak runs: each kind of case with its share of the runs, and the draw from them."""

from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from tests.bench.runs import ROOT, Command, Run
from tests.bench.subjects import (CLIENT, CORE, LEASED, LEASES, LEDGER, STALE_WRITERS, STORE,
                                  SUBJECTS, WORKERS, Subject, notes)

MOST_SCENARIOS = 4  # in a run under --only


@dataclass(frozen=True)
class Mutants:
    """The named mutants of a target. Each one's file declares the verdicts that it must get."""

    target: str

    def mutate(self, random: Random, seed: int) -> Command:
        names = sorted(file.stem for file in (ROOT / self.target).parent.glob("mutants/*.yaml"))
        return Command(
            ["mutate", self.target, "--seed", str(seed), "--only", random.choice(names)], {})

    def faults_of(self, run: Run) -> list[str]:
        fates = [mutant["status"] for file in run.report.get("files", {}).values()
                 for mutant in file["mutants"]]
        is_right = fates == ["Killed"] and run.status == 0
        return [] if is_right else [f"exit status {run.status} with {fates}, not one kill"]


class Share(NamedTuple):
    subject: Subject | Mutants
    whole: int  # of 200 runs
    partial: int = 0  # and those of a few scenarios, drawn afresh


def listed(name: str, whole: int, partial: int) -> dict[str, Share]:
    return {name: Share(SUBJECTS[name], whole, partial)}


def under(target: str, passes: str, fails: str = "", **env: str) -> Subject:
    """The target under these scenarios and no others."""
    return Subject(target, f"control {passes}", fails, env=env, only=f"{passes} {fails}")


def searched(subject: Subject, faults: int, is_found: bool = False) -> Subject:
    return Subject(subject.target, "control replay" if is_found else "control replay explore",
                   "explore" if is_found else "", env=subject.env, search=f"--faults {faults}")


def own(name: str) -> str:
    return f"tests/soak/targets/{name}.idemrig.yaml"


TALLY = "tests/bench/tally.idemrig.yaml"
MCP_SDK = "examples/mcp-sdk"
MONGODB = str(ROOT / "build/tools/mongodb")  # see scripts/fetch-tools.sh

PLAIN = "replay reuse in-flight burst"
KILL, HOLD = "kill-anywhere", "stale-writer-completed"

# The dearer a run, the fewer there are, so that 200 take about ten minutes on two cores.
MIX = {
    **listed("leased", 6, 14),
    **listed("leased-postgres", 2, 3),
    "leased-mcp": Share(Subject(f"{LEASED}/mcp.idemrig.yaml", f"{CORE} mcp-reuse mcp-hints"), 2, 3),
    "leased-store": Share(Subject(f"{LEASED}/store.idemrig.yaml", STORE), 2),
    "leased-client": Share(Subject(f"{LEASED}/client.idemrig.yaml", CLIENT), 2),
    "leased-editor": Share(Subject(f"{LEASED}/editor.idemrig.yaml",
                                   "control editor-repeat editor-late editor-memory"), 2),
    **listed("ledger", 4, 5),
    **listed("go-journal", 4, 6),
    **listed("python-sqlite", 3, 7),
    **listed("python-store", 2, 0),
    **listed("mcp-sdk", 1, 2),
    **listed("stripe-node", 1, 2),
    **listed("java-redis", 1, 3),
    "notes": Share(notes(passes=LEASES), 2, 5),

    "leased-mutants": Share(Mutants(f"{LEASED}/idemrig.yaml"), 6),
    "ledger-mutants": Share(Mutants(f"{LEDGER}/idemrig.yaml"), 6),
    "notes-no-token": Share(notes(
        "control replay in-flight kill-takeover kill-anywhere", STALE_WRITERS, "NoToken"), 5, 3),
    "notes-check-then-insert": Share(notes(
        "control replay reuse kill-takeover", "claim-race", "CheckThenInsert"), 5),
    "notes-never-expires": Share(notes("control replay in-flight", "expiry", "NeverExpires"), 4),
    "notes-ignores-keys": Share(notes("control", "replay", "IgnoresKeys"), 3),
    "curl-key-per-attempt": Share(Subject(
        "examples/curl-retry/key-per-attempt.idemrig.yaml", "control client-key-sent",
        "client-server-error client-lost-answer client-timeout client-bounded"), 3),
    **listed("powertools", 3, 8),
    **listed("express-idempotency", 2, 8),

    "api": Share(under(own("api"), f"{PLAIN} {KILL} {HOLD}",
                       f"refunds/{HOLD} coupons/{HOLD} coupons/{KILL}"), 2, 4),

    "command": Share(under(TALLY, f"{PLAIN} {KILL} claim-race disconnect failure-release",
                           TRAITS=""), 2, 3),
    "command-unlocked": Share(under(TALLY, "replay", "claim-race", TRAITS="Unlocked"), 2),
    "command-writes-apart": Share(under(TALLY, "replay", KILL, TRAITS="WritesApart"), 2),
    "grpc": Share(under("examples/grpc/idemrig.yaml", f"{PLAIN} {KILL} {HOLD}"), 0, 2),
    "nats": Share(under("examples/nats/idemrig.yaml", f"replay reuse {KILL} expiry"), 0, 2),

    "queue": Share(under(own("queue"), f"replay {WORKERS}"), 2, 3),
    "queue-pops-jobs": Share(under(own("queue"), "replay", "worker-kill", TRAITS="PopsJobs"), 2),
    "ledger-async": Share(under(f"{LEDGER}/async.idemrig.yaml", f"{WORKERS} mcp-job"), 1, 3),
    "bullmq": Share(under("examples/bullmq/idemrig.yaml", f"replay {WORKERS}"), 0, 1),
    "outbox": Share(under("examples/outbox/idemrig.yaml", f"replay {WORKERS}"), 0, 1),

    "mysql": Share(under(own("mysql"), f"{PLAIN} {KILL} {HOLD} expiry"), 0, 2),
    "mysql-writes-apart": Share(under(own("mysql"), "replay", KILL, TRAITS="WritesApart"), 1),
    "mongodb": Share(under(own("mongodb"), f"{PLAIN} {KILL} {HOLD} expiry",
                           CONDA_PREFIX=MONGODB), 0, 2),

    "https": Share(under(own("https"), f"{PLAIN} {KILL} {HOLD} disconnect", TRAITS="Tls"), 1, 2),
    "https-no-token": Share(under(own("https"), "replay", HOLD, TRAITS="NoToken,Tls"), 1),
    "h2c": Share(under(own("h2c"), f"{PLAIN} {KILL} disconnect"), 1, 2),
    "h2c-two-files": Share(under(own("h2c"), "replay", KILL, FAULT="two-files"), 1),
    "ipv6": Share(notes(f"control {PLAIN} {KILL}", "", "OnIpv6", "transports.py"), 1, 2),

    "mcp-sdk-http": Share(under(f"{MCP_SDK}/http.idemrig.yaml", f"{PLAIN} {KILL}"), 0, 2),
    "mcp-sdk-stateless": Share(under(f"{MCP_SDK}/stateless.idemrig.yaml", f"{PLAIN} {KILL}"), 0, 2),

    "search-leased": Share(searched(SUBJECTS["leased"], 1), 3),
    "search-go-journal": Share(searched(SUBJECTS["go-journal"], 1), 3),
    "search-no-token": Share(searched(notes("", trait="NoToken"), 1, is_found=True), 2),
}


class Case(NamedTuple):
    name: str
    subject: Subject | Mutants
    command: Command
    is_whole: bool


def narrowed(subject: Subject, random: Random) -> Subject:
    """
    A scenario is blocked only by one that was selected too, so the blocked ones are left out. So is
    the search, which has no time limit when it is asked for by name.
    """
    names = [name for name in f"{subject.passes} {subject.fails}".split()
             if name not in ("control", "explore")]
    chosen = random.sample(names, random.randint(1, min(MOST_SCENARIOS, len(names))))
    return replace(subject, only=" ".join(chosen))


def make_case(name: str, is_whole: bool, random: Random) -> Case:
    subject, seed = MIX[name].subject, random.randrange(1, 10**9)
    if isinstance(subject, Mutants):
        return Case(name, subject, subject.mutate(random, seed), is_whole)
    subject = subject if is_whole else narrowed(subject, random)
    return Case(name, subject, subject.check(seed), is_whole)


def draw(names: list[str], count: int, seed: int) -> list[Case]:
    """Deals from shuffled decks, so that a long soak has every share exactly."""
    random = Random(seed)
    deck = [(name, is_whole) for name in names
            for is_whole in [True] * MIX[name].whole + [False] * MIX[name].partial]
    cards: list[tuple[str, bool]] = []
    while len(cards) < count:
        cards += random.sample(deck, len(deck))
    return [make_case(name, is_whole, random) for name, is_whole in cards[:count]]
