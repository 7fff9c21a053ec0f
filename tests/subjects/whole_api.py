"""
Several routes in one server, each with keys and notes of its own. $TRAITS lists the routes that
have been mended, as in TRAITS=refunds.
"""

import os
from typing import Any

from faults import NoToken
from journal import Journal
from notes import Notes, Record, fresh_id, in_folder
from surfaces import Graphql, KeyInQuery, WritesApart
from web import Answer, Request


class Closed(Notes):
    def write(self, request: Request) -> Answer:
        return Answer(503, {"error": "closed for repairs"})


class OwnWays(KeyInQuery):
    """Its key, its lease and its answer to reuse all differ from those of the other routes."""

    def has_lapsed(self, record: Record) -> bool:
        return bool(self.now() - record["at"] >= 600)

    def reused(self) -> Answer:
        return Answer(400, {"error": "key reused"})


class Replies(Notes):
    """Each goes to a thread, which must have been opened, and is listed only with that thread."""

    def handle(self, request: Request) -> Answer:
        if request.route == "POST /replies/threads":
            thread = fresh_id()
            self.journal.put(f"thread {thread}", True)
            return Answer(201, {"id": thread})
        if f"thread {request.query.get('thread')}" not in self.journal.read():
            return Answer(404, {"error": "no such thread"})
        return super().handle(request)

    def text_of(self, request: Request) -> Any:
        text = super().text_of(request)
        return text and [request.query["thread"], text]

    def show(self, request: Request) -> Answer:
        notes = super().show(request).body
        return Answer(200, [note for note in notes if note["text"][0] == request.query["thread"]])


KINDS = {"orders": Notes, "refunds": NoToken, "payouts": NoToken, "coupons": WritesApart,
         "returns": Closed, "exports": OwnWays, "replies": Replies, "graphql": Graphql}


class Api(Notes):
    def __init__(self) -> None:
        mended = os.environ.get("TRAITS", "").split(",")
        self.routes = {name: Notes() if name in mended else kind() for name, kind in KINDS.items()}
        for name, route in self.routes.items():
            route.journal = Journal(in_folder(name))
            open(route.journal.path, "ab").close()

    def handle(self, request: Request) -> Answer:
        method, name, *rest = request.route.split("/")
        if name not in self.routes:
            return Answer(404, {"error": "no such route"})
        if not rest:
            request = request._replace(route=method + "/notes")
        return self.routes[name].handle(request)


Api().run()
