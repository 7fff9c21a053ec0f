"""
A server that lives in memory, and wraps its handler in a cache of answers by key. It is correct
but for its traits, which change what the cache keeps and how it tells two requests apart.
"""

import json
import time
from typing import Any
from urllib.parse import parse_qsl

from compose import launch
from notes import Notes, fresh_id
from web import Answer, Handler, Listener, Request


class BytesHandler(Handler):
    """Sends a body of bytes as it is."""

    def send(self, answer: Answer) -> None:
        if not isinstance(answer.body, bytes):
            return super().send(answer)
        self.send_response_only(answer.status)
        self.send_header("Content-Type", "image/png")
        self.send_header("Content-Length", str(len(answer.body)))
        self.end_headers()
        self.wfile.write(answer.body)


class Serial:
    """In place of a mix-in that serves requests side by side."""


class Cache(Notes):
    concurrency = Serial

    def __init__(self) -> None:
        self.notes: list[Any] = []
        self.answers: dict[str, tuple[Any, Answer]] = {}

    def listen(self, port: str) -> Listener:
        listener = super().listen(port)
        listener.RequestHandlerClass = BytesHandler
        return listener

    def show(self, request: Request) -> Answer:
        return Answer(200, self.notes)

    def write(self, request: Request) -> Answer:
        key = self.key_of(request)
        if not key:
            return self.create(request)
        fingerprint = self.fingerprint(self.fields_of(request), request.query)
        if key not in self.answers:
            self.remember(key, fingerprint, self.create(request))
        known, answer = self.answers[key]
        return answer if known == fingerprint else self.reused()

    def remember(self, key: str, fingerprint: Any, answer: Answer) -> None:
        self.answers[key] = fingerprint, answer

    def fields_of(self, request: Request) -> Any:
        if "form" in request.headers.get("Content-Type", ""):
            return dict(parse_qsl(request.body.decode()))
        return request.json()

    def fingerprint(self, fields: Any, query: dict[str, str]) -> Any:
        return json.dumps([self.canonical(fields), query], sort_keys=True)

    def canonical(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self.canonical(member) for name, member in value.items()}
        return [self.canonical(item) for item in value] if isinstance(value, list) else value

    def create(self, request: Request) -> Answer:
        note = {"id": fresh_id(), **self.fields_of(request), **request.query}
        self.notes.append(note)
        if "image" in request.query:
            shown = str(note[request.query["image"]])
            return Answer(201, b"\x89PNG\r\n\x1a\n\x00\xff\xfe" + shown.encode())
        return Answer(201, note)


class Evicts(Cache):
    """The fault: it keeps the latest 1000 keys."""

    def remember(self, key: str, fingerprint: Any, answer: Answer) -> None:
        super().remember(key, fingerprint, answer)
        if len(self.answers) > 1000:
            del self.answers[next(iter(self.answers))]


class LimitsRate(Cache):
    """Correct: it takes 100 writes a minute."""

    minute, count = 0, 0

    def write(self, request: Request) -> Answer:
        minute = int(time.time() // 60)
        self.minute, self.count = minute, self.count + 1 if minute == self.minute else 1
        if self.count > 100:
            return Answer(429, {"error": "too many requests"}, {"Retry-After": "60"})
        return super().write(request)


class ExpiresSoon(Cache):
    """Correct: a key lasts ten minutes."""

    def __init__(self) -> None:
        super().__init__()
        self.deadlines: dict[str | None, float] = {}

    def write(self, request: Request) -> Answer:
        key = self.key_of(request)
        if time.time() >= self.deadlines.get(key, 0):
            self.answers.pop(str(key), None)
            self.deadlines[key] = time.time() + 600
        return super().write(request)


class AnswersWithId(Cache):
    """Correct: what was stored shows only in the list."""

    def create(self, request: Request) -> Answer:
        return Answer(201, {"id": super().create(request).body["id"]})


class Coerces(Cache):
    """Correct: its schema makes a number of `amount`, and it compares what the schema gives."""

    def fields_of(self, request: Request) -> Any:
        fields = super().fields_of(request)
        return {"text": fields.get("text"), "amount": int(fields.get("amount") or 0)}


class IgnoresTracing(Cache):
    """Correct if the target says so: a retry may change `sent_at` and `?trace`."""

    def fingerprint(self, fields: Any, query: dict[str, str]) -> Any:
        return super().fingerprint({**fields, "sent_at": None}, {**query, "trace": ""})


# Faults of the fingerprint.


class SkipsNestedField(Cache):
    def fingerprint(self, fields: Any, query: dict[str, str]) -> Any:
        city = (fields.get("address") or {}).get("city")
        return super().fingerprint({**fields, "address": city}, query)


class SkipsCurrency(Cache):
    def fingerprint(self, fields: Any, query: dict[str, str]) -> Any:
        return super().fingerprint({**fields, "currency": None}, query)


class SkipsQuery(Cache):
    def fingerprint(self, fields: Any, query: dict[str, str]) -> Any:
        return super().fingerprint(fields, {})


class HashesDoubles(Cache):
    def canonical(self, value: Any) -> Any:
        return float(value) if type(value) is int else super().canonical(value)


class HashesNumbersAsText(Cache):
    def canonical(self, value: Any) -> Any:
        return str(value) if type(value) is int else super().canonical(value)


class DropsNulls(Cache):
    def canonical(self, value: Any) -> Any:
        if isinstance(value, dict):
            value = {name: member for name, member in value.items() if member is not None}
        return super().canonical(value)


class SortsArrays(Cache):
    def canonical(self, value: Any) -> Any:
        return super().canonical(sorted(value, key=str) if isinstance(value, list) else value)


class KeepsAnswersAsText(Cache):
    """The fault: the first answer and its replays are spoiled alike, but none without a key."""

    def remember(self, key: str, fingerprint: Any, answer: Answer) -> None:
        if isinstance(answer.body, bytes):
            answer = answer._replace(body=answer.body.decode(errors="replace").encode())
        super().remember(key, fingerprint, answer)


if __name__ == "__main__":
    launch(Cache, globals())
