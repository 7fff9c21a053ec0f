"""Headless Chromium with no network, driven over its DevTools pipe."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

KEY_CODES = {"Tab": 9, "Enter": 13}

# Resolves to the elements that match, shadow trees included, as soon as there are any.
AWAIT_DEEP = """(selector => new Promise((resolve, reject) => {
    const all = root => [...root.querySelectorAll("*")].flatMap(
        each => [each, ...(each.shadowRoot ? all(each.shadowRoot) : [])]);
    const look = () => {
        const found = all(document).filter(each => each.matches(selector));
        return found.length ? resolve(found) : requestAnimationFrame(look);
    };
    setTimeout(() => reject(new Error(`nothing ever matched ${selector}`)), 120000);
    look();
}))"""


class Browser:
    def __init__(self, profile: Path) -> None:
        # Chromium reads commands from descriptor 3 and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "chromium",
             "--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage",
             "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
             "--allow-pre-commit-input",
             "--remote-debugging-pipe", "--window-size=1200,900", f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.events: list[Any] = []
        self.last_id = 0
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        self.call("Network.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    @classmethod
    @contextmanager
    def launched(cls) -> Iterator["Browser"]:
        # Chromium's helpers may still be writing to the profile when it ends.
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
            with closing(cls(Path(profile))) as browser:
                yield browser

    def close(self) -> None:
        self.process.communicate()  # it ends with its pipe

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = os.read(self.process.stdout.fileno(), 1 << 16)
            if not more:
                raise EOFError("Chromium ended")
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: object) -> Any:
        assert self.process.stdin
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(command).encode() + b"\0")
        while (message := self.receive()).get("id") != self.last_id:
            pass
        return message["result"]

    def open(self, page: Path) -> list[str]:
        """Loads a page, and returns every address that it asked for."""
        self.events.clear()
        loader = self.call("Page.navigate", url=page.as_uri())["loaderId"]
        while not any(event["params"].get("name") == "load"
                      and event["params"].get("loaderId") == loader for event in self.events):
            self.receive()
        return [event["params"]["request"]["url"] for event in self.events
                if event["method"] == "Network.requestWillBeSent"]

    def evaluate(self, expression: str) -> Any:
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(answer["result"]["description"])
        return answer["result"].get("value")

    def texts(self, selector: str) -> Any:
        return self.evaluate(
            f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def map_deep(self, selector: str, function: str) -> Any:
        """For pages that draw themselves: waits for matches, and applies JavaScript to each."""
        return self.evaluate(
            f"{AWAIT_DEEP}({json.dumps(selector)}).then(found => found.map({function}))")

    def press(self, key: str) -> None:
        for kind in ["keyDown", "keyUp"]:
            self.call("Input.dispatchKeyEvent", type=kind, key=key,
                      text="\r" if key == "Enter" else "", windowsVirtualKeyCode=KEY_CODES[key])

    def prefer(self, scheme: str) -> None:
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
