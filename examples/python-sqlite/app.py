"""The WSGI application: routes, credentials and the Idempotency-Key header."""

import json
import logging
import os
import re
import sqlite3
from dataclasses import dataclass
from http import HTTPStatus
from urllib.parse import parse_qs
from wsgiref.types import StartResponse, WSGIEnvironment

import database
import keys
from answers import Answer, Refusal
from items import Items

MAX_BODY_BYTES = 1 << 20
ROUTE = re.compile(r"/(?P<kind>notes|drafts)(?:/(?P<number>[0-9]{1,18}))?")
QUOTED_KEY = re.compile(r'"(?:[ !#-\[\]-~]|\\["\\]){1,255}"')  # an RFC 8941 string
STRATEGIES = {"claim-then-write": keys.claim_then_write, "one-transaction": keys.one_transaction}


@dataclass(frozen=True)
class App:
    database_path: str
    run_once: keys.Strategy

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        try:
            answer = self._route(environ)
        except Refusal as refusal:
            answer = refusal.answer
        except sqlite3.Error:
            logging.exception("the database failed")
            answer = Answer(HTTPStatus.SERVICE_UNAVAILABLE, {"error": "retry with the same key"})
        body = json.dumps(answer.body).encode()
        headers = [("Content-Type", "application/json"), ("Content-Length", str(len(body)))]
        if answer.location:
            headers.append(("Location", answer.location))
        start_response(f"{answer.status} {HTTPStatus(answer.status).phrase}", headers)
        return [body]

    def _route(self, environ: WSGIEnvironment) -> Answer:
        if environ["PATH_INFO"] == "/health":
            return Answer(HTTPStatus.OK, {"ok": True})
        route = ROUTE.fullmatch(environ["PATH_INFO"])
        if not route:
            raise Refusal(HTTPStatus.NOT_FOUND, "no such route")
        with database.connect(self.database_path) as db:
            items = Items(db, _owner(environ), route["kind"])
            match environ["REQUEST_METHOD"], route["number"]:
                case "GET", None:
                    return items.list()
                case "POST", None:
                    return self._create(items, environ)
                case "DELETE", str(number):
                    return items.delete(int(number))
        raise Refusal(HTTPStatus.NOT_FOUND, "no such route")

    def _create(self, items: Items, environ: WSGIEnvironment) -> Answer:
        body = _json_object(environ)
        query = parse_qs(environ.get("QUERY_STRING", ""))

        def write() -> Answer:
            return items.create(body.get("text"), pinned=query.get("pinned") == ["1"])

        header = environ.get("HTTP_IDEMPOTENCY_KEY")
        if header is None:
            return write()
        if not QUOTED_KEY.fullmatch(header):
            raise Refusal(HTTPStatus.BAD_REQUEST, "a key is 1 to 255 ASCII characters in quotes")
        key = keys.Key(keys.digest(items.owner, header), keys.digest(items.kind, query, body))
        return self.run_once(items.db, key, write)


def _owner(environ: WSGIEnvironment) -> str:
    """Stand in for real authentication: each bearer token is an account of its own."""
    scheme, _, token = environ.get("HTTP_AUTHORIZATION", "").partition(" ")
    if scheme != "Bearer" or not token:
        raise Refusal(HTTPStatus.UNAUTHORIZED, "a bearer token is required")
    return keys.digest(token)


def _json_object(environ: WSGIEnvironment) -> dict[str, object]:
    try:
        length = int(environ.get("CONTENT_LENGTH") or 0)
        if not 0 <= length <= MAX_BODY_BYTES:
            raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "the body is too large")
        body = json.loads(environ["wsgi.input"].read(length))
    except (ValueError, RecursionError) as error:
        raise Refusal(HTTPStatus.BAD_REQUEST, "the body is not JSON") from error
    if not isinstance(body, dict):
        raise Refusal(HTTPStatus.BAD_REQUEST, "the body must be an object")
    return body


def create_app() -> App:
    """Build the application from DATABASE and STRATEGY in the environment."""
    app = App(os.environ["DATABASE"], STRATEGIES[os.environ.get("STRATEGY", "claim-then-write")])
    database.create_tables(app.database_path)
    return app
