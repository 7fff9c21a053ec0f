"""The application's own data: notes and drafts. It knows nothing of idempotency keys."""

import re
import sqlite3
from dataclasses import dataclass
from http import HTTPStatus

from answers import Answer, Refusal

STORABLE_TEXT = re.compile("[^\0\ud800-\udfff]+")


@dataclass(frozen=True)
class Items:
    """One owner's items of one kind."""

    db: sqlite3.Connection
    owner: str
    kind: str

    def create(self, text: object, pinned: bool) -> Answer:
        if not isinstance(text, str) or not STORABLE_TEXT.fullmatch(text):
            raise Refusal(HTTPStatus.BAD_REQUEST, "text must be a non-empty string")
        number = self.db.execute(
            "INSERT INTO items (owner, kind, text, pinned) VALUES (?, ?, ?, ?)",
            (self.owner, self.kind, text, pinned),
        ).lastrowid
        item = {"id": number, "text": text, "pinned": pinned}
        return Answer(HTTPStatus.CREATED, item, f"/{self.kind}/{number}")

    def list(self) -> Answer:
        rows = self.db.execute(
            "SELECT id, text FROM items WHERE owner = ? AND kind = ? ORDER BY pinned DESC, id",
            (self.owner, self.kind),
        )
        return Answer(HTTPStatus.OK, [dict(row) for row in rows])

    def delete(self, number: int) -> Answer:
        deleted = self.db.execute(
            "DELETE FROM items WHERE owner = ? AND kind = ? AND id = ?",
            (self.owner, self.kind, number),
        )
        if deleted.rowcount == 0:
            raise Refusal(HTTPStatus.NOT_FOUND, "no such item")
        return Answer(HTTPStatus.OK, {"deleted": number})
