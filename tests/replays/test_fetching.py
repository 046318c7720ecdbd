"""Downloads, from a stand-in on loopback that answers as the replay site's API is documented to."""

import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlparse

import pytest
from support import DATA, vgc_rl

from vgc_rl.errors import RunError
from vgc_rl.replays.human import fetching
from vgc_rl.replays.human.site import ReplaySite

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
        body = site.replays.get(url.path[1:-5], body)
        if url.path == "/search.json":
            listed = site.listed if query["format"].startswith("gen9x") else []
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
        server.replays = {}
        server.url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(time, "sleep", server.waits.append)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def fetch(site, folder, count=None, min_rating=0, format_id="gen9x"):
    fetched = fetching.fetch(ReplaySite(site.url), format_id, folder, min_rating)
    return list(itertools.islice(fetched, count))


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
    assert site.waits == [1, 1, 7, 7, 1, 1]
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["gen9x-0", "gen9x-2"]


def test_a_refusal_is_not_tried_again(site, tmp_path):
    site.faults = [403]
    with pytest.raises(RunError, match="403"):
        fetch(site, tmp_path)
    assert len(site.asked) == 1


def test_a_replay_that_is_refused_or_is_an_error_is_passed_over(site, tmp_path, caplog):
    site.faults, site.replays = [200, 403], {"gen9x-1": {"actionerror": "Not found"}}
    assert fetch(site, tmp_path, 1) == [True]
    assert [path.stem for path in tmp_path.iterdir()] == ["gen9x-2"]
    assert "403" in caplog.text and "Not found" in caplog.text
    site.faults = [200] + [403] * 100
    with pytest.raises(RunError, match="refused 20 replays in a row"):
        fetch(site, tmp_path / "blocked")


def test_an_unfinished_copy_or_a_saved_error_gives_way_to_the_whole_game(site, tmp_path):
    cut, whole = (DATA / "replays" / name for name in ("unfinished.json", "rating-site.json"))
    site.replays = dict.fromkeys(["gen9x-0", "gen9x-1"], json.loads(whole.read_bytes()))
    (tmp_path / "gen9x-0.json").write_bytes(cut.read_bytes())
    (tmp_path / "gen9x-1.json").write_bytes(b'{"actionerror": "Busy"}')
    assert fetch(site, tmp_path, 2) == [True, True]
    assert {path.stem: json.loads(path.read_bytes()) for path in tmp_path.iterdir()} == site.replays
    site.asked.clear()
    assert fetch(site, tmp_path, 2) == [False, False] and site.asked == ["/search.json"]


def test_every_game_of_a_series_has_its_rating(site, tmp_path):
    games = [("AB", 1400), ("CD", 1100), ("BA", None), ("CD", None), ("EF", None), ("GH", None)]
    site.listed = [
        {"id": f"g{n}", "uploadtime": 9000 - n, "players": list(players), "rating": rating}
        for n, (players, rating) in enumerate(games)
    ]
    # The last games of these two series were never uploaded.
    site.replays = {
        "g4": {"log": "|player|p1|E|1|1350\n|player|p2|F|1|1500\n|win|E"},
        "g5": {"log": "|player|p1|G|1|1350\n|player|p2|H|1|1200\n|win|G"},
    }
    fetch(site, tmp_path, min_rating=1300, format_id="gen9xbo3")
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["g0", "g2", "g4"]
    assert "/g3.json" not in site.asked


def test_the_command(site, workspace):
    vgc_rl("replays", "fetch", "[Gen 9] X", "-n", 1, "--site", site.url)
    assert json.loads(Path("downloads/gen9x/gen9x-0.json").read_bytes()) == {"log": "/gen9x-0.json"}
