"""Traits that change how a request is read and how an answer is put."""

import hashlib
import os
from typing import Any
from urllib.parse import parse_qsl

from notes import Notes, Record, fresh_id
from web import Answer, Request


class BusyIs503(Notes):
    def in_flight(self) -> Answer:
        return super().in_flight()._replace(status=503)


class ReuseIs409(Notes):
    def reused(self) -> Answer:
        return super().reused()._replace(status=409)


class ErrorsUnder200(Notes):
    def write(self, request: Request) -> Answer:
        return super().write(request)._replace(status=200)


class RendersAfresh(Notes):
    def replay(self, record: Record) -> Answer:
        return Answer(201, {**record["answer"], "rendering": fresh_id()})


class KeyInJson(Notes):
    def key_of(self, request: Request) -> str | None:
        key: str | None = request.json().get("meta", {}).get("key")
        return key


class KeyInForm(Notes):
    def key_of(self, request: Request) -> str | None:
        return dict(parse_qsl(request.body.decode())).get("key")

    def text_of(self, request: Request) -> Any:
        return dict(parse_qsl(request.body.decode())).get("text")


class RawBody(Notes):
    def text_of(self, request: Request) -> Any:
        is_csv = request.headers["Content-Type"] == "text/csv"
        return is_csv and request.body.startswith(b'note,"') and request.body.decode()


class TakesAmounts(Notes):
    def text_of(self, request: Request) -> Any:
        amount = request.json().get("amount")
        return isinstance(amount, (int, float)) and amount


class DemandsReference(Notes):
    """The reference is part of the request, and no two notes may share one."""

    def text_of(self, request: Request) -> Any:
        return [super().text_of(request), request.json()["reference"]]

    def stake(self, key: str, text: Any) -> Answer:
        if any(note["text"][1] == text[1] for note in self.journal.under("note ")):
            return Answer(400, {"error": "that reference is taken"})
        return super().stake(key, text)


class Signed(Notes):
    """A signature is good for 45 seconds, which is less than a lease."""

    def write(self, request: Request) -> Answer:
        when = request.headers.get("Signed-At", "0")
        digest = hashlib.sha256(f"{request.route} {when} ".encode() + request.body).hexdigest()
        if request.headers["Signature"] != digest or abs(self.now() - int(when)) > 45:
            return Answer(401, {"error": "bad signature"})
        return super().write(request)


class Redirects(Notes):
    def write(self, request: Request) -> Answer:
        return Answer(307, {}, {"Location": f"http://127.0.0.1:{os.environ['ELSEWHERE']}/notes"})
