"""Notes, logging the key and the body of each write that it receives. A log line is not a step."""

import os

from notes import Notes
from web import Answer, Request


class Witness(Notes):
    def write(self, request: Request) -> Answer:
        os.write(2, f"received {self.key_of(request)} {request.body!r}\n".encode())
        return super().write(request)


Witness().run()
