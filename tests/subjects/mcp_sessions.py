"""
Notes as MCP tools over Streamable HTTP, changed by the traits that $TRAITS names. Each is correct
unless it says otherwise.
"""

import base64
import hashlib
import json
import os
import threading
from typing import Any

import faults
from notes import Notes, fresh_id
from web import Answer, Handler, Listener, Request

Message = dict[str, Any]
STATELESS = "2026-07-28"
META = "io.modelcontextprotocol/"


def respond(message: Message, result: Message) -> Answer:
    return Answer(200, {"jsonrpc": "2.0", "id": message["id"], "result": result})


def refuse(message: Message, code: int, **data: Any) -> Answer:
    error = {"code": code, "message": "refused", "data": data}
    return Answer(400, {"jsonrpc": "2.0", "id": message.get("id"), "error": error})


class Tools(Notes):
    """The revisions that have a handshake."""

    def __init__(self) -> None:
        super().__init__()
        self.sessions: dict[str, int] = {}  # how many calls each has had

    def key_of(self, request: Request) -> str | None:
        return str(request.json()["params"]["arguments"].get("key", ""))

    def text_of(self, request: Request) -> Any:
        return request.json()["params"]["arguments"].get("text")

    def handle(self, request: Request) -> Answer:
        message, session = request.json(), request.headers["Mcp-Session-Id"]
        if message.get("method") == "initialize":
            self.sessions[session := fresh_id()] = 0
            return respond(message, {})._replace(headers={"Mcp-Session-Id": session})
        if session not in self.sessions:
            return Answer(404, {})
        if message.get("method") != "tools/call":
            self.hear(message)
            return Answer(202, {})
        self.count_call(session)
        return self.call(request)

    def hear(self, message: Message) -> None:
        """Takes a notification or a response."""

    def count_call(self, session: str) -> None:
        self.sessions[session] = self.sessions.get(session, 0) + 1

    def call(self, request: Request) -> Answer:
        is_write = request.json()["params"]["name"] == "add"
        answer = self.write(request) if is_write else self.show(request)
        content = {"status": answer.status, "body": answer.body}
        return respond(
            request.json(), {"isError": answer.status >= 400, "structuredContent": content}
        )


class EndsSessions(Tools):
    """Each session is good for seven calls, so one ends in the middle of any burst."""

    def count_call(self, session: str) -> None:
        if self.sessions.get(session, 0) >= 6:
            self.sessions.pop(session, None)
        else:
            super().count_call(session)


class Signed(Tools):
    def handle(self, request: Request) -> Answer:
        if request.headers["X-Digest"] != hashlib.sha256(request.body).hexdigest():
            os.abort()  # nobody would hear a refusal of a notification
        return super().handle(request)


class KnowsNoSession(Tools):
    """Faulty: it forgets each session at once."""

    def hear(self, message: Message) -> None:
        self.sessions.clear()


class Pings(Tools):
    """It runs a write only once the caller has replied to a ping on the call's stream."""

    pings: dict[str, threading.Event] = {}

    def listen(self, port: str) -> Listener:
        notes = self

        class Streamer(Handler):
            def send(self, answer: Answer) -> None:
                if not isinstance(answer.body, Request):
                    return super().send(answer)
                name = fresh_id()
                notes.pings[name] = threading.Event()
                self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
                self.emit({"jsonrpc": "2.0", "id": name, "method": "ping"})
                notes.pings[name].wait()
                self.emit(Tools.call(notes, answer.body).body)

            def emit(self, message: Message) -> None:
                self.wfile.write(f"data: {json.dumps(message)}\n\n".encode())
                self.wfile.flush()

        listener = super().listen(port)
        listener.RequestHandlerClass = Streamer
        return listener

    def call(self, request: Request) -> Answer:
        is_write = request.json()["params"]["name"] == "add"
        return Answer(200, request) if is_write else super().call(request)

    def hear(self, message: Message) -> None:
        if message.get("result") == {}:
            self.pings[message["id"]].set()


class ForgetsCancelled(Tools):
    """Faulty: a cancellation deletes the call's key, even if the call has written."""

    calls: dict[int, tuple[str | None, threading.Event]] = {}

    def call(self, request: Request) -> Answer:
        ended = threading.Event()
        self.calls[request.json()["id"]] = self.key_of(request), ended
        try:
            return super().call(request)
        finally:
            ended.set()

    def hear(self, message: Message) -> None:
        if message.get("method") == "notifications/cancelled":
            key, ended = self.calls[message["params"]["requestId"]]
            ended.wait()
            self.journal.put(f"key {key}", None)


def decoded(header: str | None) -> str | None:
    if header and header.startswith("=?base64?"):
        return base64.b64decode(header[len("=?base64?"):-len("?=")]).decode()
    return header


class Stateless(Tools):
    """Revision 2026-07-28. The tool that wants arguments repeated is on the list's second page."""

    revision = STATELESS
    pages: dict[str | None, Message] = {
        None: {"tools": [{"name": "list"}], "nextCursor": "more"},
        "more": {"tools": [{"name": "add", "inputSchema": {"properties": {
            "key": {"x-mcp-header": "Key"},
            "text": {"x-mcp-header": "Bad\r\nX-Smuggled"},
            "place": {"properties": {"floor": {"x-mcp-header": "Floor"}}},
        }}}]},
    }

    def handle(self, request: Request) -> Answer:
        message = request.json()
        params = message.get("params", {})
        meta = params.get("_meta", {})
        if "id" not in message:
            os.abort()  # this revision has no notification over HTTP
        if meta.get(META + "protocolVersion") != self.revision:
            return refuse(message, -32022, supported=[self.revision])
        if META + "clientCapabilities" not in meta:
            return refuse(message, -32602)
        arguments = params.get("arguments", {})
        wanted = {
            "MCP-Protocol-Version": self.revision,
            "Mcp-Method": message["method"],
            "Mcp-Name": params.get("name"),
            "Mcp-Param-Key": arguments.get("key"),
            "Mcp-Param-Floor": str(arguments["place"]["floor"]) if "place" in arguments else None,
            "X-Smuggled": None,
        }
        if any(decoded(request.headers[name]) != value for name, value in wanted.items()):
            os.abort()  # a refusal would pass for the server's dislike of an odd key
        if message["method"] == "server/discover":
            return respond(message, {"supportedVersions": [self.revision]})
        if message["method"] == "tools/list":
            return respond(message, self.pages[params.get("cursor")])
        return self.call(request)


class FromTheFuture(Stateless):
    revision = "2099-01-01"


class AsksForInput(Stateless):
    def call(self, request: Request) -> Answer:
        if request.json()["params"]["name"] != "add":
            return super().call(request)
        return respond(request.json(), {"resultType": "input_required", "requestState": "1"})


known = {**vars(faults), **globals()}
traits = [known[name] for name in os.environ.get("TRAITS", "").split(",") if name]
type("Subject", (*traits, Tools), {})().run()
