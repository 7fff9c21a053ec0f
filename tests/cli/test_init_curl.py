#!/usr/bin/python3
"""Each command is sent once by curl and once by its drafted target, to one recording server."""

import email
import json
import re
import shlex
import threading
import unittest
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import yaml
from support import ProjectTest

# MARK and KEY stand where the target is to put its own marker and key.
KEYED = "URL/n -H 'Idempotency-Key: KEY' "
NOTE = KEYED + "-d text=MARK "
COMMANDS = [
    NOTE + "-H 'Origin: URL' -e URL/page",
    NOTE + "-H 'Host: shop.test' -A 'Shop/1.0 (test)' -e 'http://other.test/;auto'",
    NOTE + "-H 'User-Agent: Mozilla/5.0' -A loses -H 'Sec-Fetch-Site: same-origin' "
           "-H 'Accept-Language: de' --compressed",
    NOTE + "-H 'X-Tag: a' -H 'x-tag: b' -H 'X-Tag: c' -H 'X-Empty;' -H 'Accept:' -A '' -H @lines",
    NOTE + "-b a=1 -b 'b=2; c=3'",
    NOTE + "-b jar -b set-cookies -b z=9",
    NOTE + "-b a=1 -H 'Cookie: b=2' -b jar",
    NOTE.replace("URL", "http://ann:opensesame@HOST"),
    NOTE + "-H 'Authorization: Token one' -u ann:opensesame",
    NOTE + "--oauth2-bearer one -X PUT --url-query 'q=a b'",
    NOTE + "-d tag=a -d tag=b -d 'sum=1%2B2+3' -d empty=",
    KEYED + "-d 'tag=a&text=MARK&tag=b'",
    NOTE + "--data-urlencode more@words --data-urlencode 'to=a@b & c' -d @fields",
    KEYED + "--json '{\"text\": \"MARK\", \"rate\": 0.123456789012345678901, \"n\": [19.9, 1e3]}'",
    KEYED + "--json '{\"text\": \"MARK\", \"id\": 18446744073709551615}' -H 'Accept: text/csv'",
    KEYED + "-X PATCH -H 'Content-Type: application/json-patch+json' -d '[{\"name\": \"MARK\"}]'",
    KEYED + "-H 'content-type: application/json; charset=utf-8' --json '{\"text\": \"MARK\"}'",
    KEYED + "-d '{\"text\": \"MARK\"}'",
    KEYED + "-H 'Content-Type:' -d MARK",
    KEYED + "--data-binary MARK",
    "URL/n -H 'Content-Type: text/xml' "
    "-d '<n a=\"1\"><IdempotencyKey>KEY</IdempotencyKey><text>MARK</text></n>'",
    "URL/n --json '{\"request_id\": \"r\", \"meta\": {\"idempotencyKey\": \"KEY\"}, "
    "\"text\": \"MARK\"}'",
    "URL/n --json '{\"ops\": [{\"idempotency_key\": \"KEY\", \"text\": \"MARK\"}]}'",
    "'URL/n?v=2' -G -d idempotency_key=KEY --data-urlencode 'to=a b/c' -d text=MARK",
    KEYED + "-G -X POST -d text=MARK",
    "URL/n -F idempotency_key=KEY -F text=MARK -F scan=@a.png -F 'tag=a' -F 'tag=b'",
    KEYED + "-F text=MARK -F 'doc=@words;type=text/csv; charset=utf-8;filename=\"a;\\\"b.csv\"' "
            "-F doc=@words -F 'more=<words' -F 'meta={\"a\": 1};type=application/json' "
            "--form-string 'raw=@a;b'",
]
JAR = """\
# Netscape HTTP Cookie File
localhost\tFALSE\t/\tFALSE\t0\tplain\t1
#HttpOnly_localhost\tFALSE\t/n\tFALSE\t4102444800\tdeep\t2
localhost\tFALSE\t/notes\tFALSE\t0\telsewhere\t3
localhost\tFALSE\t/\tFALSE\t1000\tstale\t4
other.test\tFALSE\t/\tFALSE\t0\tforeign\t5
"""


def read_body(media_type: str, body: bytes) -> Any:
    """The body less what carries no meaning: blanks in JSON, a boundary, the choice of escapes."""
    if media_type.startswith("multipart/"):
        whole = email.message_from_bytes(f"Content-Type: {media_type}\n\n".encode() + body)
        return [(part.items(), part.get_payload(decode=True)) for part in list(whole.walk())[1:]]
    try:
        return json.loads(body, parse_float=lambda text: Decimal(text).as_integer_ratio())
    except ValueError:
        is_form = "urlencoded" in media_type and b"=" in body
        return parse_qsl(body.decode(), keep_blank_values=True) if is_form else body


