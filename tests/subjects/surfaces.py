"""Notes behind the surface that $TRAITS names, and with any faults that it names before that."""

import base64
import contextlib
import hmac
import os
import threading
import time
from typing import Any
from urllib.parse import unquote

import faults
from notes import Notes, Record
from web import Answer, Request


class WritesApart(Notes):
    """The note is committed before its answer, so a kill between the two leaves it unrecorded."""

    def complete(self, key: str, token: str, text: Any) -> Answer:
        note = self.apply(text)
        self.journal.put(key, {**self.journal.read()[key], "answer": note})
        return Answer(201, note)


class AcknowledgesEarly(Notes):
    """A duplicate gets a success as soon as the key is claimed, though its holder may yet die."""

    def in_flight(self) -> Answer:
        return Answer(200, "seen before")


class Inbox(AcknowledgesEarly):
    """Here that is right: the claim holds the whole event, and a thread applies those left over."""

    def run(self) -> None:
        threading.Thread(target=self.sweep, daemon=True).start()
        super().run()

    def sweep(self) -> None:
        while True:
            time.sleep(30)
            for key, record in self.journal.read().items():
                if key.startswith("key ") and record and "answer" not in record:
                    with contextlib.suppress(OSError):
                        self.finish(key, record)

    def finish(self, key: str, record: Record) -> None:
        self.complete(key, record["token"], record["text"])

    def has_lapsed(self, record: Record) -> bool:
        return False

    def still_holds(self, record: Record, token: str) -> bool:
        return "answer" not in record


class ForgetsSweptKeys(Inbox):
    """The thread drops the key of an event that it applies, so a later delivery runs again."""

    def finish(self, key: str, record: Record) -> None:
        with self.journal.transaction() as changes:
            self.apply(record["text"])
            changes[key] = None


class KeyElsewhere(Notes):
    """Refuses the usual header, to show that it is not sent as well."""

    def write(self, request: Request) -> Answer:
        if "Idempotency-Key" in request.headers:
            return Answer(400, {"error": "the key does not go in Idempotency-Key"})
        return super().write(request)


class KeyInPath(KeyElsewhere):
    def handle(self, request: Request) -> Answer:
        match request.route.split("/"):
            case ["POST ", "keys", _, "notes"]:
                return self.write(request)
        return super().handle(request)

    def key_of(self, request: Request) -> str | None:
        return unquote(request.route.split("/")[2])


class KeyInQuery(KeyElsewhere):
    def key_of(self, request: Request) -> str | None:
        return request.query.get("key")


class KeyInMember(KeyElsewhere):
    def key_of(self, request: Request) -> str | None:
        key: str | None = request.json()["meta"][0].get("key")
        return key


class KeyInOwnHeader(KeyElsewhere):
    def key_of(self, request: Request) -> str | None:
        return request.headers.get("X-Request-Id")


class ListsKeys(Notes):
    """Adds each key that it is sent to the file "keys" in the target's folder."""

    def write(self, request: Request) -> Answer:
        with open("keys", "a") as keys:
            print(self.key_of(request), file=keys)
        return super().write(request)


class Webhook(KeyElsewhere):
    """A Standard Webhooks receiver. A signature is good for 45 s, which is less than a lease."""

    def key_of(self, request: Request) -> str | None:
        return request.headers.get("webhook-id")

    def text_of(self, request: Request) -> Any:
        return request.json()["data"]["note"]

    def is_signed(self, request: Request) -> bool:
        sent = request.headers.get("webhook-timestamp", "0")
        secret = base64.b64decode(os.environ["SECRET"].removeprefix("whsec_"))
        signed = f"{self.key_of(request)}.{sent}.".encode("latin-1") + request.body
        signature = "v1," + base64.b64encode(hmac.digest(secret, signed, "sha256")).decode()
        offered = request.headers.get("webhook-signature", "").split()
        return signature in offered and abs(self.now() - int(sent)) < 45

    def write(self, request: Request) -> Answer:
        if not self.is_signed(request):
            return Answer(401, {"error": "bad signature"})
        return super().write(request)

    def objection(self, record: Record | None, text: Any) -> Answer | None:
        return super().objection(record, record["text"] if record else text)

    def replay(self, record: Record) -> Answer:
        return Answer(200, "seen before")


class Graphql(Notes):
    """Every answer is a 200, even after a failure."""

    CODES = {400: "BAD_USER_INPUT", 409: "REQUEST_IN_PROGRESS", 422: "KEY_REUSED"}

    def key_of(self, request: Request) -> str | None:
        key: str | None = request.json()["variables"].get("key")
        return key or super().key_of(request)

    def text_of(self, request: Request) -> Any:
        return request.json()["variables"]["text"]

    def handle(self, request: Request) -> Answer:
        if not request.json()["query"].startswith("mutation"):
            return Answer(200, {"data": {"notes": self.show(request).body}})
        try:
            answer = self.write(request)
        except OSError as error:
            answer = Answer(500, {"error": str(error)})
        if answer.status == 201:
            return Answer(200, {"data": {"addNote": answer.body}})
        code = self.CODES.get(answer.status, "INTERNAL_SERVER_ERROR")
        problem = {"message": answer.body["error"], "extensions": {"code": code}}
        return Answer(200, {"data": None, "errors": [problem]})


if __name__ == "__main__":
    known = {**vars(faults), **globals()}
    traits = [known[name] for name in os.environ["TRAITS"].split(",") if name]
    type("Subject", (*traits, Notes), {})().run()
