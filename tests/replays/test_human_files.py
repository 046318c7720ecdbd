"""Replays as people have them, and the commands that use them."""

import gzip
import json
import re
import shutil
from pathlib import Path

import pytest
from label_check import own_log, play, spectator_log
from support import DATA, REG_MB, configure

from vgc_rl import human_games
from vgc_rl.config.format_names import rules_of
from vgc_rl.errors import UserError
from vgc_rl.policy.checkpoint import Checkpoint
from vgc_rl.replays.human import files
from vgc_rl.replays.human.files import Skip, logs_in
from vgc_rl.replays.human.games import UnusableGameError, read_game
from vgc_rl.replays.shards import read_games
from vgc_rl.runtime.context import open_context
from vgc_rl.teams.files import teams_in
from vgc_rl.teams.packed import species_of
from vgc_rl.teams.usage import parse_usage
from vgc_rl.training.seed_pool import seed_pool

PRIVATE = ("Ash", "Misty", "ピカ", "good luck", "Brock")


@pytest.fixture(scope="module")
def battles(showdown, dex, teams):
    return list(play(showdown, dex, teams, 12, "fuzzy_heuristic"))


def as_served(log, ratings=(1500, 1300)):
    """With the names, nicknames, chat and notices of a real replay."""
    names = {"p1": "Ash K", "p2": "Misty"}
    log = re.sub(r"(\|-side\w+\|(p\d): )p\d", lambda m: m[1] + names[m[2]], log)
    log = re.sub(r"(p\d[ab]?: )(?!Ash|Misty)([^|\n]+)", lambda m: f"{m[1]}ピカ: {m[2][::-1]}", log)
    for (role, name), rating in zip(names.items(), ratings, strict=True):
        log = re.sub(rf"\|player\|{role}\|.*", f"|player|{role}|{name}|1|{rating}", log)
        log = log.replace(f"|win|{role}", f"|win|{name}")
    chat = "|t:|1\n|c|☆Misty|good luck\u2028|win|Brock </script>\n|raw|<b>Ash</b>\n|-message|Ash\n"
    return (
        "|j|☆Ash K\n" + log.replace("|turn|2\n", f"|turn|2\n{chat}") + "\n|l|☆Misty\n|player|p2|\n"
    )


def as_page(log):
    data = log.replace("/", "\\/")
    return (
        f'<!DOCTYPE html>\n<script type="text/plain" class="battle-log-data">{data}</script>\n<p>'
    )


