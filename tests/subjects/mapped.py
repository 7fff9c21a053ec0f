"""
Ways to use shared memory, for tests/unit/mappings.c. Each makes a function that does one write.
The program stops at a write to the file "turn" before the first write and after each.
"""

import hashlib
import itertools
import mmap
import os
import sqlite3
import struct
import sys
import time
from typing import Callable

Write = Callable[[int, bytes, bytes], None]
MEGABYTE = 1 << 20


def map_file(path: str, size: int = MEGABYTE) -> mmap.mmap:
    file = os.open(path, os.O_RDWR | os.O_CREAT)
    os.ftruncate(file, size)
    return mmap.mmap(file, size)


def put(memory: mmap.mmap, place: int, data: bytes) -> None:
    memory[place:place + len(data)] = data


def hash_table(memory: mmap.mmap) -> Write:
    """Keeps eight bytes of each key's hash, while the notes go to an ordinary file."""
    def write(turn: int, key: bytes, marker: bytes) -> None:
        digest = hashlib.blake2s(b"tenant:" + key).digest()
        put(memory, int.from_bytes(digest[8:16], "big") % (len(memory) // 8) * 8, digest[:8])
        with open("notes", "ab") as notes:
            notes.write(marker)
    return write


def markers_over_old_data() -> Write:
    """Each marker runs from one page into the next."""
    memory = map_file("store")
    put(memory, 0, b"old data" * (MEGABYTE // 8))
    return lambda turn, key, marker: put(memory, 8192 * turn + 4090, marker)


def file_for_each_key() -> Write:
    kept = []

    def write(turn: int, key: bytes, marker: bytes) -> None:
        kept.append(map_file(f"store{turn}"))
        put(kept[-1], 0, key)
    return write


def hashes_in_sparse_file() -> Write:
    return hash_table(map_file("store", 1 << 40))


def hashes_in_removed_file() -> Write:
    memory = map_file("store", 1 << 30)
    os.unlink("store")
    return hash_table(memory)


def hashes_in_copied_pages() -> Write:
    memory = map_file("store")

    def write(turn: int, key: bytes, marker: bytes) -> None:
        put(memory, 4096 * (turn + 1), memory[4096 * turn:][:16 * turn] + hashlib.md5(key).digest())
    return write


def hashes_in_passing_mappings() -> Write:
    return lambda turn, key, marker: hash_table(map_file("store"))(turn, key, marker)


def hashes_in_worker() -> Write:
    if os.fork():
        os.wait()
        sys.exit()
    return hash_table(map_file("store"))


def hashes_from_passing_children() -> Write:
    write_here = hash_table(mmap.mmap(-1, MEGABYTE))

    def write(turn: int, key: bytes, marker: bytes) -> None:
        if not os.fork():
            write_here(turn, key, marker)
            os._exit(0)
        os.wait()
    return write


def metrics() -> Write:
    """A count, a sum, and histograms in which each write happens to fall in another bucket."""
    memory = map_file("metrics")

    def write(turn: int, key: bytes, marker: bytes) -> None:
        put(memory, 0, struct.pack("qd", turn + 1, 0.0137 * (turn + 1)))
        put(memory, 64 + 16 * turn, struct.pack("qd", 1, 1))
    return write


def scoreboard() -> Write:
    """The last request, and a slot for each thread with its id, address and time."""
    memory = mmap.mmap(-1, MEGABYTE)

    def write(turn: int, key: bytes, marker: bytes) -> None:
        put(memory, 0, key + marker)
        put(memory, 512 + 64 * turn, struct.pack(
            "qqqd", 3456789 + turn, 0x7F3A5C1FF6C0 + turn * 0x801000, time.time_ns(), time.time()))
    return write


def sqlite_index() -> Write:
    """The log is long enough for positions in it to need both of their bytes."""
    database = sqlite3.connect("db", isolation_level=None)
    database.executescript("""pragma journal_mode = wal; pragma synchronous = off;
        create table padding as select zeroblob(1500000); create table notes(key, text)""")

    def write(turn: int, key: bytes, marker: bytes) -> None:
        for _ in range(5):
            database.execute("insert into notes values (?, ?)", (key, marker))
    return write


def mirror() -> Write:
    memory = map_file("notes")
    file = os.open("notes", os.O_WRONLY)

    def write(turn: int, key: bytes, marker: bytes) -> None:
        os.pwrite(file, key + marker, 128 * turn)
        assert memory.find(marker) > 0
    return write


def main() -> None:
    write = globals()[sys.argv[1]]()
    turns = os.open("turn", os.O_WRONLY | os.O_CREAT)
    for turn in itertools.count():
        os.write(turns, b".")
        write(turn, b"key-%d-of-the-test" % turn, b"marker-%d-of-the-test" % turn)


main()
