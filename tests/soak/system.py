"""Runs the scenarios of the group `system` on every correct server, two at a time on each core."""

import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from tests.bench.runs import BUILD, ROOT
from tests.bench.subjects import LEASED, LEDGER, WORKERS, Subject
from tests.bench.tables import choose, print_heading, read_options
from tests.soak.mix import Case
from tests.soak.soak import COLUMNS, print_share, soak

LANES_PER_CORE = 2
ANY = "crowd near-miss"

# Each with the scenarios that must pass. The others may skip.
CORRECT = {
    "leased": Subject(f"{LEASED}/idemrig.yaml", f"{ANY} start-beside sigterm power-loss"),
    "leased-postgres": Subject(f"{LEASED}/postgres.idemrig.yaml", f"{ANY} service-restart"),
    "leased-mcp": Subject(f"{LEASED}/mcp.idemrig.yaml", f"{ANY} power-loss"),
    "ledger": Subject(f"{LEDGER}/idemrig.yaml", "crowd power-loss"),
    "ledger-async": Subject(f"{LEDGER}/async.idemrig.yaml", f"{WORKERS} power-loss"),
    "ledger-promote": Subject(f"{LEDGER}/promote.idemrig.yaml", "power-loss"),
    "ledger-http": Subject(f"{LEDGER}/http.idemrig.yaml", "sigterm"),
    "go-journal": Subject("examples/go-journal/idemrig.yaml", f"{ANY} upgrade"),
    "python-sqlite": Subject("examples/python-sqlite/idemrig.yaml", ANY),
    "python-gunicorn": Subject("examples/python-sqlite/gunicorn.idemrig.yaml", ANY),
    "python-heartbeat": Subject("examples/python-sqlite/heartbeat.idemrig.yaml", ANY),
    "python-minimal": Subject("examples/python-sqlite/minimal.idemrig.yaml", ANY),
    "python-one-transaction": Subject("examples/python-sqlite/one-transaction.idemrig.yaml", ANY),
    "java-redis": Subject("examples/java-redis/idemrig.yaml", ANY),
    "java-heartbeat": Subject("examples/java-redis/heartbeat.idemrig.yaml", "slow-holder"),
    "java-replica": Subject("examples/java-redis/replica.idemrig.yaml", "replica-lag"),
    "mcp-sdk": Subject("examples/mcp-sdk/idemrig.yaml", ANY),
    "mcp-sdk-http": Subject("examples/mcp-sdk/http.idemrig.yaml", ANY),
    "bullmq": Subject("examples/bullmq/idemrig.yaml", f"{WORKERS} service-restart power-loss"),
    "outbox": Subject("examples/outbox/idemrig.yaml", f"{WORKERS} service-restart"),
    "shop": Subject("examples/shop/idemrig.yaml", ANY),
    "temporal": Subject("examples/temporal/idemrig.yaml", "crowd power-loss"),
    "temporal-workflow": Subject("examples/temporal-workflow/idemrig.yaml", WORKERS),
}


def on_the_system(subject: Subject) -> Subject:
    listed = subprocess.check_output([BUILD / "idemrig", "list", ROOT / subject.target], text=True)
    rows = [line.split() for line in listed.splitlines()]
    return replace(subject, only=" ".join(row[0] for row in rows if row[1:2] == ["system"]))


def main() -> None:
    options = read_options(__doc__, rounds=20)
    subjects = {name: on_the_system(CORRECT[name]) for name in choose(CORRECT, options)}
    cases = [Case(name, subject, subject.check(seed), False)
             for seed in range(1, options.rounds + 1) for name, subject in subjects.items()]
    folder = Path(tempfile.mkdtemp(prefix="system-", dir=BUILD))
    outcomes = soak(cases, LANES_PER_CORE * options.cores, folder)
    print_heading(f"The whole system (cores: {options.cores})", *COLUMNS)
    for name in subjects:
        print_share(name, [each for each in outcomes if each.case.name == name])
    if any(each.faults or each.litter for each in outcomes):
        sys.exit(f"The bad runs are kept in {folder}.")
    folder.rmdir()


main()
