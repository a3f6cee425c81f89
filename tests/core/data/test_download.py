import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import zoo

NAMES = [
    f"HURSAT_b1_v06_2016235N1134{n}_{name}_c20170721.tar.gz"
    for n, name in enumerate(["GASTON", "IAN"])
]


def archive():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        member = tarfile.TarInfo("frame.nc")
        member.size = 4
        tar.addfile(member, io.BytesIO(b"data"))
    return buffer.getvalue()


@pytest.fixture
def site():
    """Serves `pages` on loopback. Each of `faults` spoils one download."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            body = server.pages.get(self.path)
            fault = server.faults.pop() if server.faults and not self.path.endswith("/") else None
            self.send_response(404 if body is None else 503 if fault == "busy" else 200)
            self.send_header("Content-Length", str(len(body or b"")))
            self.end_headers()
            self.wfile.write((body or b"")[: 9 if fault == "cut" else None])

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        index = "".join(f'<a href="{name}">x</a>' for name in NAMES).encode()
        server.pages = {"/2016/": index} | {f"/2016/{name}": archive() for name in NAMES}
        server.faults, server.requests, server.url = (
            [],
            [],
            f"http://127.0.0.1:{server.server_port}/",
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def files():
    return [str(file) for file in Path("got").rglob("*") if file.is_file()]


def test_one_storm_is_fetched_once_through_faults(site):
    site.faults += ["cut", "busy"]
    for _ in range(2):
        zoo.download("hursat-b1", "got", seasons=[2016], storms=["gaston"], mirror=site.url)
    assert files() == [f"got/{NAMES[0].removesuffix('.tar.gz')}/frame.nc"]
    assert site.requests.count(f"/2016/{NAMES[0]}") == 3


def test_a_download_that_keeps_failing_leaves_nothing(site):
    site.faults += ["cut"] * 4
    with pytest.raises(zoo.ZooError, match="in 4 attempts"):
        zoo.download("hursat-b1", "got", seasons=[2016], mirror=site.url)
    assert files() == []


def test_a_login_page_is_not_kept(site):
    site.pages["/bst_all.zip"] = b"<html>Please log in</html>"
    with pytest.raises(zoo.ZooError, match="may need a login"):
        zoo.download("jma", "got", mirror=site.url)
    assert files() == []


def test_the_newest_hurdat2_editions_are_chosen(site):
    names = [
        "hurdat2-1851-2023-051124.txt",
        "hurdat2-1851-2024-040425.txt",
        "hurdat2-nepac-1949-2024-031725.txt",
    ]
    site.pages = {"/": " ".join(f'href="/data/{n}"' for n in names).encode()} | {
        f"/{n}": b"x" for n in names
    }
    zoo.download("hurdat2", "got", mirror=site.url)
    assert sorted(files()) == [f"got/{name}" for name in names[1:]]


def test_data_behind_a_login_gets_its_steps():
    assert "1. Register for NASA Earthdata" in zoo.download("mergir")