class Recorder(BaseHTTPRequestHandler):
    log: Path

    def record(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers: dict[str, list[Any]] = {}
        for name, value in self.headers.items():
            name = name.lower()
            is_own = name == "user-agent" and re.fullmatch(r"idemrig|curl/.*", value)
            if not is_own and name not in ("connection", "content-length"):
                headers.setdefault(name, []).append(
                    sorted(re.split("; ?", value)) if name == "cookie"
                    else re.sub("boundary=.*", "boundary=", value))
        path = re.sub("%..", lambda escape: escape[0].upper(), self.path)
        seen = (self.command, path, sorted(headers.items()),
                read_body(self.headers.get("Content-Type", ""), body))
        with self.log.open("a") as log:
            print(repr(seen), file=log)
        self.send_response_only(201)
        self.send_header("Content-Length", "0")
        self.end_headers()

    do_GET = do_POST = do_PUT = do_PATCH = record


class SendsWhatCurlSends(ProjectTest):
    def setUp(self) -> None:
        super().setUp()
        Recorder.log = self.folder / "requests"
        server = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), Recorder))
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        self.addCleanup(server.shutdown)
        self.host = f"localhost:{server.server_port}"
        self.environment["SHOP_PASSWORD"] = "opensesame"
        self.write("jar", JAR)
        self.write("set-cookies", "HTTP/1.1 200 OK\r\nSet-Cookie: got=6; Path=/; HttpOnly\r\n")
        self.write("lines", "X-One: 1\n\nX-Two: 2\n")
        self.write("words", "é & two\nlines\n")
        self.write("fields", "a=1\n&b=2\n")
        (self.folder / "a.png").write_bytes(bytes(range(256)))

    def first_request(self) -> str:
        first = self.read("requests").splitlines()[0]
        self.write("requests", "")
        return first

    def draft(self, *words: str) -> Any:
        """The server never starts, so the first draft is what is written."""
        (self.folder / "idemrig.yaml").unlink(missing_ok=True)
        self.idemrig("init", "--run", "false", "--", "curl", *words, status=3)
        return yaml.safe_load(self.read("idemrig.yaml"))

    def test_each_command(self) -> None:
        for command in COMMANDS:
            with self.subTest(command):
                self.write("requests", "")
                filled = command.replace("URL", "http://HOST").replace("HOST", self.host)
                words = shlex.split(filled)
                self.run_program("curl", "-q", "-sS", "--noproxy", "*", *words)
                by_curl = self.first_request()
                self.draft(*words)
                # As text, since Python's YAML would round a long decimal.
                kept = re.sub(r"(?m)^(server|effects):\n(  .*\n)+", "", self.read("idemrig.yaml"))
                self.write("idemrig.yaml", f"{kept}server: {{url: 'http://{self.host}'}}\n"
                                           "effects: {file: requests}\n")
                self.idemrig("check", "--only", "control")
                by_target = self.first_request()
                self.assertRegex(by_target, re.sub("MARK|KEY", r"[\\w-]{8,}", re.escape(by_curl)))

    def test_a_file_of_headers_may_have_carriage_returns(self) -> None:
        """Not among the commands, since curl 8.14 sends them on and so breaks its own request."""
        self.write("lines", "X-One: 1\r\n\r\nX-Two: 2\n")
        target = self.draft("localhost/n", "-d", "text=a", "-H", "@lines")
        self.assertEqual(target["write"]["headers"], {"X-One": "1", "X-Two": "2"})

    def test_the_url_gives_the_scheme_and_a_host_that_matters(self) -> None:
        target = self.draft("https://shop.test/n", "-d", "text=a")
        self.assertEqual(target["server"]["scheme"], "https")
        self.assertEqual(target["write"]["headers"], {"Host": "shop.test"})
        target = self.draft("localhost:8000/n", "-d", "text=a", "--http2-prior-knowledge")
        self.assertEqual(target["server"]["scheme"], "h2c")
        self.assertNotIn("headers", target["write"])

    def test_a_credential_in_a_jar_a_list_or_a_part_stays_out_of_the_file(self) -> None:
        self.write("jar", "localhost\tFALSE\t/\tFALSE\t0\tsid\tplanted-1\n")
        self.draft("localhost/n", "-b", "jar", "-H", "X-Api-Key: planted-2", "-H",
                   "X-Api-Key: planted-3", "-F", "text=a", "-F", "secret=planted-4;type=text/x")
        self.assertNotIn("planted", self.read("idemrig.yaml"))


if __name__ == "__main__":
    unittest.main()
