"""
Notes on Python's own sockets and TLS, changed by the traits that $TRAITS names. Each is correct
unless it is one of faults.py. $CERTIFICATE is a file with a certificate and its key.
"""

import os
import socket
import ssl
from typing import Any

import faults
from notes import Notes
from web import Answer, Handler, Listener, Request


class Tls(Notes):
    def listen(self, port: str) -> Listener:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(os.environ["CERTIFICATE"])
        listener = super().listen(port)
        # Each request's own thread then shakes hands, as its first read.
        listener.socket = context.wrap_socket(listener.socket, True, False)
        return listener


class OnIpv6(Notes):
    """Only its own loopback address is an allowed Host, and the Host is part of a request."""

    def listen(self, port: str) -> Listener:
        members = {"daemon_threads": True, "address_family": socket.AF_INET6}
        kind = type("Server", (self.concurrency, Listener), members)
        listener: Listener = kind(("::1", int(port)), Handler)
        listener.application = self.handle
        return listener

    def write(self, request: Request) -> Answer:
        if not request.headers["Host"].startswith("[::1]:"):
            return Answer(400, {"error": "not an allowed host"})
        return super().write(request)

    def text_of(self, request: Request) -> Any:
        return f"{request.headers['Host']} {super().text_of(request)}"


class CutsKeyAtNul(Notes):
    """Faulty."""

    def key_of(self, request: Request) -> str | None:
        return (super().key_of(request) or "").partition("\0")[0]


class CallsRedis(Notes):
    """Each write needs a new TLS connection to Redis, which is verified if $TRUSTED is set."""

    def write(self, request: Request) -> Answer:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname = False
        if "TRUSTED" in os.environ:
            context.load_verify_locations(os.environ["TRUSTED"])
        else:
            context.verify_mode = ssl.CERT_NONE
        with socket.socket() as plain:
            plain.connect(("127.0.0.1", int(os.environ["REDIS_PORT"])))
            plain.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
            with context.wrap_socket(plain) as redis:
                redis.sendall(b"PING\r\n")
                redis.recv(64)
        return super().write(request)


known = {**vars(faults), **globals()}
traits = [known[name] for name in os.environ.get("TRAITS", "").split(",") if name]
type("Subject", (*traits, Notes), {})().run()
