"""Releases of one server. `Release` is the first, and each trait is one that may follow it."""

import hashlib
from typing import Any

from compose import launch
from notes import Notes, Record
from web import Answer, Request


def digest(algorithm: str, text: str) -> str:
    return hashlib.new(algorithm, text.encode()).hexdigest()


class Release(Notes):
    def write(self, request: Request) -> Answer:
        key, text = str(self.key_of(request)), self.text_of(request)
        with self.journal.transaction() as changes:
            if record := self.look_up(key):
                return self.replay(record) if self.is_same(record, text) else self.reused()
            record = {**self.fingerprint(text), "answer": self.apply(text)}
            changes[self.name_for(key)] = record
        return Answer(201, record["answer"])

    def name_for(self, key: str) -> str:
        return f"key {key}"

    def look_up(self, key: str) -> Any:
        return self.journal.read().get(self.name_for(key))

    def fingerprint(self, text: str) -> Record:
        return {"sha1": digest("sha1", text)}

    def is_same(self, record: Record, text: str) -> bool:
        return self.fingerprint(text).items() <= record.items()


class ChangesHash(Release):
    """The fault: no stored fingerprint fits any more."""

    def fingerprint(self, text: str) -> Record:
        return {"sha256": digest("sha256", text)}


class MigratesAtBoot(ChangesHash):
    """Correct: old records get the new hash beside their own. A rollback refuses new records."""

    def run(self) -> None:
        with self.journal.transaction() as changes:
            for name, record in self.journal.read().items():
                if name.startswith("key ") and "sha256" not in record:
                    changes[name] = {**record, **self.fingerprint(record["answer"]["text"])}
        super().run()


class MovesKeys(Release):
    """The fault: it reads old keys, but puts new ones where a rollback will not look."""

    def name_for(self, key: str) -> str:
        return f"v2 key {key}"

    def look_up(self, key: str) -> Any:
        return super().look_up(key) or self.journal.read().get(super().name_for(key))


if __name__ == "__main__":
    launch(Release, globals())
