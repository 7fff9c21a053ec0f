"""What the soak runs: each kind of case with its share of the runs, and the draw from them."""

from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

from tests.bench.runs import ROOT, Command, Run
from tests.bench.subjects import (CLIENT, CORE, LEASED, LEASES, LEDGER, STALE_WRITERS, STORE,
                                  SUBJECTS, Subject, notes)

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


# The dearer a run, the fewer there are, so that 200 take about ten minutes on two cores.
MIX = {
    **listed("leased", 10, 20),
    **listed("leased-postgres", 4, 4),
    "leased-mcp": Share(Subject(f"{LEASED}/mcp.idemrig.yaml", f"{CORE} mcp-reuse mcp-hints"), 2, 4),
    "leased-store": Share(Subject(f"{LEASED}/store.idemrig.yaml", STORE), 3),
    "leased-client": Share(Subject(f"{LEASED}/client.idemrig.yaml", CLIENT), 3),
    "leased-editor": Share(Subject(f"{LEASED}/editor.idemrig.yaml",
                                   "control editor-repeat editor-late editor-memory"), 3),
    **listed("ledger", 6, 6),
    **listed("go-journal", 6, 8),
    **listed("python-sqlite", 4, 10),
    **listed("python-store", 3, 0),
    **listed("mcp-sdk", 1, 3),
    **listed("stripe-node", 1, 3),
    **listed("java-redis", 2, 3),
    "notes": Share(notes(passes=LEASES), 3, 6),

    "leased-mutants": Share(Mutants(f"{LEASED}/idemrig.yaml"), 8),
    "ledger-mutants": Share(Mutants(f"{LEDGER}/idemrig.yaml"), 8),
    "notes-no-token": Share(notes(
        "control replay in-flight kill-takeover kill-anywhere", STALE_WRITERS, "NoToken"), 6, 4),
    "notes-check-then-insert": Share(notes(
        "control replay reuse kill-takeover", "claim-race", "CheckThenInsert"), 6),
    "notes-never-expires": Share(notes("control replay in-flight", "expiry", "NeverExpires"), 6),
    "notes-ignores-keys": Share(notes("control", "replay", "IgnoresKeys"), 4),
    "curl-key-per-attempt": Share(Subject(
        "examples/curl-retry/key-per-attempt.idemrig.yaml", "control client-key-sent",
        "client-server-error client-lost-answer client-timeout client-bounded"), 4),
    **listed("powertools", 6, 12),
    **listed("express-idempotency", 6, 12),
}


class Case(NamedTuple):
    name: str
    subject: Subject | Mutants
    command: Command
    is_whole: bool


def narrowed(subject: Subject, random: Random) -> Subject:
    """A scenario is blocked only by one that was selected too, so the blocked ones are left out."""
    names = [name for name in f"{subject.passes} {subject.fails}".split() if name != "control"]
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
