"""Traits that make the server wrong."""

from typing import Any

from notes import Notes, Record, fresh_id
from web import Answer, Request


class NoToken(Notes):
    """A stale writer commits."""

    def still_holds(self, record: Record, token: str) -> bool:
        return True


class IgnoresKeys(Notes):
    def key_of(self, request: Request) -> str | None:
        return fresh_id()


class CheckThenInsert(Notes):
    def claim(self, key: str, text: Any) -> Answer:
        return self.objection(self.journal.read().get(key), text) or self.stake(key, text)


class ReleasesLate(Notes):
    """After a failure it looks whose claim it is, and deletes the key in a second step."""

    def complete(self, key: str, token: str, text: Any) -> Answer:
        try:
            return super().complete(key, token, text)
        except OSError:
            if self.still_holds(self.journal.read()[key], token):
                self.journal.put(key, None)
            raise


class ForgetsEarly(Notes):
    """Keeps keys for 24 minutes."""

    def has_expired(self, record: Record) -> bool:
        return bool(self.now() - record["at"] >= 24 * 60)


class NeverExpires(Notes):
    def has_expired(self, record: Record) -> bool:
        return False


class ChargesOnReplay(Notes):
    def replay(self, record: Record) -> Answer:
        self.journal.put(f"charge {fresh_id()}", record["text"])
        return super().replay(record)


class AnswersFirst(Notes):
    """Writes only after it has answered. A retry of a lost write would give the same answer."""

    def complete(self, key: str, token: str, text: Any) -> Answer:
        def write() -> None:
            super(AnswersFirst, self).complete(key, token, text)

        return Answer(201, {"text": text}, afterwards=write)

    def replay(self, record: Record) -> Answer:
        return Answer(201, {"text": record["text"]})


class RejectionDeletes(Notes):
    """Whoever is turned away deletes the key, as if the claim were its own."""

    def write(self, request: Request) -> Answer:
        answer = super().write(request)
        if answer.status in (409, 422):
            with self.journal.transaction():
                self.journal.put(f"key {self.key_of(request)}", None)
        return answer


class NoSecondLook(Notes):
    """The claim is atomic, but only asks whether another is pending."""

    def claim(self, key: str, text: Any) -> Answer:
        objection = self.objection(self.journal.read().get(key), text)
        if objection:
            return objection
        with self.journal.transaction():
            record = self.journal.read().get(key)
            is_pending = record and "answer" not in record and not self.has_lapsed(record)
            return self.in_flight() if is_pending else self.stake(key, text)


class StoresErrors(Notes):
    def complete(self, key: str, token: str, text: Any) -> Answer:
        try:
            return super().complete(key, token, text)
        except OSError:
            with self.journal.transaction():
                self.journal.put(key, {**self.journal.read()[key], "answer": None})
            return Answer(500, {"error": "the disk is full"})

    def replay(self, record: Record) -> Answer:
        failure = Answer(500, {"error": "the disk is full"})
        return super().replay(record) if record["answer"] else failure
