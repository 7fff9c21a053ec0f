"""
A server on a real store, through that store's own client library. $STORE_URL chooses it. Leases and
the retention run on the store's clock. It is correct but for its traits.
"""

import hashlib
import json
import os
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from compose import launch
from notes import LEASE, RETENTION, Notes, Record, fresh_id
from web import Answer, Request

URL = os.environ["STORE_URL"]


class Redis:
    FINISH = """
        if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
        redis.call('SET', KEYS[1], ARGV[2], 'EX', ARGV[3])
        if ARGV[4] ~= '' then redis.call('RPUSH', 'notes', ARGV[4]) end
        return 1"""

    def __init__(self) -> None:
        library = import_module("redis")
        self.error, self.client = library.RedisError, library.from_url(URL, decode_responses=True)

    def migrate(self) -> None:
        pass

    def stake(self, key: str, claim: Record) -> Any:
        known = self.client.set(key, json.dumps(claim), nx=True, get=True, ex=int(LEASE))
        return json.loads(known) if known else claim

    def finish(self, key: str, claim: Record, answer: str, note: str) -> bool:
        done = json.dumps({**claim, "answer": answer})
        return bool(self.client.eval(self.FINISH, 1, key, json.dumps(claim), done, RETENTION, note))

    def add(self, note: str) -> None:
        self.client.rpush("notes", note)

    def notes(self) -> Any:
        return self.client.lrange("notes", 0, -1)


class Postgres:
    NOW = "extract(epoch FROM clock_timestamp())"
    UNLESS_TAKEN = "ON CONFLICT DO NOTHING"

    def __init__(self) -> None:
        self.library = import_module("psycopg2")
        self.error = self.library.Error

    def connect(self) -> Any:
        connection = self.library.connect(URL)
        connection.autocommit = True
        return connection.cursor()

    def migrate(self) -> None:
        sql = self.connect()
        sql.execute("CREATE TABLE notes (note TEXT)")
        sql.execute(
            "CREATE TABLE claims (id CHAR(64) PRIMARY KEY, note TEXT, token TEXT,"
            " since DOUBLE PRECISION, answer TEXT)"
        )

    def stake(self, key: str, claim: Record) -> Any:
        sql = self.connect()
        sql.execute(
            f"DELETE FROM claims WHERE id = %s AND {self.NOW} - since >="
            f" CASE WHEN answer IS NULL THEN {LEASE} ELSE {RETENTION} END",
            [key],
        )
        sql.execute(
            f"INSERT INTO claims VALUES (%s, %s, %s, {self.NOW}, NULL) {self.UNLESS_TAKEN}",
            [key, claim["note"], claim["token"]],
        )
        sql.execute("SELECT note, token, answer FROM claims WHERE id = %s", [key])
        return dict(zip(("note", "token", "answer"), sql.fetchone() or ()))

    def finish(self, key: str, claim: Record, answer: str, note: str) -> bool:
        sql = self.connect()
        sql.execute("BEGIN")
        sql.execute(
            "UPDATE claims SET answer = %s WHERE id = %s AND token = %s",
            [answer, key, claim["token"]],
        )
        is_held = bool(sql.rowcount)
        if is_held and note:
            sql.execute("INSERT INTO notes VALUES (%s)", [note])
        sql.execute("COMMIT")
        return is_held

    def add(self, note: str) -> None:
        self.connect().execute("INSERT INTO notes VALUES (%s)", [note])

    def notes(self) -> Any:
        sql = self.connect()
        sql.execute("SELECT note FROM notes")
        return sql.fetchall()


class MySql(Postgres):
    NOW = "unix_timestamp(now(3))"
    UNLESS_TAKEN = "ON DUPLICATE KEY UPDATE id = id"

    def __init__(self) -> None:
        self.library = import_module("pymysql")
        self.error = self.library.Error

    def connect(self) -> Any:
        url = urlsplit(URL)
        address = {"host": url.hostname, "port": url.port, "database": url.path[1:]}
        return self.library.connect(**address, user=url.username, autocommit=True).cursor()


class MongoDb:
    def __init__(self) -> None:
        library = import_module("pymongo")
        self.error, self.taken = library.errors.PyMongoError, library.errors.DuplicateKeyError
        self.client = library.MongoClient(URL)
        self.data = self.client.get_default_database()

    def migrate(self) -> None:
        self.data.create_collection("notes")
        self.data.create_collection("claims")

    def stake(self, key: str, claim: Record) -> Any:
        span = {"$cond": [{"$ifNull": ["$answer", False]}, RETENTION * 1000, LEASE * 1000]}
        is_over = {"$gte": [{"$subtract": ["$$NOW", "$since"]}, span]}
        self.data.claims.delete_one({"_id": key, "$expr": is_over})
        try:
            self.data.claims.update_one(
                {"_id": key, "token": claim["token"]},
                {"$set": {"note": claim["note"]}, "$currentDate": {"since": True}},
                upsert=True,
            )
            return claim
        except self.taken:
            return self.data.claims.find_one({"_id": key}) or {}

    def finish(self, key: str, claim: Record, answer: str, note: str) -> bool:
        with self.client.start_session() as session, session.start_transaction():
            is_held = self.data.claims.update_one(
                {"_id": key, "token": claim["token"]}, {"$set": {"answer": answer}}, session=session
            ).matched_count
            if is_held and note:
                self.data.notes.insert_one({"note": note}, session=session)
        return bool(is_held)

    def add(self, note: str) -> None:
        self.data.notes.insert_one({"note": note})

    def notes(self) -> Any:
        return [row["note"] for row in self.data.notes.find()]


class OnDatabase(Notes):
    def __init__(self) -> None:
        stores = {"redis": Redis, "postgresql": Postgres, "mysql": MySql, "mongodb": MongoDb}
        self.store: Any = stores[urlsplit(URL).scheme]()

    def migrate(self) -> None:
        self.store.migrate()

    def handle(self, request: Request) -> Answer:
        try:
            return super().handle(request)
        except self.store.error as error:
            return Answer(503, {"error": str(error)})

    def show(self, request: Request) -> Answer:
        return Answer(200, self.store.notes())

    def write(self, request: Request) -> Answer:
        if not self.key_of(request):
            return Answer(400, {"error": "a key is required"})
        key = hashlib.sha256(ascii(self.key_of(request)).encode()).hexdigest()
        claim = {"note": json.dumps(self.text_of(request)), "token": fresh_id()}
        known = self.store.stake(key, claim)
        if known and known["note"] != claim["note"]:
            return self.reused()
        if known.get("answer"):
            return Answer(201, {"id": known["answer"]})
        if known.get("token") == claim["token"] and self.commit(key, claim):
            return Answer(201, {"id": claim["token"]})
        return self.in_flight()

    def commit(self, key: str, claim: Record) -> Any:
        return self.store.finish(key, claim, claim["token"], claim["note"])


class WritesApart(OnDatabase):
    """Adds the note first, and records the answer by a call of its own."""

    def commit(self, key: str, claim: Record) -> Any:
        self.store.add(claim["note"])
        return self.store.finish(key, claim, claim["token"], "")


if __name__ == "__main__":
    launch(OnDatabase, globals())
