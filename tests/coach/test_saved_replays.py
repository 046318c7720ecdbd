"""Reviews and duels from replays as players save them, and the pages that they may replace."""

import json
import shutil
from pathlib import Path

import pytest
from support import DATA, as_written, configure

from vgc_rl.cli import reviewing
from vgc_rl.coach.review import pages
from vgc_rl.coach.review.given_teams import GivenTeams
from vgc_rl.coach.review.replay import OpenedReplay
from vgc_rl.coach.review.sets import sets_of
from vgc_rl.errors import RunError, UserError
from vgc_rl.files import write_atomically
from vgc_rl.reporting.narration import describe_choice, narrate


@pytest.fixture(autouse=True)
def replays(context):
    shutil.copytree(DATA / "replays", ".", dirs_exist_ok=True)
    configure(context, review_outcomes=1)


@pytest.fixture
def review(command):
    return lambda line: json.loads(command(f"review {line} --json --set review_outcomes=1"))


def opened(context, log, side=None, team=None, theirs=None):
    given = GivenTeams.read(context.teams, team and Path(team), theirs and Path(theirs))
    return OpenedReplay.of(log, context.teams.usage, side, given)


def test_narration_says_each_thing_once_and_in_plain_words():
    lines = """|-singleturn|p1a: Rotom|Protect
|-activate|p1a: Rotom|move: Protect
|-miss|p2a: Sylveon|p1b: Dragapult
|-enditem|p1b: Dragapult|Roseli Berry|[eat]
|-enditem|p1b: Dragapult|Roseli Berry|[weaken]
|-boost|p2a: Sylveon|spa|0"""
    assert [each.strip() for each in narrate(lines.split("\n"), "p1")] == [
        "Rotom protected itself.",
        "The foe's Sylveon missed Dragapult.",
        "Dragapult used up or lost its Roseli Berry.",
        "The foe's Sylveon: Sp. Atk can go no further.",
    ]


def test_my_team_tells_the_sides_of_a_mirror_apart(review, context):
    found = review("mirror.log --my-team mirror-p2.txt")
    assert found["player"] == "Player Two"
    assert "Player One forfeited." in as_written(Path(found["page"])).text

    log = Path("mirror.log").read_text("utf-8")
    with pytest.raises(UserError, match="--my-team: it shows Rotom-Wash, and not Rotom-Heat"):
        opened(context, log, "p2", "mirror-other-forme.txt")
    with pytest.raises(UserError, match="Incineroar with Sitrus Berry, and not Leftovers"):
        opened(context, log, "p1", "mirror-p2.txt")
    first, second = (line for line in log.split("\n") if line.startswith("|showteam|"))
    with pytest.raises(UserError, match=r"Both sides fit.*--side"):
        opened(context, log.replace(first, second.replace("p2", "p1")), None, "mirror-p2.txt")


def test_guesses_are_marked_until_they_are_corrected(review, context):
    found = review("ditto.log --side p1")
    unseen = next(each for each in found["their_team"] if each["name"] not in found["foes"])
    assert all(part.endswith("*") for part in (unseen["item"], unseen["spread"], *unseen["moves"]))
    assert "*" in found["turns"][0]["foe_options"][0]["choice"]

    Path("theirs.txt").write_text(f"{unseen['name']} @ Quick Claw\n- Rest", encoding="utf-8")
    log = Path("ditto.log").read_text("utf-8")
    replay = opened(context, log, "p1", theirs="theirs.txt")
    [told] = (m for m in replay.at_turn(0, 1).state.foe.team if m.base.name == unseen["name"])
    assert (told.item, list(told.pp)) == ("quickclaw", ["rest"])
    [view] = (s for s in sets_of(replay.teams[1], context.teams.usage) if s.name == unseen["name"])
    assert (view.item, view.moves[0], view.moves[1][-1]) == ("Quick Claw", "Rest", "*")
    Path("theirs.txt").write_text("Pikachu @ Light Ball\n- Rest", encoding="utf-8")
    with pytest.raises(UserError, match="--their-team is not the team that was played"):
        opened(context, log, "p1", theirs="theirs.txt")


def test_a_review_uses_plain_words(review):
    first, second, *_, fifth = review("wording.log")["turns"]
    assert "The foe's Farigiraf's Armor Tail blocked Incineroar's Fake Out." in first["events"]
    assert second["board"]["foe"]["members"][1]["notes"] == ["Attack -1", "must recharge"]
    choices = " ".join(option["choice"] for option in fifth["foe_options"])
    assert "on Whimsicott" in choices and "empty slot" not in choices


def test_a_move_aimed_at_a_fainted_foe_names_the_one_that_it_would_hit(context):
    last = opened(context, Path("wording.log").read_text("utf-8")).at_turn(1, 5)
    texts = {describe_choice(last.state, last.choices, *pair) for pair in last.choices.pairs()}
    assert "Rotom-Wash: Thunderbolt on Whimsicott; Garchomp: Protect" in texts
    assert not any("empty slot" in text for text in texts)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("|-start|p1a: Mew|perish2", "Mew: perish count 2."),
        ("|-start|p1a: Mew|quarkdrivespe", "Mew: Quark Drive (Speed) began."),
        ("|-start|p1a: Mew|typechange|Water", "Mew became the Water type."),
        ("|-damage|p1a: Mew|5/100|[from] highjumpkick", "Mew fell to 5% (High Jump Kick)."),
        ("|cant|p1a: Mew|nopp|Tackle", "Mew could not move: no PP left."),
    ],
)
def test_ids_in_a_log_are_put_into_words(line, words):
    assert narrate([line], "p1")[0].strip() == words


