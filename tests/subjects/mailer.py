"""Notes with a second effect, a mail, and the faults that $TRAITS names."""

import os
from typing import Any

from notes import Notes, Record, in_folder
from web import Answer


class Mailer(Notes):
    def mail(self, text: Any) -> None:
        with open(in_folder("outbox"), "a") as outbox:
            print(text, file=outbox)

    def apply(self, text: Any) -> Record:
        self.mail(text)
        return super().apply(text)


class MailsOnReplay(Mailer):
    def replay(self, record: Record) -> Answer:
        self.mail(record["text"])
        return super().replay(record)


class CopiesOnReplay(Mailer):
    def replay(self, record: Record) -> Answer:
        self.journal.put(f"note {os.urandom(4).hex()}", record["answer"])
        return super().replay(record)


traits = [globals()[name] for name in os.environ["TRAITS"].split(",")]
type("Subject", (*traits, Mailer), {})().run()
