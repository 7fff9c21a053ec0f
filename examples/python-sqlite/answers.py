"""What the server says, in a form that can be stored and said again."""

from http import HTTPStatus
from typing import NamedTuple


class Answer(NamedTuple):
    status: int
    body: object
    location: str | None = None


class Refusal(Exception):
    """Turns a request down, and rolls back the transaction that it leaves."""

    def __init__(self, status: HTTPStatus, reason: str) -> None:
        super().__init__(reason)
        self.answer = Answer(status, {"error": reason})
