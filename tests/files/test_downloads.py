import hashlib
import resource
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from graphdl.data import availability, download
from graphdl.data.availability import why_unavailable
from graphdl.data.download import fetch
from graphdl.data.sources import SOURCES, RemoteFile
from graphdl.errors import InputError

CONTENT = b"1,2,3\n" * 10_000
STATUS = {"error": 503, "gone": 404, "busy": 429, "banned": 429, "vague": 429}
RETRY_AFTER = {"busy": "7", "banned": "3600", "vague": "soon"}


class Handler(BaseHTTPRequestHandler):
    timeout = 0.5  # a TLS greeting may hold no line end

    def do_GET(self):
        behaviour = self.path.split("/")[1]
        self.server.requests.append(behaviour)
        if behaviour == "silent":
            self.server.released.wait()
            return
        behaviour, _, times = behaviour.partition("*")
        if times and self.server.requests.count(f"{behaviour}*{times}") > int(times):
            behaviour = "good"
        self.send_response(STATUS.get(behaviour, 200))
        if behaviour in RETRY_AFTER:
            self.send_header("Retry-After", RETRY_AFTER[behaviour])
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"short": CONTENT[:99], "wrong": CONTENT[::-1]}.get(behaviour, CONTENT))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that downloads would have slept."""
    pauses = []
    monkeypatch.setattr(download, "time", SimpleNamespace(sleep=pauses.append))
    return pauses


@pytest.fixture
def publish(folder, monkeypatch, pauses):
    """Publish the data set `demo` at loopback addresses that behave as named, or `name*times`."""
    monkeypatch.delenv("GRAPHDL_OFFLINE", raising=False)
    monkeypatch.delenv("GRAPHDL_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.released = [], threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()

    def publish(*behaviours, scheme="http"):
        urls = tuple(f"{scheme}://127.0.0.1:{server.server_port}/{b}/a.csv" for b in behaviours)
        file = RemoteFile("demo/a.csv", hashlib.sha256(CONTENT).hexdigest(), urls)
        monkeypatch.setitem(SOURCES, "demo", (file,))
        return server.requests

    yield publish
    server.released.set()
    server.shutdown()
    server.server_close()


def files_left():
    return [path for path in Path("raw").rglob("*") if path.is_file()]


def test_downloads_once_from_the_first_address_that_works(publish):
    requests = publish("error", "good")
    fetch("demo", "raw")
    fetch("demo", "raw")
    assert [path.read_bytes() for path in files_left()] == [CONTENT]
    assert why_unavailable("demo", "raw") is None
    assert requests == ["error", "good"]


@pytest.mark.parametrize(
    ("behaviour", "message"),
    [("wrong", "wrong checksum"), ("short", "broke off"), ("error", "error 503")],
)
def test_a_failed_download_leaves_nothing(publish, behaviour, message):
    publish(behaviour)
    with pytest.raises(InputError, match=f"cannot download demo/a.csv.*{message}.*Put a.csv"):
        fetch("demo", "raw")
    assert files_left() == []


@pytest.mark.parametrize(
    ("behaviour", "waited"),
    [("busy*3", [7, 7, 20]), ("vague*1", [1]), ("error*2", [1, 5]), ("short*1", [1])],
)
def test_a_passing_failure_is_waited_out(publish, pauses, behaviour, waited):
    requests = publish("gone", behaviour)
    assert [path.read_bytes() for path in fetch("demo", "raw")] == [CONTENT]
    assert pauses == [0, *waited]
    assert requests.count("gone") == 1


@pytest.mark.parametrize(("behaviour", "tries"), [("busy", 4), ("banned", 1), ("wrong", 1)])
def test_retries_are_bounded(publish, behaviour, tries):
    requests = publish(behaviour)
    with pytest.raises(InputError, match="cannot download"):
        fetch("demo", "raw")
    assert len(requests) == tries


def test_a_busy_server_counts_as_available_and_other_errors_are_named(publish):
    publish("busy")
    assert why_unavailable("demo", "raw") is None
    publish("gone")
    assert "error 404" in why_unavailable("demo", "raw")


def test_a_tls_failure_is_named(publish):
    publish("good", scheme="https")
    assert "TLS" in why_unavailable("demo", "raw")
    with pytest.raises(InputError, match=r"TLS.*REQUESTS_CA_BUNDLE"):
        fetch("demo", "raw")


def test_a_disk_that_takes_no_more_leaves_nothing(publish):
    publish("good")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        with pytest.raises(InputError, match=r"cannot write raw/demo/a\.csv: File too large"):
            fetch("demo", "raw")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert files_left() == []


def test_the_local_folder_comes_first_and_is_checked(publish, monkeypatch):
    requests = publish("good")
    monkeypatch.setenv("GRAPHDL_DATA", "mine")
    Path("mine/demo").mkdir(parents=True)
    Path("mine/demo/a.csv").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"mine/demo/a\.csv has the wrong checksum"):
        fetch("demo", "raw")
    Path("mine/demo/a.csv").write_bytes(CONTENT)
    assert why_unavailable("demo", "raw") is None
    assert [path.read_bytes() for path in fetch("demo", "raw")] == [CONTENT]
    assert requests == []


def test_offline_asks_no_server(publish, monkeypatch):
    requests = publish("good")
    monkeypatch.setenv("GRAPHDL_OFFLINE", "1")
    assert "Put a.csv (from http://127.0.0.1" in why_unavailable("demo", "raw")
    with pytest.raises(InputError, match=r"GRAPHDL_OFFLINE.* in raw/demo/"):
        fetch("demo", "raw")
    assert requests == []


@pytest.mark.parametrize(
    ("behaviours", "available"),
    [(["good"], True), (["silent", "good"], True), (["error"], False), (["silent"], False)],
)
def test_the_probe_is_bounded(publish, monkeypatch, behaviours, available):
    publish(*behaviours)
    monkeypatch.setattr(availability, "PROBE_SECONDS", 10 if available else 0.2)
    assert (why_unavailable("demo", "raw") is None) == available


@pytest.mark.parametrize("name", list(SOURCES))
def test_pinned_checksums_match_the_real_files(real_data, name):
    for file in SOURCES[name]:
        assert hashlib.sha256(real_data(file.path).read_bytes()).hexdigest() == file.sha256
