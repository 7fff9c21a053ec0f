"""
Notes, changed in how it reads requests and writes answers by the traits that $TRAITS names. Each
is correct unless it says otherwise.
"""

import gzip
import hashlib
import itertools
import json
import os
import zlib
from collections.abc import Callable
from typing import Any

from notes import Notes, Record, fresh_id
from web import Answer, Handler, Listener, Request

OWN_HOST = f"127.0.0.1:{os.environ['PORT']}"


class UrlInFingerprint(Notes):
    """A retry must have the first request's whole URL, and its Origin must match its Host."""

    def write(self, request: Request) -> Answer:
        host = request.headers["Host"]
        if host.rpartition(":")[0] != os.environ.get("NAME", "127.0.0.1"):
            return Answer(400, {"error": "not an allowed host"})
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            return Answer(403, {"error": "a request from another site"})
        return super().write(request)

    def text_of(self, request: Request) -> Any:
        return f"{request.headers['Host']} {super().text_of(request)}"


class OwnHostOnly(Notes):
    """Only writes are guarded, so no read shows beforehand that the Host matters."""

    def write(self, request: Request) -> Answer:
        if request.headers["Host"] != OWN_HOST:
            return Answer(421, {"error": "not this server"})
        return super().write(request)


class RefusesAndKeepsKey(Notes):
    """Faulty: every write is refused after its claim, which stays."""

    def complete(self, key: str, token: str, text: Any) -> Answer:
        return Answer(400, {"error": "a title is required"})


class AbsoluteLinks(Notes):
    def handle(self, request: Request) -> Answer:
        base = f"http://{request.headers['Host']}/notes"
        if request.route == "GET /":
            return Answer(200, {}, {"Location": base})
        if request.route != "GET /notes":
            return super().handle(request)
        notes, start = self.show(request).body, int(request.query.get("from", 0))
        link = f"{base}?from={start + 2}" if notes[start + 2:] else None
        return Answer(200, {"notes": notes[start:start + 2], "next": link})


def as_brotli(data: bytes) -> bytes:
    """One meta-block that is stored as it is, and an empty last one (RFC 7932, section 9.2)."""
    return ((len(data) - 1) << 4 | 1 << 20).to_bytes(3, "little") + data + b"\x03"


def as_zstd(data: bytes) -> bytes:
    """A frame with one raw block (RFC 8878, section 3.1.1)."""
    return b"\x28\xb5\x2f\xfd\x00\x58" + (len(data) << 3 | 1).to_bytes(3, "little") + data


class Compressed(Notes):
    """Each answer gets the next coding, unasked."""

    codings: dict[str, Callable[[bytes], bytes]] = {
        "gzip": gzip.compress, "deflate": zlib.compress, "br": as_brotli, "zstd": as_zstd}

    def listen(self, port: str) -> Listener:
        turns = itertools.cycle(self.codings.items())

        class Compressing(Handler):
            def send(self, answer: Answer) -> None:
                name, encode = next(turns)
                body = encode(json.dumps(answer.body).encode())
                self.send_response_only(406 if "Accept-Encoding" in self.headers else answer.status)
                self.send_header("Content-Encoding", name)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        listener = super().listen(port)
        listener.RequestHandlerClass = Compressing
        return listener


class CharsetAsCoding(Compressed):
    """Every other answer names a charset as its coding, by mistake."""

    codings = {"gzip": gzip.compress, "UTF-8": bytes}


class Bomb(Compressed):
    """Faulty: a small answer that decodes to 80 MiB."""

    codings = {"gzip": lambda _: gzip.compress(bytes(80 << 20), 1)}


class WideIds(Notes):
    """Ids are 128-bit numbers, and each answer has a member of its own."""

    def apply(self, text: Any) -> Record:
        note = {"id": int.from_bytes(os.urandom(16)) | 1 << 127, "text": text}
        self.journal.put(f"note {note['id']}", note)
        return note

    def show(self, request: Request) -> Answer:
        return Answer(200, {"notes": super().show(request).body})

    def write(self, request: Request) -> Answer:
        answer = super().write(request)
        return answer._replace(body={**answer.body, "served": fresh_id()})


class RoundedReplay(Notes):
    """Faulty: the recorded id has been through a double."""

    def replay(self, record: Record) -> Answer:
        return Answer(201, {**record["answer"], "id": int(float(record["answer"]["id"]))})


class Tools(Notes):
    """
    Notes as MCP tools. A session belongs to the team that opened it, every message is signed, and
    a handshake must have nothing that belongs to one call.
    """

    def key_of(self, request: Request) -> str | None:
        return f"{request.headers['X-Team']} {super().key_of(request)}"

    def text_of(self, request: Request) -> Any:
        return request.json()["params"]["arguments"].get("text")

    def handle(self, request: Request) -> Answer:
        team = request.headers["X-Team"]
        if not team or request.headers["X-Digest"] != hashlib.sha256(request.body).hexdigest():
            return Answer(401, {"error": "a team and a digest are required"})
        message = request.json()
        if message["method"] == "initialize":
            if any(name in request.headers for name in ["Idempotency-Key", "traceparent", "X-Op"]):
                return Answer(400, {"error": "a header of one call"})
            return Answer(200, {"jsonrpc": "2.0", "id": message["id"], "result": {}},
                          {"Mcp-Session-Id": f"of-{team}"})
        if request.headers["Mcp-Session-Id"] != f"of-{team}":
            return Answer(404, {"error": "no such session"})
        if "id" not in message:
            return Answer(202, {})
        answer = self.write(request) if message["params"]["name"] == "add" else self.show(request)
        result = {"isError": answer.status >= 400, "structuredContent": answer.body}
        return Answer(200, {"jsonrpc": "2.0", "id": message["id"], "result": result})


traits = [globals()[name] for name in os.environ["TRAITS"].split(",")]
type("Subject", (*traits, Notes), {})().run()
