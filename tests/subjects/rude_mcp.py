"""An MCP server on stdio that breaks the protocol, or speaks another, as its argument says."""

import json
import sys
from typing import Any


def say(message: dict[str, Any]) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def main(rudeness: str, notes: str) -> None:
    if rudeness == "banner":
        print("Listening on stdio", flush=True)
    calls = 0
    for line in sys.stdin:
        request = json.loads(line)
        if rudeness == "future":
            refusal = {"code": -32022, "message": "too old", "data": {"supported": ["2099-01-01"]}}
            say({"id": request["id"], "error": refusal})
        elif request["method"] == "initialize":
            say({"id": request["id"], "result": {"protocolVersion": "2025-06-18"}})
        if request["method"] != "tools/call":
            continue
        calls += 1
        with open(notes, "a", encoding="utf-8") as file:
            print(request["params"]["arguments"]["text"], file=file)
        if calls == 3 and rudeness == "exit":
            sys.exit("out of cheese")
        if calls == 3 and rudeness == "chatter":
            print("saved a note", flush=True)
        is_muddled = calls == 3 and rudeness == "wrong-id"
        say({"id": "elsewhere" if is_muddled else request["id"], "result": {"calls": calls}})


if __name__ == "__main__":
    main(*sys.argv[1:])
