"""
A server that keeps keys and notes in Redis, and commits both in one optimistic transaction.
It is correct but for its traits.
"""

import json
from typing import Any

from compose import launch
from notes import Notes, fresh_id
from resp import Redis
from web import Answer, Request


class Stores(Notes):
    def __init__(self) -> None:
        pass

    def connect(self) -> Redis:
        return Redis()

    def show(self, request: Request) -> Answer:
        return Answer(200, Redis()("LRANGE", "notes", 0, -1))

    def write(self, request: Request) -> Answer:
        key, text = f"key {self.key_of(request)}", self.text_of(request)
        redis, note = self.connect(), {"id": fresh_id(), "text": text}
        redis("WATCH", key)
        if known := self.look_up(redis, key):
            note = json.loads(known)
            return Answer(201, note) if note["text"] == text else self.reused()
        redis("MULTI")
        redis("SET", key, json.dumps(note))
        redis("RPUSH", "notes", text)
        return Answer(201, note) if redis("EXEC") else self.in_flight()

    def look_up(self, redis: Redis, key: str) -> Any:
        return redis("GET", key)


class AsksReplicaFirst(Stores):
    """Correct: a key that the replica lacks is looked for on the primary."""

    def look_up(self, redis: Redis, key: str) -> Any:
        return Redis("REPLICA_PORT")("GET", key) or super().look_up(redis, key)


class AsksOnlyReplica(Stores):
    def look_up(self, redis: Redis, key: str) -> Any:
        return Redis("REPLICA_PORT")("GET", key)


class Reconnecting(Redis):
    """Sends a command again over a new connection, which knows of no open transaction."""

    def __call__(self, *words: Any) -> Any:
        try:
            return super().__call__(*words)
        except ConnectionError:
            self.connect()
            return super().__call__(*words)


class GoesOnAfterReconnecting(Stores):
    def connect(self) -> Redis:
        return Reconnecting()


if __name__ == "__main__":
    launch(Stores, globals())
