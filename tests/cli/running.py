"""A command that a test reads, and answers, while it runs."""

import os
import pty
import re
import select
import subprocess

from support import IDEMRIG, ProjectTest

PATIENCE_SECONDS = 120  # only so that a broken command fails its test


class Running:
    def __init__(self, test: ProjectTest, *words: str, on_terminal: bool = False) -> None:
        self.output, theirs = pty.openpty() if on_terminal else os.pipe()
        environment = test.environment | {"TERM": "xterm", "NO_COLOR": "1"}
        self.process = subprocess.Popen([IDEMRIG, *words], cwd=test.folder, env=environment,
                                        stdin=subprocess.DEVNULL, stdout=theirs, stderr=theirs)
        os.close(theirs)
        self.unread = b""
        test.addCleanup(self.end)

    def read_more(self) -> bool:
        if not select.select([self.output], [], [], PATIENCE_SECONDS)[0]:
            raise AssertionError(f"it fell silent after:\n{self.unread.decode()}")
        try:
            more = os.read(self.output, 1 << 16)
        except OSError:  # as a terminal ends
            return False
        self.unread += more
        return bool(more)

    def until(self, pattern: str) -> str:
        """What it has printed since the last call, up to the end of the first match."""
        while not (match := re.search(pattern.encode(), self.unread)):
            if not self.read_more():
                raise AssertionError(f"it ended without `{pattern}`:\n{self.unread.decode()}")
        text, self.unread = self.unread[:match.end()], self.unread[match.end():]
        return text.decode()

    def finish(self) -> tuple[int, str]:
        """Its exit status, and the rest of its output."""
        while self.read_more():
            pass
        return self.process.wait(), self.unread.decode()

    def end(self) -> None:
        self.process.terminate()
        self.finish()
        os.close(self.output)


class Gate:
    """A named pipe in the project, at which `read word < gate` waits until the test opens it."""

    def __init__(self, test: ProjectTest) -> None:
        os.mkfifo(test.folder / "gate")
        self.pipe = os.open(test.folder / "gate", os.O_RDWR)
        test.addCleanup(os.close, self.pipe)

    def let_through(self, times: int = 1) -> None:
        os.write(self.pipe, b"go\n" * times)
