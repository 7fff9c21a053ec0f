"""
Notes, made larger for the scaling benchmark: $STEPS more steps in a write, $ROWS more stored rows
and $PADDING more bytes in an answer. Each process counts its work in a file in the folder $TALLY.
"""

import json
import mmap
import os
import tempfile
from typing import Any

from notes import Notes, in_folder
from web import Answer, Request

REQUESTS, STEPS, BYTES = range(3)


def open_tally() -> memoryview:
    """Counters in shared memory, where a change is not a step and outlasts a kill."""
    file, _ = tempfile.mkstemp(dir=os.environ["TALLY"])
    os.write(file, bytes(3 * 8))
    return memoryview(mmap.mmap(file, 0)).cast("q")


class Knobs(Notes):
    def __init__(self) -> None:
        super().__init__()
        self.tally = open_tally()
        self.rows = [{"id": row, "text": f"row {row}"} for row in range(int(os.environ["ROWS"]))]
        self.padding = "x" * int(os.environ["PADDING"])
        # A file for each step, so that no two can be merged.
        self.drafts = [os.open(in_folder(f"draft-{step}"), os.O_WRONLY | os.O_CREAT)
                       for step in range(int(os.environ["STEPS"]))]

    def handle(self, request: Request) -> Answer:
        self.tally[REQUESTS] += 1
        answer = super().handle(request)
        if answer.status == 201:
            answer = answer._replace(body={**answer.body, "padding": self.padding})
        self.tally[BYTES] += len(json.dumps(answer.body))
        return answer

    def show(self, request: Request) -> Answer:
        return Answer(200, self.rows + super().show(request).body)

    def complete(self, key: str, token: str, text: Any) -> Answer:
        for draft in self.drafts:
            self.tally[STEPS] += 1
            os.write(draft, b".")
        return super().complete(key, token, text)


Knobs().run()
