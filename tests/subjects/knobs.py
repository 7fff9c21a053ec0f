"""
Notes, made larger for the benchmarks: $STEPS more steps in a write, $ROWS more stored rows,
$PADDING more bytes in an answer, and $ROUTES more routes, /notes-0 and so on. Each process counts
its work in a file in the folder $TALLY.
"""

import json
import mmap
import os
import tempfile
from typing import Any

from journal import Journal
from notes import Notes, in_folder
from web import Answer, Request

REQUESTS, STEPS, BYTES = range(3)


def knob(name: str) -> int:
    return int(os.environ.get(name, 0))


def open_tally() -> memoryview:
    """Counters in shared memory, where a change is not a step and outlasts a kill."""
    file, _ = tempfile.mkstemp(dir=os.environ["TALLY"])
    os.write(file, bytes(3 * 8))
    return memoryview(mmap.mmap(file, 0)).cast("q")


class Route(Notes):
    """It has keys and notes of its own."""

    def __init__(self, name: str) -> None:
        self.journal = Journal(in_folder(name))
        open(self.journal.path, "ab").close()

    def show(self, request: Request) -> Answer:
        return Answer(200, rows + super().show(request).body)

    def complete(self, key: str, token: str, text: Any) -> Answer:
        for draft in drafts:
            tally[STEPS] += 1
            os.write(draft, b".")
        return super().complete(key, token, text)


class Knobs(Notes):
    def __init__(self) -> None:
        names = ["notes", *(f"notes-{number}" for number in range(knob("ROUTES")))]
        self.routes = {name: Route(name) for name in names}

    def handle(self, request: Request) -> Answer:
        tally[REQUESTS] += 1
        method, name = request.route.split("/", 1)
        if name not in self.routes:
            return Answer(404, {"error": "no such route"})
        answer = self.routes[name].handle(request._replace(route=method + "/notes"))
        if answer.status == 201:
            answer = answer._replace(body={**answer.body, "padding": padding})
        tally[BYTES] += len(json.dumps(answer.body))
        return answer


tally = open_tally()
rows = [{"id": row, "text": f"row {row}"} for row in range(knob("ROWS"))]
padding = "x" * knob("PADDING")
# A file for each step, so that no two can be merged.
drafts = [os.open(in_folder(f"draft-{step}"), os.O_WRONLY | os.O_CREAT)
          for step in range(knob("STEPS"))]
Knobs().run()
