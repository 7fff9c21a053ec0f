"""Puts store.py behind idemrig's store protocol: one JSON request a line, one reply to each."""

import json
import sqlite3
import sys
from base64 import b64decode, b64encode
from typing import Any

from store import LEASE, RETENTION, Answer, Key, Record, Store

Message = dict[str, Any]


def describe(record: Record) -> Message:
    reply: Message = {"state": record.state, "token": record.token, "note": record.note}
    if record.answer:
        reply["answer"] = record.answer._asdict() | {"body": b64encode(record.answer.body).decode()}
    return reply


def held(was_held: bool) -> Message:
    return {"result": "ok" if was_held else "lost"}


def call(store: Store, request: Message) -> Message:
    match request:
        case {"op": "hello"}:
            return {"lease": LEASE, "retention": RETENTION}
        case {"op": "claim" | "look_up" as op, "key": key, "request_hash": digest, "now": now}:
            return describe(getattr(store, op)(Key(**key), digest, now))
        case {"op": "complete", "key": key, "token": token, "answer": sent, "now": now}:
            answer = Answer(sent["status"], sent["headers"], b64decode(sent["body"]))
            return held(store.complete(Key(**key), token, answer, now))
        case {"op": "release", "key": key, "token": token}:
            return held(store.release(Key(**key), token))
        case {"op": "record_unknown", "key": key, "token": token, "note": note, "now": now}:
            return held(store.record_unknown(Key(**key), token, note, now))
        case {"op": "sweep", "now": now}:
            store.sweep(now)
        case {"op": "purge", "workspace": workspace}:
            store.purge(workspace)
        case {"op": "begin" | "commit" | "rollback" as op}:
            getattr(store, op)()
        case _:
            return {"result": "failed", "error": "no such operation"}
    return {}


if __name__ == "__main__":
    keys = Store(sys.argv[1])
    for asked in map(json.loads, sys.stdin.buffer):
        try:
            outcome = call(keys, asked)
        except sqlite3.Error as error:
            outcome = {"result": "failed", "error": str(error)}
        print(json.dumps({"id": asked["id"], "result": "ok"} | outcome), flush=True)
