"""Downloads, from a stand-in on loopback that answers as the replay site's API is documented to."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

import pytest
from support import vgc_rl

from vgc_rl.errors import RunError
from vgc_rl.replays.human import fetching
from vgc_rl.replays.human.fetching import ReplaySite

# Three are uploaded in each second, so that a page ends within one.
LISTED = [
    {"id": f"gen9x-{n}", "uploadtime": 9000 - n // 3, "rating": 1000 + n if n % 2 else None}
    for n in range(120)
]


class StandIn(BaseHTTPRequestHandler):
    def do_GET(self):
        url, site = urlparse(self.path), self.server
        query = {key: value for key, [value] in parse_qs(url.query).items()}
        site.asked.append(url.path)
        status, body = site.faults.pop(0) if site.faults else 200, {"log": url.path}
        if url.path == "/search.json":
            listed = site.listed if query["format"] == "gen9x" else []
            body = [e for e in listed if e["uploadtime"] < int(query.get("before", 10**9))][:51]
        self.send_response(status)
        self.send_header("Retry-After", "7")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), StandIn) as server:
        server.asked, server.faults, server.waits, server.listed = [], [], [], LISTED
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(fetching.time, "sleep", server.waits.append)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch(site, folder, count=None, min_rating=None):
    return list(itertools.islice(ReplaySite(site.url).fetch("gen9x", folder, min_rating), count))


def test_it_turns_the_pages_waits_before_each_request_and_resumes(site, tmp_path):
    assert fetch(site, tmp_path, 60) == [True] * 60
    assert fetch(site, tmp_path) == [False] * 60 + [True] * 60
    downloads = [path for path in site.asked if path != "/search.json"]
    assert downloads == [f"/{entry['id']}.json" for entry in LISTED]
    assert site.waits == [1.0] * len(site.asked)


def test_only_listed_ratings_and_plain_ids_are_fetched(site, tmp_path):
    site.listed = [{"id": "../up", "uploadtime": 9001, "rating": 2000}, *LISTED]
    fetch(site, tmp_path / "in", min_rating=1115)
    names = sorted(path.name for path in tmp_path.rglob("*.json"))
    assert names == ["gen9x-115.json", "gen9x-117.json", "gen9x-119.json"]


def test_a_busy_site_is_given_time_and_a_deleted_replay_is_passed_over(site, tmp_path):
    site.faults = [200, 429, 503, 200, 404]
    assert fetch(site, tmp_path, 2) == [True, True]
    assert site.waits == [1, 1, 7, 9, 1, 1]
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["gen9x-0", "gen9x-2"]


def test_a_refusal_is_not_tried_again(site, tmp_path):
    site.faults = [403]
    with pytest.raises(RunError, match="403"):
        fetch(site, tmp_path)
    assert len(site.asked) == 1


def test_the_command(site, workspace):
    vgc_rl("replays", "fetch", "[Gen 9] X", "-n", 1, "--site", site.url)
    assert json.loads(Path("downloads/gen9x/gen9x-0.json").read_bytes()) == {"log": "/gen9x-0.json"}
