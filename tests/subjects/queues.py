"""
A server that queues each note in Redis, and the consumer that blocks on that queue
(`queues.py consume`). A consumer keeps the job in hand in a list named by $NAME. It exits at any
error, and puts that list back on the queue as it boots. It is correct but for its traits.
"""

import fcntl
import json
import os
import time
from typing import Any

from compose import launch
from notes import Notes, fresh_id, in_folder
from resp import Redis
from web import Answer, Request

Message = dict[str, Any]

ACCEPT = """
local known = redis.call('GET', KEYS[1])
if known then return known end
redis.call('SET', KEYS[1], ARGV[1])
redis.call('HSET', 'drafts', ARGV[2], ARGV[3])
redis.call('LPUSH', 'queue', ARGV[4])
return ARGV[1]"""

PUBLISH_ONCE = """
if redis.call('SADD', 'marks', ARGV[1]) == 1 then redis.call('RPUSH', 'notes', ARGV[2]) end"""

COUNT_UNFINISHED = """
local count = redis.call('LLEN', 'queue')
for _, list in ipairs(redis.call('KEYS', 'taken:*')) do count = count + redis.call('LLEN', list) end
return count"""


class Queues(Notes):
    def __init__(self) -> None:
        self.taken = "taken:" + os.environ.get("NAME", "only")

    def handle(self, request: Request) -> Answer:
        if request.route == "GET /jobs":
            return Answer(200, {"unfinished": self.count_unfinished()})
        return super().handle(request)

    def count_unfinished(self) -> int:
        return int(Redis()("EVAL", COUNT_UNFINISHED, 0))

    def show(self, request: Request) -> Answer:
        return Answer(200, Redis()("LRANGE", "notes", 0, -1))

    def write(self, request: Request) -> Answer:
        draft = {"id": fresh_id(), "text": self.text_of(request)}
        known = self.accept(f"key {self.key_of(request)}", draft)
        return Answer(202, known) if known["text"] == draft["text"] else self.reused()

    def accept(self, key: str, draft: Message) -> Any:
        """Returns the draft that the key stands for, which may be an earlier one."""
        values = json.dumps(draft), draft["id"], draft["text"], json.dumps(self.message_for(draft))
        return json.loads(Redis()("EVAL", ACCEPT, 1, key, *values))

    def message_for(self, draft: Message) -> Message:
        return draft

    def note_for(self, message: Message) -> Any:
        return message["text"]

    def consume(self) -> None:
        redis = Redis()
        self.recover(redis)
        while True:
            raw = redis("BLMOVE", "queue", self.taken, "RIGHT", "LEFT", 0)
            self.perform(redis, json.loads(raw))
            redis("LREM", self.taken, 1, raw)

    def recover(self, redis: Redis) -> None:
        while redis("LMOVE", self.taken, "queue", "RIGHT", "RIGHT"):
            pass

    def perform(self, redis: Redis, message: Message) -> None:
        redis("EVAL", PUBLISH_ONCE, 0, message["id"], self.note_for(message))


class ByReference(Queues):
    """The consumer sees only a draft's id, and never its text."""

    def message_for(self, draft: Message) -> Message:
        return {"id": draft["id"]}

    def note_for(self, message: Message) -> Any:
        return message["id"]

    def show(self, request: Request) -> Answer:
        drafts = Redis()("HGETALL", "drafts")
        texts = dict(zip(drafts[::2], drafts[1::2]))
        return Answer(200, [texts[id] for id in super().show(request).body])


class RunsAlone(Queues):
    """A second consumer exits at once."""

    def consume(self) -> None:
        with open(in_folder("consumer.lock"), "a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise SystemExit("another consumer is running")
            super().consume()


class Outbox(Queues):
    """The server writes only to its journal, from which `queues.py relay` feeds the queue."""

    def __init__(self) -> None:
        super().__init__()
        Notes.__init__(self)

    def accept(self, key: str, draft: Message) -> Any:
        with self.journal.transaction() as changes:
            if key not in self.journal.read():
                changes.update({key: draft, f"outbox {draft['id']}": draft})
            return self.journal.read()[key]

    def count_unfinished(self) -> int:
        return len(self.journal.under("outbox ")) + super().count_unfinished()

    def relay(self) -> None:
        redis = Redis()
        while True:
            for message in self.journal.under("outbox "):
                self.forward(redis, message)
            time.sleep(1)

    def forward(self, redis: Redis, message: Message) -> None:
        redis("LPUSH", "queue", json.dumps(message))
        self.journal.put(f"outbox {message['id']}", None)


# The faults.


class EffectThenMark(Queues):
    def perform(self, redis: Redis, message: Message) -> None:
        if not redis("SISMEMBER", "marks", message["id"]):
            redis("RPUSH", "notes", self.note_for(message))
            redis("SADD", "marks", message["id"])


class ChecksThenActs(Queues):
    """Correct only if no two consumers ever have the same job."""

    def perform(self, redis: Redis, message: Message) -> None:
        if not redis("SISMEMBER", "marks", message["id"]):
            redis("MULTI")
            redis("RPUSH", "notes", self.note_for(message))
            redis("SADD", "marks", message["id"])
            redis("EXEC")


class PopsJobs(Queues):
    def consume(self) -> None:
        redis = Redis()
        while True:
            self.perform(redis, json.loads(redis("BRPOP", "queue", 0)[1]))


class RelaysUnderFreshId(Outbox):
    def forward(self, redis: Redis, message: Message) -> None:
        redis("LPUSH", "queue", json.dumps({**message, "id": fresh_id()}))
        self.journal.put(f"outbox {message['id']}", None)


if __name__ == "__main__":
    launch(Queues, globals())
