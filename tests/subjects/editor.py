"""An editor whose wire format is not the reference's: lines, numbered patches and acks in the path.

usage: editor.py URL DOCUMENT. It saves a moment after it acknowledges. TRAITS names its faults.
"""
import json
import os
import sys
import threading
import urllib.request

URL, DOCUMENT = sys.argv[1:]
TRAITS = os.environ.get("TRAITS", "").split(",")


def save(text: str) -> None:
    with open(DOCUMENT, "a", encoding="utf-8") as document:
        document.write(f"<p title={text}>{text}</p>\n")


def acknowledge(number: int) -> bool:
    request = urllib.request.Request(f"{URL}/edits/{number}", b"done", method="PUT")
    try:
        urllib.request.urlopen(request, timeout=30).close()
    except OSError:
        return False
    return True


def main() -> None:
    applied: list[int] = []
    for line in urllib.request.urlopen(f"{URL}/edits?since=0"):
        number, text = json.loads(line)
        if number not in applied:
            threading.Timer(1, save, [text]).start()
            applied = [*applied, number][-3:]
        if not acknowledge(number) and "ForgetsUnacknowledged" in TRAITS:
            applied.remove(number)


main()
