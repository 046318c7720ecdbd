"""Replay files that are nested, damaged, joined or rated in their JSON."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import DATA

from vgc_rl.human_games import import_games
from vgc_rl.live.record import RECORD, BattleRecord
from vgc_rl.replays.human import files
from vgc_rl.replays.human.files import logs_in
from vgc_rl.replays.human.games import read_game

CASES = DATA / "replays"
WHOLE, CUT = (
    json.loads((CASES / name).read_bytes())["log"]
    for name in ("rating-site.json", "unfinished.json")
)
OTHER = (CASES / "mirror.log").read_text("utf-8")


@pytest.fixture
def found(tmp_path):
    def found(text):
        (tmp_path / "games").write_text(text, "utf-8")
        return list(logs_in([tmp_path / "games"]))

    return found


@pytest.mark.parametrize(
    ("name", "min_rating", "imported", "skipped"),
    [
        ("nested.json", None, 1, {}),
        ("rating-site.json", 1300, 1, {}),
        ("rating-server.json", 1300, 1, {}),
        ("rating-server.json", 1400, 0, {"rated too low": 1}),
        ("bad-first-line.jsonl", None, 2, {"damaged JSON": 1}),
        ("twice", None, 1, {"repeated": 1}),
    ],
)
def test_what_is_imported(context, name, min_rating, imported, skipped):
    reading = import_games(context, [CASES / name], min_rating)
    assert (reading.used, reading.skipped) == (imported, skipped)


def test_ratings_come_from_the_log_or_else_from_the_json(dex, found):
    site, server = logs_in([CASES / "rating-site.json", CASES / "rating-server.json"])
    assert read_game(dex, site).ratings == [1350, 1350]
    assert read_game(dex, server).ratings == [1413, 1337]
    log = WHOLE.replace("Player One||", "Player One|red|1500").replace("Two||", "Two")
    [rated] = found(json.dumps({"rating": "1350", "replay": {"log": log}}))
    assert read_game(dex, rated).ratings == [1500, 1350]


@pytest.mark.parametrize(
    "wrap",
    [
        lambda a, b: json.dumps([{"note": "x|y", "battle": {"log": a}}, {"text": b}], indent=1),
        lambda a, b: json.dumps({"first": [1700000000, a], "second": [1700000001, b]}),
        lambda a, b: json.dumps({"games": [a, b]}),
        lambda a, b: f"# My games\n{json.dumps({'log': a})}\n{json.dumps({'log': b})}",
        lambda a, b: f"```json\n{json.dumps([{'log': a}, {'log': b}], indent=1)}\n```",
        lambda a, b: f"{CUT}{a}{b}",
        lambda a, b: f"{CUT[:-30]}{a}{b}",
    ],
)
def test_two_games_are_found_however_they_are_wrapped(dex, found, wrap):
    logs = [log for log in found(wrap(WHOLE, OTHER)) if isinstance(log, str)]
    assert [read_game(dex, log) for log in logs] == [read_game(dex, log) for log in (WHOLE, OTHER)]


def test_an_unfinished_game_does_not_spoil_the_next(dex, found):
    cut, whole = found(CUT + OTHER)
    assert "|win|" not in cut and read_game(dex, whole) == read_game(dex, OTHER)


def test_json_lines_are_given_up_after_too_many_with_no_game(found, monkeypatch):
    monkeypatch.setattr(files, "MAX_BAD_LINES", 2)
    good, bad = f"{json.dumps({'log': WHOLE})}\n", "{}\n"
    reasons = [each for each in found((good + bad) * 3 + bad * 9) if not isinstance(each, str)]
    assert reasons == [files.NOT_A_REPLAY] * 4 + [files.TOO_MANY_BAD_LINES]


def test_the_record_of_play_is_no_game_and_survives_being_cut_off(context, caplog):
    def record():
        return BattleRecord(Path("battles"), context.dex.format, "random")

    room = SimpleNamespace(tag="battle-1", role="p1", opponent="Player Two", result="lost")
    room.named_lines = WHOLE.splitlines
    for _ in range(2):
        record().add(room)
    path = Path("battles", RECORD)
    path.write_bytes(path.read_bytes()[:-40])
    record().add(room)
    assert record().results == {"lost": 2} and "Line 2 of" in caplog.text
    assert import_games(context, [Path("battles")], None).games == len([*path.parent.glob("*.log")])
