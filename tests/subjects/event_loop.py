"""
A server with one thread and an event loop. It claims keys in Redis, with a lease that a task
renews, and its write is a call to the provider at $PROVIDER_URL and then a note.
"""

import asyncio
import json
import os
from typing import Any
from urllib.parse import urlsplit

from compose import launch
from resp import encode

LEASE = 60

RENEW = "if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('EXPIRE', KEYS[1], ARGV[2]) end"

COMPLETE = """
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
redis.call('APPEND', 'notes', ARGV[2])
redis.call('SET', KEYS[1], ARGV[2], 'EX', 86400)
return 1"""


async def redis(*words: Any) -> str | None:
    """Sends a command that gets one value back, over a connection of its own."""
    reader, writer = await asyncio.open_connection("127.0.0.1", os.environ["REDIS_PORT"])
    try:
        writer.write(encode(words))
        line = (await reader.readuntil(b"\r\n")).decode().rstrip()
        if line.startswith("-"):
            raise OSError(line)
        if line.startswith("$"):
            return None if line == "$-1" else (await reader.readuntil(b"\r\n")).decode().rstrip()
        return line[1:]
    finally:
        writer.close()


class EventLoop:
    def run(self) -> None:
        asyncio.run(self.listen())

    async def listen(self) -> None:
        server = await asyncio.start_server(self.serve, "127.0.0.1", os.environ["PORT"])
        await server.serve_forever()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            start, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {name.lower(): value for name, value in (x.split(": ", 1) for x in lines)}
            body = await reader.readexactly(int(headers.get("content-length", 0)))
            if start.startswith("GET"):
                status, text = 200, await redis("GET", "notes") or "{}"
            else:
                status, text = await self.write(headers["idempotency-key"], json.loads(body))
        except (OSError, EOFError) as error:
            status, text = 500, json.dumps({"error": str(error)})
        writer.write(f"HTTP/1.0 {status} -\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode())
        writer.close()

    async def write(self, key: str, body: Any) -> tuple[int, str]:
        claim = json.dumps({"text": body["text"], "token": os.urandom(8).hex()})
        if known := await redis("SET", key, claim, "NX", "GET", "EX", LEASE):
            if json.loads(known)["text"] != body["text"]:
                return 422, "{}"
            return (409, "{}") if "token" in json.loads(known) else (201, known)
        heartbeat = asyncio.create_task(self.beat(key, claim))
        try:
            await self.charge(key, body["text"])
            note = json.dumps({"text": body["text"], "id": os.urandom(8).hex()})
            is_stored = await redis("EVAL", COMPLETE, 1, key, claim, note) == "1"
            return (201, note) if is_stored else (409, "{}")
        finally:
            heartbeat.cancel()

    async def beat(self, key: str, claim: str) -> None:
        while True:
            await asyncio.sleep(LEASE / 3)
            await redis("EVAL", RENEW, 1, key, claim, LEASE)

    async def charge(self, key: str, text: str) -> None:
        provider = urlsplit(os.environ["PROVIDER_URL"])
        reader, writer = await asyncio.open_connection(provider.hostname, provider.port)
        body = json.dumps({"description": text})
        head = f"Host: {provider.netloc}\r\nIdempotency-Key: {key}\r\nContent-Length: {len(body)}"
        try:
            writer.write(f"POST /charges HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
            if b" 2" not in await reader.readuntil(b"\r\n"):
                raise OSError("the charge failed")
        finally:
            writer.close()


class NoHeartbeat(EventLoop):
    async def beat(self, key: str, claim: str) -> None:
        pass


if __name__ == "__main__":
    launch(EventLoop, globals())
