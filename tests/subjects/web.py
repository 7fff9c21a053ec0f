"""Requests and answers as plain values, over the standard library's HTTP."""

import json
from collections.abc import Callable
from http.client import HTTPConnection, HTTPMessage
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import TCPServer
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Request(NamedTuple):
    route: str
    query: dict[str, str]
    headers: HTTPMessage
    body: bytes

    def json(self) -> Any:
        return json.loads(self.body)


class Answer(NamedTuple):
    status: int
    body: Any
    headers: dict[str, str] = {}
    afterwards: Callable[[], None] = lambda: None


class Listener(HTTPServer):
    request_queue_size = 64
    application: Callable[[Request], Answer]

    def server_bind(self) -> None:
        TCPServer.server_bind(self)  # HTTPServer's own would look up a host name


class Handler(BaseHTTPRequestHandler):
    server: Listener
    wbufsize = -1

    def do_POST(self) -> None:
        url = urlsplit(self.path)
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            return
        assert isinstance(self.headers, HTTPMessage)
        request = Request(
            f"{self.command} {url.path}", dict(parse_qsl(url.query)), self.headers, body
        )
        try:
            answer = self.server.application(request)
        except OSError as error:
            answer = Answer(500, {"error": str(error)})
        self.send(answer)
        answer.afterwards()

    do_GET = do_POST

    def send(self, answer: Answer) -> None:
        body = json.dumps(answer.body).encode()
        self.send_response_only(answer.status)
        for name, value in {"Content-Length": str(len(body)), **answer.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        self.wfile.flush()


def post(port: str, path: str, body: Any) -> Answer:
    """Calls another of these servers."""
    connection = HTTPConnection("127.0.0.1", int(port))
    try:
        connection.request("POST", path, json.dumps(body))
        response = connection.getresponse()
        return Answer(response.status, json.load(response))
    finally:
        connection.close()