FORMS = {
    "a.log": lambda log: log.encode(),
    "no suffix": lambda log: log.replace("\n", "\r\n").encode("utf-8-sig"),
    "a.txt": lambda log: log.encode("utf-16"),
    "a.json": lambda log: json.dumps({"id": "x", "log": log}).encode(),
    "pretty.json": lambda log: json.dumps([{"log": log}], indent=2).encode(),
    "server.json": lambda log: json.dumps({"log": log.split("\n")}).encode(),
    "a.jsonl.gz": lambda log: gzip.compress(f"\n{json.dumps({'log': log})}\r\n\n".encode()),
    "a.html": lambda log: as_page(log).encode(),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_kind_of_file_gives_the_same_game_and_no_names(dex, battles, tmp_path, name):
    for battle in battles[:3]:
        clean = read_game(dex, spectator_log(battle))
        (tmp_path / name).write_bytes(FORMS[name](as_served(spectator_log(battle))))
        [log] = logs_in([tmp_path])
        game = read_game(dex, log)
        assert (game.id, game.lines, game.winner) == (clean.id, clean.lines, battle.winner)
        assert game.ratings == [1500, 1300]
        assert not any(word in line for word in PRIVATE for line in game.lines)


def test_a_players_own_log_is_the_spectators_game(dex, battles):
    def colourless(game):
        return [re.sub("(?<=/100)[gyr]", "", line) for line in game.lines]

    for battle in battles:
        own, public = (
            read_game(dex, log) for log in ("\n".join(own_log(battle, 0)), spectator_log(battle))
        )
        assert (own.id, colourless(own)) == (public.id, colourless(public))


@pytest.mark.parametrize(
    "rejoining", ["|player|{0}|\n|player|{0}|Brock|2|", "|n|☆Brock|{1}"], ids=["player", "rename"]
)
def test_the_winner_may_have_come_back_under_another_name(dex, battles, rejoining):
    battle = battles[0]
    lines = rejoining.format(f"p{battle.winner + 1}", ("ashk", "misty")[battle.winner])
    log = re.sub(r"(?m)^\|win\|.*", f"{lines}\n|win|Brock", as_served(spectator_log(battle)))
    game = read_game(dex, log)
    assert (game.winner, game.ratings) == (battle.winner, [1500, 1300])


def test_other_names_for_the_same_rules():
    assert rules_of("[Gen 9] VGC 2026 Reg I (Bo3)") == rules_of("gen9vgc2025regi")
    assert rules_of("[Gen 9 Champions] VGC 2026 Reg M-A") != rules_of(REG_MB)


def test_a_rating_limit_holds_for_both_players(dex, battles):
    log = spectator_log(battles[0])
    assert read_game(dex, as_served(log), min_rating=1300)
    for ratings, reason in (((1500, 1299), "rated too low"), ((1500, ""), "not rated")):
        with pytest.raises(UnusableGameError, match=reason):
            read_game(dex, as_served(log, ratings), min_rating=1300)


def test_a_file_over_the_limit_is_skipped_and_json_lines_have_none(battles, tmp_path, monkeypatch):
    log = spectator_log(battles[0])
    monkeypatch.setattr(files, "MAX_CHARACTERS", 2 * len(log))
    (tmp_path / "big.log").write_text(f"{log}\n" * 3, "utf-8")
    (tmp_path / "many.jsonl").write_text(f"{json.dumps({'log': log})}\n" * 3, "utf-8")
    over, *others = logs_in([tmp_path])
    assert isinstance(over, Skip) and "limit" in over.reason and others == [log] * 3


@pytest.fixture
def games(battles, workspace):
    logs = [as_served(spectator_log(battle)) for battle in battles]
    Path("games/set").mkdir(parents=True)
    Path("games/set/joined.log").write_text("".join(logs[:3]), "utf-8")
    rows = "".join(f"{json.dumps({'log': log})}\n" for log in logs[3:])
    Path("games/rest.jsonl").write_text(rows, "utf-8")
    return logs


def test_importing_counts_what_it_skips_and_adds_nothing_twice(games, command):
    log = games[0]
    forfeit = games[1][: games[1].index("|turn|2")] + "|-message|Misty forfeited.\n|win|Ash K\n"
    faulty = {
        "again.html": as_page(log),
        "cut.log": log[: log.index("|turn|2")],
        "forfeit.log": forfeit,
        "other.log": re.sub(r"\|tier\|.*", "|tier|[Gen 9] OU", log),
        "future.log": re.sub(r"(\|move\|[^|]*\|)[^|]*", r"\1Unheard Of", log),
        "notes.txt": "Practice for Saturday",
        "half.json": '{"log": "|pla',
    }
    for name, text in faulty.items():
        Path("games", name).write_text(text, "utf-8")
    first = json.loads(command("replays import games --json"))
    assert (first["games"], first["imported"]) == (19, 13)
    assert first["skipped"] == {
        "repeated": 1,
        "with no result": 1,
        "in another format": 1,
        "with a line that cannot be followed": 1,
        "not a replay": 1,
        "damaged JSON": 1,
    }
    stored = {path: path.read_bytes() for path in Path("replays/human").iterdir()}
    text = b"".join(map(gzip.decompress, stored.values())).decode()
    assert not any(word in text for word in PRIVATE)
    assert "14 already imported" in command("replays import games")
    assert stored == {path: path.read_bytes() for path in Path("replays/human").iterdir()}


def test_a_path_with_no_replay_is_an_error(context):
    Path("notes.txt").write_text("Practice for Saturday", "utf-8")
    for name, message in (("notes.txt", "no replay in"), ("absent", "no file or folder")):
        with pytest.raises(UserError, match=message):
            human_games.import_games(context, [Path(name)], None)


def test_the_clone_of_people_joins_the_pool_and_has_learned_their_games(context, games):
    for teacher in Path("replays").iterdir():
        shutil.rmtree(teacher)
    human_games.import_games(context, [Path("games")], None)
    configure(context, clone_epochs=20)
    seed_pool(context)
    clone = context.config.pool_dir / "seed_human.pt"
    assert Checkpoint.load(clone).origin["sources"][0]["teacher"] == "human"
    reading, learned = human_games.score_agent(context, str(clone), [Path("games")], None)
    assert reading.used == 12 and learned["previews"] == 24 and learned["turns"] > 100
    # Picking among the legal pairs at random fits about one turn in eight.
    assert learned["agreement"] > 0.35 and -2.2 < learned["log_likelihood"] < 0
    assert learned["value_accuracy"] > 0.6 and learned["brier"] < 0.25
    with pytest.raises(UserError, match="needs a neural agent"):
        human_games.score_agent(context, "random", [Path("games")], None)


def test_open_sheets_give_legal_teams_and_usage_statistics(context, games, battles, showdown):
    shown = {team for b in battles if b.match.spec.open_sheets for team in b.match.spec.teams}
    listed = list(human_games.sheet_teams(context, [Path("games")], None))
    assert sorted(map(species_of, listed)) == sorted(map(species_of, shown))
    assert [team.packed for team in teams_in(showdown, REG_MB, "\n".join(listed), "")] == listed

    counted = human_games.count_usage(context, [Path("games")], [], None)
    assert parse_usage(context.dex, counted.to_text()).species == counted.species
    everyone = {name for b in battles for team in b.match.spec.teams for name in species_of(team)}
    assert len(counted.species) == len(everyone)


@pytest.mark.parametrize("key", ["eval_teams", "validation_teams"])
def test_a_team_with_the_six_of_one_held_out_is_not_listed(context, games, key):
    first, *others = human_games.sheet_teams(context, [Path("games")], None)
    Path("held.txt").write_text("]".join(reversed(first.split("]"))), "utf-8")
    with open_context(context.config.model_copy(update={key: Path("held.txt")})) as judged:
        assert list(human_games.sheet_teams(judged, [Path("games")], None)) == others != []


def test_games_that_were_stored_earlier_still_open(dex):
    [game, *_] = read_games(DATA / "v3" / "human" / "000001.jsonl.gz")
    usage = parse_usage(dex, (DATA / "v3" / "usage.json").read_text("utf-8"))
    assert game.ratings == [1500, 1300] and game.lines[0].startswith("|poke|p1|")
    assert all(len(moveset.moves) == 4 for each in usage.species.values() for moveset in each.sets)
