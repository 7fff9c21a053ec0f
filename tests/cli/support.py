"""What the tests of the command share: a scratch project with a server, and ways to run things."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TOOLS = ROOT / "build/tools"
IDEMRIG = os.environ.get("IDEMRIG", str(ROOT / "build/idemrig"))

TARGET = """\
lease: 30s
retention: 1h
server:
  run: /usr/bin/python3 server.py
  env: {PORT: "{{port}}", DATA: "{{dir}}"}
write: {request: POST /notes, json: {text: "{{marker}}"}}
effects: {request: GET /notes}
"""

# With a key that it does not look for, the server applies every retry.
KEYLESS = TARGET + "key: {header: X-Unheeded}\n"


class ProjectTest(unittest.TestCase):
    """Each test has a folder with notes_server.py in it as server.py."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = dict(os.environ)
        shutil.copy(ROOT / "tests/cli/notes_server.py", self.folder / "server.py")

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def load(self, name: str) -> Any:
        return json.loads(self.read(name))

    def run_program(self, *words: str | Path, status: int = 0) -> str:
        """Asserts the exit status. The output, with standard error in it, must be UTF-8."""
        done = subprocess.run(words, cwd=self.folder, env=self.environment, check=False,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = done.stdout.decode()
        self.assertEqual(done.returncode, status, output)
        return output

    def idemrig(self, *words: str, status: int = 0) -> str:
        return self.run_program(IDEMRIG, *words, status=status)


def outcomes(result: Any) -> list[tuple[str, str, list[str]]]:
    """What two runs of one check must agree on."""
    return [(each["id"], each["verdict"], sorted(finding["rule"] for finding in each["findings"]))
            for each in result["scenarios"]]