def test_odd_files_are_reviewed(review):
    assert review("nested.json")["result"] == "lost"
    both = review("surrogate --side p1")
    assert sorted(game["opponent"] for game in both["reviews"]) == ["Player Two", "Player Two?"]
    assert review("twice --side p1")["player"] == "Player One"  # One game, and so no summary.


def test_a_review_replaces_no_other_games_page(review):
    names = ["2026.12.28", "2026.12.29", "2026.12.28/game.log", "2026.12.29/game.log", "2026.12.28"]
    written = [Path(review(name)["page"]).stem for name in names]
    assert written == ["2026.12.28", "2026.12.29", "game", "game-2", "2026.12.28"]


@pytest.mark.parametrize(
    "line",
    [
        "review twice --side p1 --out",
        "watch random random --out",
        "report --out",
        "rate random random --heat-map",
        "advise mirror-p2.txt mirror-p2.txt --heat-map",
    ],
)
def test_no_command_overwrites_a_saved_replay(command, line):
    with pytest.raises(UserError, match="did not write it"):
        command(line, "twice/game.html")
    assert Path("twice/game.html").read_bytes() == (DATA / "replays/twice/game.html").read_bytes()


def test_a_command_replaces_only_its_own_pages(command, context):
    for _ in range(2):
        command("watch random random --out kept.html")
        command("rate random fuzzy_heuristic -n 2 --heat-map rated.png")
    with pytest.raises(UserError, match="`vgc-rl review` did not write it"):
        command("review mirror.log --out kept.html")

    folder = context.config.run_dir
    write_atomically(folder / "ratings.png", b"mine")
    command("rate random fuzzy_heuristic -n 2")
    assert [path.read_bytes() for path in folder.glob("old-*/*")] == [b"mine"]


def test_a_folder_skips_bad_games_and_carries_on_after_an_interrupt(
    review, context, monkeypatch, caplog
):
    Path("mine").mkdir()
    for name in ("ditto.log", "mirror.log", "nested.json", "rating-site.json"):
        shutil.copy(name, "mine")
    Path("mine/odd.log").write_text(
        Path("wording.log").read_text("utf-8").replace("Psychic|", "?|"), "utf-8"
    )
    workers, started = context.dispatcher.workers, []
    start = workers.start

    def fail():
        raise RunError("A worker failed.")

    def counting(job):
        if not hasattr(job, "log"):
            return start(job)
        started.append(job.log)
        return fail if "Ditto" in job.log else start(job)

    def interrupt_after_one_page(*arguments):
        write(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(workers, "start", counting)
    with monkeypatch.context() as patch:
        write = pages.write_output
        patch.setattr(pages, "write_output", interrupt_after_one_page)
        with pytest.raises(KeyboardInterrupt):
            reviewing.review(Path("mine"), side="p1", overrides=["review_outcomes=1"])
    [page] = Path("reviews/mine-games").glob("*.html")
    written_at = page.stat().st_mtime_ns

    started.clear()
    found = review("mine --side p1")
    assert (found["games"], found["skipped"], len(started)) == (3, 2, 4)
    assert "odd.log" in caplog.text and "ditto.log" in caplog.text
    assert page.stat().st_mtime_ns == written_at and len([*page.parent.glob("*.html")]) == 3

    started.clear()
    assert review("mine --side p1") == found and len(started) == 2
    assert review("mine --side p2")["wins"] == 3 - found["wins"]


def duel(command, monkeypatch, line):
    """Plays the first move on offer until a new turn begins."""
    answers = iter("11q")
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    return command(f"duel random --from {line}")


@pytest.mark.parametrize("turn", [1, 2])
@pytest.mark.parametrize("side", ["p1", "p2"])
def test_a_duel_goes_on_from_a_transformed_ditto(command, monkeypatch, side, turn):
    shown = duel(command, monkeypatch, f"ditto.log --turn {turn} --side {side}")
    assert f"=== Turn {turn}" in shown and " used " in shown.partition(f"=== Turn {turn}")[2]
    assert ("Ditto: Dragon Claw on Rotom-Wash" in shown) == (side == "p1")


def test_a_ditto_has_the_moves_that_it_copied(context):
    replay = opened(context, Path("ditto.log").read_text("utf-8"))
    ditto, garchomp = (replay.at_turn(n, 1).state.mine.party[n] for n in range(2))
    assert ditto.pp == dict.fromkeys(garchomp.pp, 5) and ditto.ability == garchomp.ability


@pytest.mark.parametrize("turn", [2, 3])
def test_a_duel_goes_on_from_an_unfinished_game(command, monkeypatch, turn):
    shown = duel(command, monkeypatch, f"unfinished.json --turn {turn}")
    assert f"=== Turn {turn}, Trick Room ({6 - turn})" in shown and "You forfeited" in shown
