"""Load the server and kill it, and time its proxy.

python benchmarks/serving.py [SECONDS] [MESSAGES]
"""

import http.client
import itertools
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import sallyanne

CLIENTS, TIMED = 16, 15
PEOPLE = ("Sefa", "Bram", "Lio")


@contextmanager
def serving(*options: str) -> Iterator[tuple[subprocess.Popen[str], int]]:
    command = [sys.executable, "-m", "sallyanne", "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            port = int(server.stdout.readline().split()[1].rpartition(":")[2])
            with connected(port) as connection:
                post(connection, "/v1/ask", {"story": "Ann left.", "question": "Where is Ann?"})
            yield server, port
        finally:
            server.kill()


def connected(port: int) -> closing[http.client.HTTPConnection]:
    return closing(http.client.HTTPConnection("127.0.0.1", port))


def post(connection: http.client.HTTPConnection, path: str, body: object) -> None:
    connection.request(
        "POST", path, json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    reply = connection.getresponse()
    text = reply.read()
    assert reply.status == 200, text


def acknowledged(port: int, client: int) -> int:
    """Add lines to the one story until the server dies."""
    count = 0
    with connected(port) as connection, suppress(OSError, http.client.HTTPException):
        for number in itertools.count():
            line = {"speaker": f"P{client}", "text": str(number), "witnesses": ["Ann"]}
            post(connection, "/v1/stories/inn/lines", line | {"read": False})
            count += 1
    return count


def load(path: Path, seconds: float) -> bool:
    with ThreadPoolExecutor(CLIENTS) as pool, serving("--store", str(path)) as (server, port):
        start = time.perf_counter()
        counts = pool.map(acknowledged, [port] * CLIENTS, range(CLIENTS))
        time.sleep(seconds)
        server.kill()
        took = time.perf_counter() - start
    with sallyanne.Store(path) as store:
        lines = [line.split(": ") for line in store.story("inn").sentences]
    total = lost = disordered = 0
    for client, count in enumerate(counts):
        kept = [int(text) for speaker, text in lines if speaker == f"P{client}"]
        total, lost = total + count, lost + len(set(range(count)) - set(kept))
        disordered += kept != list(range(len(kept)))
    print(f"{CLIENTS} clients, one story on disk: {total / took:,.0f} lines a second")
    print(f"Killed under load: {lost} of {total:,} lost, {disordered} clients out of order")
    return not (lost or disordered)


class Upstream(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\n{}")


def proxy(length: int) -> None:
    """Each new message goes to the library, and then with all before it through the proxy."""
    texts = (f"Crate {n} of the cargo has come, and it looks sound." for n in itertools.count())
    turns = zip(itertools.cycle(PEOPLE), itertools.islice(texts, length + TIMED - 1))
    log = [{"role": "user", "name": name, "content": text} for name, text in turns]
    story, reading, through = sallyanne.Story(log[: length - 2]), [], []
    with HTTPServer(("127.0.0.1", 0), Upstream) as upstream:
        threading.Thread(target=upstream.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{upstream.server_port}/v1"
        with serving("--upstream", url) as (_, port):
            for count in range(length - 1, len(log) + 1):
                start = time.perf_counter()
                story.add(log[count - 1])
                _ = story.unread  # This has it read.
                reading.append(time.perf_counter() - start)
                with connected(port) as connection:
                    start = time.perf_counter()
                    post(connection, "/as/Bram/v1/chat/completions", {"messages": log[:count]})
                    through.append(time.perf_counter() - start)
        upstream.shutdown()
    more = [slow - quick for slow, quick in zip(through, reading, strict=True)]
    alone, whole, extra = (1000 * statistics.median(each[1:]) for each in (reading, through, more))
    print(f"Message {length}: {alone:.0f} ms to read, {whole:.0f} ms by proxy, {extra:.0f} ms more")
    print(*story.warnings[:1])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        is_whole = load(Path(folder) / "store.db", float(sys.argv[1]) if sys.argv[1:] else 10)
    proxy(int(sys.argv[2]) if sys.argv[2:] else 200)
    sys.exit(not is_whole)
